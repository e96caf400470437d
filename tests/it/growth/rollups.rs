//! A large project's answers are the same with its rollup as from a fold of all its sessions.

use serde_json::Value;

use super::{archive, count};
use crate::support::{Log, World, field, items};
use crate::web::server::Server;

const SHOP: &str = "/work/shop";
const SESSIONS: u32 = 320;
const RULE: &str = "Never store a card number in the database.";
const REPEATED: &str = "Please keep the changelog entries short.";
const OLD_TODO: &str = "Document the refund window";
const LATE_TODO: &str = "Translate the invoice template";

fn session(number: u32) -> Log {
    let name = format!("part{number}");
    let log = Log::claude(number, SHOP).prompt(&format!("Add {name} to the checkout page of the shop"));
    let log = match number {
        2 => log.reply("On it.").prompt(RULE),
        3 | 40 | 318 => log.reply("On it.").prompt(REPEATED),
        5 => log.todos(&[(OLD_TODO, "pending"), (LATE_TODO, "pending"), ("Validate the postcode field", "pending")]),
        60 => log.todos(&[("Validate the postcode field", "completed")]),
        310 => log.todos(&[(LATE_TODO, "completed")]),
        _ => log,
    };
    let log = log.edit(&format!("src/{}.py", number % 7), "pass", &name);
    let log = if number.is_multiple_of(9) { log.run("pytest -q", "3 passed in 0.1s", 0) } else { log };
    log.reply(&format!("I chose to use {name}_table instead of {name}_cache, because it is simpler."))
}

fn large_project() -> World {
    let world = World::new();
    (1..=SESSIONS).for_each(|number| drop(world.save(&session(number))));
    world.run(&["sync"]);
    assert_eq!(count(&world, "rollups"), 1);
    world
}

fn answers(world: &World) -> Vec<Value> {
    let json = |args: &[&str]| world.json(&[args, &["--no-sync", "--project", SHOP]].concat());
    let server = Server::start(world.command(&["serve", "--no-sync", "--port", "0"]));
    let context = json(&["context"]);
    vec![
        json(&["events", "--limit", "0"]),
        json(&["events", "--kind", "rule"]),
        json(&["events", "--kind", "todo", "--status", "open"]),
        json(&["events", "--kind", "todo", "--status", "done", "--limit", "1"]),
        json(&["events", "--kind", "decision", "--limit", "250"]),
        json(&["events", "--until", "2026-03-03"]),
        json(&["events", "--session", &session(5).native_id]),
        json(&["resume"]),
        json(&["handoff"]),
        context["rules"].clone(),
        context["goal"].clone(),
        context["total_sessions"].clone(),
        server.get(&format!("/overview?project={SHOP}")),
        server.get(&format!("/overview?project={SHOP}&zone=Asia/Tokyo"))["days"].clone(),
    ]
}

#[track_caller]
fn assert_equals_whole_fold(world: &World) {
    let rolled_up = answers(world);
    archive(world).execute_batch("DELETE FROM rollups; DELETE FROM statuses").unwrap();
    for (rolled_up, whole) in rolled_up.iter().zip(answers(world)) {
        let [rolled_up, whole] = [rolled_up, &whole].map(|answer| format!("{answer:#}"));
        assert!(rolled_up == whole, "{}", similar::TextDiff::from_lines(&rolled_up, &whole).unified_diff());
    }
}

fn open_todos(world: &World) -> Value {
    world.json(&["events", "--kind", "todo", "--status", "open"])["events"].take()
}

#[test]
fn old_rules_and_open_work_stay_and_recent_sessions_close_old_work() {
    let world = large_project();
    assert_eq!(field(&open_todos(&world), "text"), [OLD_TODO]);
    let rules = &world.json(&["context", "--project", SHOP])["rules"];
    assert_eq!(field(rules, "text"), [REPEATED, RULE]);
    assert_eq!(rules[0]["times"], 3);
    assert_equals_whole_fold(&world);
}

#[test]
fn verdicts_late_imports_and_new_sessions_reach_the_rollup() {
    let world = large_project();
    let id = open_todos(&world)[0]["id"].as_str().unwrap().to_owned();
    world.run(&["resolve", &id]);
    assert!(items(&open_todos(&world)).is_empty());
    world.run(&["resolve", "--reopen", &id]);
    world.save(&session(0).todos(&[("Remove the legacy basket", "pending")]));
    world.save(&session(SESSIONS + 1));
    assert_eq!(field(&open_todos(&world), "text"), ["Remove the legacy basket", OLD_TODO]);
    assert_eq!(count(&world, "rollups WHERE NOT is_due"), 1);
    assert_equals_whole_fold(&world);
}

#[test]
fn a_new_session_leaves_the_rollup_alone_until_there_are_many() {
    let world = large_project();
    let rolled_up = count(&world, "statuses");
    world.save(&session(SESSIONS + 1));
    world.run(&["sync"]);
    assert_eq!(count(&world, "statuses"), rolled_up);
    (2..=100).for_each(|number| drop(world.save(&session(SESSIONS + number))));
    world.run(&["sync"]);
    assert!(count(&world, "statuses") > rolled_up);
}

#[test]
fn nothing_of_a_forgotten_or_excluded_session_stays_in_it() {
    let world = large_project();
    let hidden = |number, folder: &str| {
        let log = Log::claude(number, folder).at("2026-03-01T09:00:00Z");
        log.prompt("Write it down").edit(&format!("plan{number}.md"), "a", "b")
    };
    let forgotten = hidden(901, SHOP);
    world.save(&forgotten);
    world.save(&hidden(902, "/work/shop/private"));
    world.run(&["sync"]);
    let server = Server::start(world.command(&["serve", "--no-sync", "--port", "0"]));
    let files = || server.get(&format!("/overview?project={SHOP}"))["files"].to_string();
    assert!(files().contains("plan901.md") && files().contains("plan902.md"));
    world.run(&["forget", "--yes", &forgotten.native_id]);
    assert_eq!(count(&world, "rollups WHERE activity NOT LIKE '%plan901%'"), 1);
    world.configure("exclude = ['/work/shop/private']");
    assert!(!files().contains("plan9"), "{}", files());
}
