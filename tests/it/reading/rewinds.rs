use std::path::Path;

use serde_json::{Value, json};

use super::{SHOP, events, hits, synced, told};
use crate::mcp::client::{Client, assert_has};
use crate::support::{Log, World, files_under, items, stdout};

fn kept_turn(log: Log) -> Log {
    log.prompt("Add gift cards").todos(&[("Store the balances", "pending")]).reply("The model is in.")
}

/// Its todo list would close the item of the turn before.
fn wrong_turn(log: Log) -> Log {
    let log = log.prompt("Always store balances as floats.").edit("floats.py", "a", "b");
    log.todos(&[("Store the balances", "completed")]).reply("I chose floats instead of decimals.")
}

fn last_turn(log: Log) -> Log {
    log.prompt("Add a redeem button").edit("page.py", "a", "b").reply("The button is there.")
}

/// Each record follows the one before, except that the one at `branch` follows the one at `from`.
fn branched(mut log: Log, branch: usize, from: usize) -> Log {
    for n in 1..log.records.len() {
        log.records[n]["parentUuid"] = log.records[if n == branch { from } else { n - 1 }]["uuid"].clone();
    }
    log
}

pub fn claude_rewind() -> Log {
    let kept = kept_turn(Log::claude(1, SHOP));
    let wrong = wrong_turn(kept.clone());
    branched(last_turn(wrong.clone()), wrong.records.len(), kept.records.len() - 1)
}

#[track_caller]
pub fn assert_only_the_wrong_turn_is_rewound(world: &World, id: &str) {
    let shown = world.json(&["show", id]);
    let marks: String =
        items(&shown["messages"]).iter().map(|it| if it["rewound"] == true { 'x' } else { '.' }).collect();
    assert_eq!(marks, "....xxxxxx....");
    assert!(hits(world, "floats").contains(&"user".to_owned()));
    assert!(!world.run(&["context", "--project", SHOP]).contains("floats"));
    assert_eq!(told(world, SHOP, "todos"), "Store the balances");
    assert_eq!(events(world, "file_change", "cause"), [json!("rewound"), Value::Null]);
    assert_eq!(world.json(&["sql", "SELECT count(*) FROM files"])["rows"], json!([[1]]));
}

#[test]
fn a_rewound_turn_is_marked_and_searchable_and_says_nothing_current() {
    let log = claude_rewind();
    let world = synced(&[&log]);
    assert_only_the_wrong_turn_is_rewound(&world, &log.native_id);
    assert_has(&world.run(&["show", &log.native_id]), &["Rewound: the person took back", "End of the rewound part"]);
    assert_has(&world.run(&["show", "--format", "markdown", &log.native_id]), &["## You (rewound)"]);
    assert_has(&world.run(&["search", "floats"]), &["(rewound) Always store"]);
    let mut client = Client::start(&world, &world.root);
    let page = client.call("read_session", json!({"id": log.native_id, "project": SHOP}));
    assert_eq!(page.matches("rewound:").count(), 6, "{page}");
    assert_has(&client.call("search_history", json!({"query": "floats", "project": SHOP})), &["(rewound:"]);
    let rule = json!({"kind": "rule", "text": "Always store balances as floats.", "project": SHOP});
    assert_has(&client.call("append_event", rule), &["not a rule"]);
}

#[test]
fn a_handoff_has_nothing_of_a_last_turn_that_was_rewound() {
    let world = World::new();
    let shop = world.repository("shop");
    let rollback = json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}});
    world.save(&wrong_turn(kept_turn(Log::codex(1, &shop))).record(rollback));
    stdout(world.command(&["handoff", "--dir", ".codex"]).current_dir(&shop));
    let written =
        files_under(Path::new(&shop)).into_iter().filter(|file| file.extension().is_some_and(|it| it == "md"));
    let written: String = written.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    assert!(written.contains("The model is in") && !written.contains("floats"), "{written}");
}

#[test]
fn a_rewind_is_found_after_rows_of_the_undone_turns_were_written() {
    let kept = kept_turn(Log::claude(1, SHOP));
    let long = (0..40).fold(wrong_turn(kept.clone()), |log, n| log.reply(&format!("word{n} ").repeat(8000)));
    let log = branched(last_turn(long.clone()), long.records.len(), kept.records.len() - 1);
    let world = World::new();
    world.save(&log);
    let shown = world.json(&["show", &log.native_id]);
    assert_eq!(items(&shown["messages"]).iter().filter(|message| message["rewound"] == true).count(), 46);
    assert_eq!(told(&world, SHOP, "rules"), "");
}

#[test]
fn codex_rolls_back_by_turns() {
    let rollback = json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}});
    let log = last_turn(wrong_turn(kept_turn(Log::codex(1, SHOP))).record(rollback));
    assert_only_the_wrong_turn_is_rewound(&synced(&[&log]), &log.native_id);
}

#[test]
fn codex_goes_on_in_a_new_file_from_an_ordinal() {
    let numbered = |records: &[Value], first: usize| -> String {
        let line = |(n, record): (usize, &Value)| {
            let mut record = record.clone();
            record["ordinal"] = (first + n).into();
            format!("{record}\n")
        };
        records.iter().enumerate().map(line).collect()
    };
    let kept = kept_turn(Log::codex(1, SHOP));
    let (old, end) = (wrong_turn(kept.clone()), kept.records.len());
    let mut new = last_turn(Log::codex(2, SHOP));
    new.records[0]["payload"]["history_base"] = json!({"end_ordinal_exclusive": end});
    let world = World::new();
    world.write(old.path(), numbered(&old.records, 0));
    assert!(told(&world, SHOP, "rules").contains("floats"));
    world.write(old.path().replace(".jsonl", "_next.jsonl"), numbered(&new.records, end));
    assert_only_the_wrong_turn_is_rewound(&world, &old.native_id);
}

#[test]
fn a_turn_that_the_parent_took_back_stands_in_a_fork_made_before() {
    let mut fork = wrong_turn(kept_turn(Log::claude(1, SHOP))).at("2026-03-05T09:00:00Z").prompt("Go on").reply("Yes.");
    fork.native_id = Log::claude(2, SHOP).native_id;
    let world = World::new();
    world.save(&claude_rewind());
    world.save(&fork);
    assert_eq!(told(&world, SHOP, "rules"), "Always store balances as floats.");
}
