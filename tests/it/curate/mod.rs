//! `curate`, with answers that the tests write in a model's place.

mod context;
mod models;
mod people;
mod schedule;
mod verification;

use serde_json::{Value, json};

use crate::mcp::client::capture;
use crate::support::{Log, World, items};

pub const SHOP: &str = "/srv/code/shop";

/// No rule of the extractor takes this for an instruction.
pub const CENTS: &str = "Prices live in whole cents around here.";
const GUESSED: &str = "Let's use Postgres instead of SQLite for the orders.";

pub fn first_session() -> Log {
    let log = Log::claude(1, SHOP).prompt(&format!("Add a cart page. {CENTS}")).reply("Reading the zebra module.");
    let log = log.edit("cart.py", "a", "b").reply("The cart is there. The tax table is loaded only at start-up.");
    log.prompt(GUESSED).edit("db.py", "a", "b").reply("Switched. Refunds wait for the bank's sandbox.")
}

fn shop() -> World {
    let world = World::new();
    world.save(&first_session());
    world
}

/// A request, as a model reads it.
pub struct Request(pub String);

impl Request {
    pub fn next(world: &World) -> Self {
        Self(world.run(&["curate", "--project", SHOP, "--print"]))
    }

    /// The id of the last message that holds these words.
    #[track_caller]
    fn message(&self, words: &str) -> String {
        let before = &self.0[..self.0.rfind(words).unwrap_or_else(|| panic!("no {words:?} in {}", self.0))];
        capture(&before[before.rfind(" id=\"").unwrap()..], r"(\w{8})")
    }

    #[track_caller]
    pub fn keep(&self, kind: &str, quote: &str) -> Value {
        json!({"message": self.message(quote), "kind": kind, "importance": 3, "quote": quote})
    }

    #[track_caller]
    fn close(&self, item: &str, how: &str, evidence: &str) -> Value {
        let item = capture(&self.0, &format!(r"(?m)^(\w{{8}}) \(.*{}", regex::escape(item)));
        json!({"item": item, "as": how, "message": self.message(evidence)})
    }

    pub fn answer(&self, keep: &[Value], close: &[Value]) -> String {
        json!({"request": capture(&self.0, r"for request (\w+)"), "keep": keep, "close": close}).to_string()
    }
}

fn answer_file(world: &World, answer: &str) -> String {
    world.write("answer", answer).to_str().unwrap().to_owned()
}

#[track_caller]
pub fn apply(world: &World, answer: &str) -> Value {
    world.json(&["curate", "--apply", &answer_file(world, answer)])
}

/// Curates `first_session` down to its one rule.
pub fn keep_the_rule(world: &World) {
    let request = Request::next(world);
    apply(world, &request.answer(&[request.keep("rule", CENTS)], &[]));
}

fn events(world: &World) -> Vec<Value> {
    items(&world.json(&["events", "--limit", "0"])["events"]).to_vec()
}

pub fn curated(world: &World) -> Vec<String> {
    let quotes = events(world).into_iter().filter(|event| event["curated"] == true);
    quotes.map(|event| event["text"].as_str().unwrap().to_owned()).collect()
}

/// The last event that is no goal or closing reply and has these words.
#[track_caller]
fn item(world: &World, words: &str) -> Value {
    let is_item = |event: &Value| event["kind"] != "goal" && event["kind"] != "checkpoint";
    let found = events(world).into_iter().rfind(|it| is_item(it) && it["text"].as_str().unwrap().contains(words));
    found.unwrap_or_else(|| panic!("no item has {words:?}"))
}

#[track_caller]
fn id_of(world: &World, words: &str) -> String {
    item(world, words)["id"].as_str().unwrap()[..8].to_owned()
}

fn context(world: &World) -> String {
    world.run(&["context", "--project", SHOP])
}
