//! Which source holds where two disagree.

use serde_json::json;

use super::{context, line, page};
use crate::mcp::client::{Client, assert_has, assert_lacks};
use crate::support::{Log, World, field};

/// An agent's choice of a cache.
fn chooses(log: Log, store: &str) -> Log {
    let choice = format!("I chose {store} for the cache, because it is the simplest approach.");
    log.prompt("Speed up the cart").reply(&choice).edit("cache.py", "a", "b").reply("It is faster.")
}

fn decisions(world: &World, shop: &str) -> String {
    field(&context(world, shop)["decisions"], "text").join("\n")
}

#[test]
fn the_latest_session_outranks_recorded_memory_which_outranks_older_sessions() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&chooses(Log::claude(1, &shop), "Redis"));
    world.save(&Log::codex(2, &shop).prompt("Add a dark theme").edit("a.css", "a", "b").reply("Added."));
    Client::start(&world, &shop)
        .call("append_event", json!({"kind": "decision", "text": "Use Memcached for the cache"}));
    assert_eq!(decisions(&world, &shop), "Use Memcached for the cache");
    world.save(&chooses(Log::codex(3, &shop), "SQLite"));
    assert_eq!(decisions(&world, &shop), "I chose SQLite for the cache, because it is the simplest approach.");
}

#[test]
fn a_persons_word_outranks_an_agents() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&chooses(Log::claude(1, &shop), "Redis"));
    world.run(&["record", "--project", &shop, "decision", "Use files for the cache"]);
    assert_eq!(decisions(&world, &shop), "Use files for the cache");
}

#[test]
fn an_agent_that_went_against_a_person_is_a_conflict_with_both_dates() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Always use Redis for the cache."));
    world.save(&chooses(Log::codex(25, &shop), "SQLite"));
    assert_has(line(&page(&world, &shop), "goes against"), &["Redis", "2026-03-02", "SQLite", "2026-03-03"]);
    assert_eq!(field(&context(&world, &shop)["rules"], "status"), ["current"]);
}

#[test]
fn the_repository_outranks_a_session_that_left_changes_uncommitted() {
    let world = World::new();
    let shop = world.repository("shop");
    let log = Log::claude(1, &shop).prompt("Add a title").edit("README.md", "", "Shop");
    world.save(&log.reply("The title is in.\n\nThe change is still uncommitted; want me to commit it?"));
    world.write(format!("{shop}/README.md"), "Shop");
    assert_has(context(&world, &shop)["next_action"]["text"].as_str().unwrap(), &["commit it"]);
    world.git(&shop, &["commit", "-qam", "Title"]);
    assert_eq!(context(&world, &shop)["next_action"], json!(null));
    assert_lacks(&page(&world, &shop), "Open work");
}
