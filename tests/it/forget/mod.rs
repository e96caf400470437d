pub mod family;
pub mod traces;

use std::fs::{self, File};
use std::process::Output;

use family::{codex_family, subagent};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Log, World, field, items, stdout};

const WORD: &str = "zucchiniwhistle";

fn secretive(log: Log) -> Log {
    log.prompt(&format!("Plant the {WORD}")).run(&format!("dig {WORD}"), &format!("{WORD} ").repeat(50), 0)
}

fn harmless(number: u32) -> Log {
    Log::claude(number, "/work/shop").prompt("Price the marmalade").reply("Three pounds.")
}

fn history_line(log: &Log, text: &str) -> String {
    format!("{}\n", json!({"display": text, "sessionId": log.native_id, "project": "/work/shop", "timestamp": 1}))
}

fn id_of(world: &World, log: &Log) -> String {
    world.json(&["show", &log.native_id])["session"]["id"].as_str().unwrap().to_owned()
}

fn native_ids(world: &World) -> Vec<String> {
    field(&Value::from(world.sessions()), "native_id").into_iter().map(str::to_owned).collect()
}

fn answering(world: &World, args: &[&str], answers: &str) -> Output {
    let typed = world.write(world.root.join("typed"), answers);
    world.command(args).stdin(File::open(typed).unwrap()).output().unwrap()
}

#[track_caller]
fn assert_no_trace(world: &World) {
    assert_eq!(traces::of(world, WORD), [""; 0]);
}

#[test]
fn nothing_of_a_forgotten_session_is_left_or_comes_back() {
    let (world, other) = (World::new(), harmless(2));
    let mut log = secretive(Log::claude(1, "/work/shop"));
    world.save(&other);
    // Each append and each rewrite leaves an older copy in some page.
    for round in 0..4 {
        log = secretive(log).reply(&format!("Row {round}"));
        world.save(&log);
        world.run(&["sync"]);
    }
    world.save(&secretive(Log::claude(1, "/work/shop").reply("Rewritten")));
    let silent = Log::claude(4, "/work/shop").prompt(WORD);
    for (path, text) in [subagent(&log, "a", &secretive(Log::claude(3, "/work/shop"))), subagent(&log, "b", &silent)] {
        world.write(path, text);
    }
    world.write(log.path().replace(".jsonl", "/tool-results/out.txt"), WORD);
    world.write(".claude/history.jsonl", history_line(&log, WORD) + &history_line(&other, "Price the marmalade"));
    let (id, kept) = (id_of(&world, &log), world.json(&["show", &other.native_id]));
    let recorded = Connection::open(world.data.join("recorded.db")).unwrap();
    recorded
        .execute_batch(&format!(
            "INSERT INTO events VALUES ('e1', 'todo', '{WORD}', 'agent', NULL, '/work/shop', NULL, NULL, '{id}', NULL, 'm', 1, NULL),
                                       ('e2', 'todo', 'Stays', 'agent', NULL, '/work/shop', NULL, NULL, NULL, NULL, 'm', 1, NULL);
             INSERT INTO resolutions VALUES ('r1', 'e1', 'done', '{WORD}', NULL, '{WORD}', 'person', 'm', 2),
                                            ('r2', 'derived', 'done', NULL, '{id}', '{WORD}', 'person', 'm', 2)"
        ))
        .unwrap();
    let before = traces::of(&world, WORD);
    assert!(
        ["blocks", "entries", "tool_index_data", "events"].iter().all(|it| before.contains(&format!("table {it}")))
    );

    // An idle connection keeps the write-ahead log from being deleted.
    let idle = Connection::open(world.data.join("archive.db")).unwrap();
    idle.execute_batch("SELECT count(*) FROM units").unwrap();
    let said = world.run(&["forget", "--yes", &id[..8]]);
    assert!(said.contains("1 session, 1 subagent and 1 recorded event"), "{said}");
    assert!(said.contains("own log still exists") && said.contains(&log.native_id), "{said}");
    assert_no_trace(&world);
    assert!(fs::read_to_string(world.home.join(log.path())).unwrap().contains(WORD));

    world.save(&secretive(log.clone()));
    world.write(".claude/history.jsonl", history_line(&log, WORD).repeat(2));
    for command in ["sync", "reindex"] {
        world.run(&[command]);
        assert_eq!(native_ids(&world), [other.native_id.as_str()]);
        assert!(traces::of(&world, WORD).iter().all(|trace| trace.starts_with("perhaps")));
    }
    assert_eq!(world.json(&["show", &other.native_id]), kept);
    assert_eq!(field(&world.json(&["events", "--kind", "todo"])["events"], "text"), ["Stays"]);
    assert!(String::from_utf8(world.output(&["forget", &id]).stderr).unwrap().contains("already forgotten"));
}

#[test]
fn any_tools_session_can_be_forgotten() {
    let world = World::with_fixtures();
    let sessions = Value::from(world.sessions());
    world.run(&[&["forget", "--yes"], &field(&sessions, "id")[..]].concat());
    world.run(&["reindex"]);
    assert_eq!(world.sessions(), [Value::Null; 0]);
}

