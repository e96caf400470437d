//! Search by meaning, with tiny models that the tests write and a hub of their own.
#![cfg(feature = "meaning")]

mod fetching;
mod inference;
mod model;
mod searching;
mod upkeep;

use model::Model;
use serde_json::Value;

use crate::support::{Log, World, items};

/// Turns search by meaning on, with a model that knows a few synonyms.
pub fn turn_on(world: &World) -> Value {
    world.json(&["embed", "--from", Model::of_synonyms(0).save(&world.root.join("model")).to_str().unwrap()])
}

fn cart() -> Log {
    Log::claude(1, "/work/shop").prompt("Speed up the cart").reply("Looking.").reply("The cart is no longer slow.")
}

fn login() -> Log {
    Log::codex(2, "/work/blog").prompt("Repair the login").reply("It reads the database again.")
}

/// With two sessions, and search by meaning still off.
fn two_sessions() -> World {
    let world = World::new();
    world.save(&cart());
    world.save(&login());
    world
}

fn embedded() -> World {
    let world = two_sessions();
    turn_on(&world);
    world
}

fn titles(results: &Value) -> Vec<String> {
    items(results).iter().map(|result| result["session"]["title"].as_str().unwrap().to_owned()).collect()
}

/// The titles of the sessions that are found.
#[track_caller]
fn near(world: &World, args: &[&str]) -> Vec<String> {
    titles(&world.json(&[&["search", "--meaning"], args].concat())["results"])
}

/// What a run that must succeed says beside its result.
#[track_caller]
fn notes(world: &World, args: &[&str]) -> String {
    world.fails(0, args)
}

fn vectors(world: &World) -> Vec<Vec<u8>> {
    let db = rusqlite::Connection::open(world.data.join("vectors.db")).unwrap();
    let mut query = db.prepare("SELECT vector FROM passages").unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}
