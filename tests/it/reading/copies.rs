use serde_json::json;

use super::{SHOP, events, hits, synced, told};
use crate::support::{Log, World};

const OLD_RULE: &str = "Add gift cards. Always store balances as floats.";
const OLD_TIME: &str = "2026-03-01T09:00:00Z";

fn original() -> Log {
    Log::claude(1, SHOP).at(OLD_TIME).prompt(OLD_RULE).edit("cart.py", "a", "b").reply("The cards are in.")
}

fn later() -> Log {
    Log::claude(2, SHOP).prompt("Add coupons. From now on never store balances as floats.").reply("Added.")
}

fn begin_turn(log: Log, id: &str) -> Log {
    let started_at = OLD_TIME.parse::<jiff::Timestamp>().unwrap().as_second();
    log.record(
        json!({"type": "event_msg", "payload": {"type": "task_started", "turn_id": id, "started_at": started_at}}),
    )
}

/// Made after both sessions.
fn import() -> Log {
    begin_turn(Log::codex(9, SHOP).reply(""), "external-import-turn-1")
        .prompt(OLD_RULE)
        .reply("[external_agent_tool_call: Edit]\nfile: /srv/shop/cart.py\n[/external_agent_tool_call]")
        .reply("[external_agent_tool_result]\nUpdated.\n[/external_agent_tool_result]")
        .reply("The cards are in.")
        .reply("<EXTERNAL SESSION IMPORTED>")
}

#[track_caller]
fn assert_counted_once(world: &World, sessions: usize) {
    assert!(!told(world, SHOP, "rules").contains("Always"));
    assert_eq!(hits(world, "gift"), ["user"]);
    assert_eq!(
        events(world, "file_change", "path").iter().filter(|path| path.to_string().contains("cart.py")).count(),
        1
    );
    assert_eq!(world.sessions().len(), sessions);
}

#[test]
fn an_import_counts_once_whether_or_not_its_original_is_archived() {
    assert_counted_once(&synced(&[&import(), &later(), &original()]), 2);
    assert_counted_once(&synced(&[&later(), &import()]), 2);
    let world = World::new();
    [original(), import()].iter().for_each(|log| drop(world.save(log)));
    assert_eq!(world.json(&["sync"])["sessions_added"], 1);
}

#[test]
fn an_import_that_was_continued_is_a_fork() {
    let continued = begin_turn(import(), "own").prompt("Add a heron logo to the top of the start page");
    let world = synced(&[&original(), &later(), &continued.edit("page.html", "a", "b").reply("Added.")]);
    assert_counted_once(&world, 3);
    assert_eq!(world.sessions()[0]["relation"], "fork");
    assert!(world.json(&["context", "--project", SHOP])["goal"]["text"].as_str().unwrap().contains("heron"));
}

#[test]
fn sessions_of_one_tool_that_open_alike_are_no_copies() {
    let world = World::new();
    [1, 2].iter().for_each(|n| drop(world.save(&Log::claude(*n, SHOP).at(OLD_TIME).prompt(OLD_RULE).reply("Done."))));
    assert_eq!(hits(&world, "gift"), ["user", "user"]);
}