#[test]
fn nothing_goes_without_a_yes() {
    let (world, log) = (World::new(), harmless(1));
    world.save(&log);
    assert!(world.run(&["forget", "--dry-run", "--yes", &log.native_id]).contains("Price the marmalade"));
    assert!(world.fails(1, &["forget", &log.native_id]).contains("--yes"));
    assert!(answering(&world, &["forget", &log.native_id], "\n").status.success());
    world.fails(1, &["forget", "--yes", &log.native_id, "no-such-session"]);
    world.fails(1, &["forget", "--yes", ""]);
    world.fails(2, &["forget", "--yes"]);
    assert_eq!(world.sessions().len(), 1);
    assert!(answering(&world, &["forget", &log.native_id], "Y\r\n").status.success());
    assert_eq!(world.sessions().len(), 0);
}

#[test]
fn a_project_goes_with_its_recorded_events_even_when_it_is_excluded() {
    let world = World::new();
    let project = world.repository("garden");
    world.save(&secretive(Log::claude(1, &project)));
    world.save(&secretive(Log::codex(2, &format!("{project}/beds"))));
    world.save(&harmless(3));
    stdout(world.command(&["record", "decision", WORD]).current_dir(&project));
    world.run(&["sync"]);
    world.configure(&format!("exclude = ['{project}']"));
    let report = world.json(&["forget", "--yes", "--project", &project]);
    assert_eq!((items(&report["sessions"]).len(), &report["recorded_events"]), (2, &json!(1)));
    assert_no_trace(&world);
    world.configure("");
    assert_eq!(native_ids(&world), [harmless(3).native_id]);
}

#[test]
fn a_fork_by_reference_keeps_what_it_shares_and_no_more() {
    let (world, (parent, fork)) = (World::new(), codex_family());
    world.save(&parent);
    world.save(&fork);
    let texts = || field(&world.json(&["show", &fork.native_id])["messages"], "text").join("|");
    let before = texts();
    assert_eq!(before, "Price the marmalade|Three pounds.|And the chutney?|Four pounds.");

    let report = world.json(&["forget", "--yes", &parent.native_id]);
    assert_eq!(field(&report["copies"], "native_id"), [&fork.native_id]);
    assert_no_trace(&world);
    assert_eq!(texts(), before);
    assert_eq!(field(&world.json(&["restore", &fork.native_id])["files"], "outcome"), ["longer", "present"]);

    world.lose_logs();
    world.run(&["reindex"]);
    assert_eq!(texts(), before);
    world.run(&["restore", &fork.native_id]);
    let shared: String = parent.text().split_inclusive('\n').take(3).collect();
    assert_eq!(fs::read_to_string(world.home.join(parent.path())).unwrap(), shared);
    assert_eq!(native_ids(&world), [fork.native_id]);
}

#[test]
fn sessions_that_hold_copies_are_named_and_offered() {
    let (world, log) = (World::new(), secretive(Log::claude(1, "/work/shop")).reply("Planted."));
    world.save(&log);
    let mut resumed = Log::claude(2, "/work/shop");
    resumed.records.clone_from(&log.records);
    let resumed = resumed.prompt("Water it");
    let told = |number, command: &str| {
        let answer = world.run(&command.split(' ').collect::<Vec<_>>());
        assert!(answer.contains(WORD), "{answer}");
        Log::claude(number, "/work/shop").run(&format!("session-memory {command}"), &answer, 0).reply("Understood.")
    };
    let told = [told(6, "context --project /work/shop"), told(5, "events --kind command")];
    for log in [&resumed, &told[0], &told[1], &harmless(4)] {
        world.save(log);
    }
    let plan = world.json(&["forget", "--dry-run", &log.native_id]);
    assert_eq!(field(&plan["copies"], "native_id"), [&told[0].native_id, &told[1].native_id, &resumed.native_id]);

    assert!(answering(&world, &["forget", &log.native_id], "y\ny\n").status.success());
    assert_eq!(native_ids(&world), [harmless(4).native_id]);
    assert_no_trace(&world);
}

#[test]
fn a_sync_finishes_what_a_tombstone_asks_for() {
    let (world, log) = (World::new(), secretive(Log::claude(1, "/work/shop")));
    world.save(&log);
    world.run(&["sync"]);
    let recorded = Connection::open(world.data.join("recorded.db")).unwrap();
    recorded.execute("INSERT INTO tombstones VALUES ('claude-code', ?, 'laptop', 1)", [&log.native_id]).unwrap();
    world.run(&["sync"]);
    assert_no_trace(&world);

    let (path, text) = subagent(&log, "late", &secretive(Log::claude(2, "/work/shop")));
    world.write(path, text);
    assert_eq!(world.sessions().len(), 0);
    assert_no_trace(&world);
}

#[test]
fn a_reader_that_holds_the_old_pages_is_reported_and_outlasted() {
    let (world, log) = (World::new(), secretive(Log::claude(1, "/work/shop")));
    world.save(&log);
    world.run(&["sync"]);
    let reader = Connection::open(world.data.join("archive.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM units").unwrap();
    assert!(world.fails(1, &["forget", "--yes", &log.native_id]).contains("still reading"));
    reader.execute_batch("COMMIT").unwrap();
    world.run(&["sync"]);
    assert_no_trace(&world);
}
