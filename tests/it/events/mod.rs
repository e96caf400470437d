//! What is derived from sessions, and what later work makes of it.

mod extraction;
mod life_cycles;
mod resemblance;
mod work;

use serde_json::Value;

use crate::support::{Log, World, items};

pub const SHOP: &str = "/work/shop";

/// What pytest prints, with the tests that failed.
pub fn pytest(passed: u32, failing: &[&str]) -> String {
    let names: String = failing.iter().map(|name| format!("FAILED tests/test_auth.py::{name} - assert 0\n")).collect();
    let failed = if failing.is_empty() { String::new() } else { format!("{} failed, ", failing.len()) };
    format!("{names}===== {failed}{passed} passed in 0.31s =====")
}

pub fn commit(log: Log, subject: &str) -> Log {
    log.run(&format!("git commit -am '{subject}'"), &format!("[main 60126d0] {subject}\n 1 file changed"), 0)
}

pub fn world_of(logs: &[Log]) -> World {
    let world = World::new();
    logs.iter().for_each(|log| drop(world.save(log)));
    world
}

/// `kinds` are separated by commas.
fn events(world: &World, kinds: &str) -> Vec<Value> {
    items(&world.json(&["events", "--limit", "0", "--kind", kinds])["events"]).to_vec()
}

fn texts(world: &World, kinds: &str) -> Vec<String> {
    events(world, kinds).iter().map(|event| event["text"].as_str().unwrap().to_owned()).collect()
}

/// The first event of these kinds that holds the words.
#[track_caller]
pub fn event(world: &World, kinds: &str, words: &str) -> Value {
    let all = events(world, kinds);
    let found = all.iter().find(|event| event["text"].as_str().unwrap().contains(words));
    found.unwrap_or_else(|| panic!("no {kinds} holds {words:?}: {:#?}", texts(world, kinds))).clone()
}
