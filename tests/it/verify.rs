use std::fs;

use rusqlite::Connection;
use serde_json::Value;

use crate::support::{Log, World, field, files_under, items, rounds};

/// The report of `doctor --deep`. Its exit status also depends on how clients are set up.
pub fn deep(world: &World) -> Value {
    let done = world.output(&["doctor", "--deep", "--json"]);
    let mut all: Value = serde_json::from_slice(&done.stdout).unwrap();
    let report = all["deep"].take();
    assert!(report.is_object(), "{all}");
    assert!(is_sound(&report) || done.status.code() == Some(1));
    report
}

#[track_caller]
pub fn assert_intact(world: &World) {
    assert_eq!(field(&deep(world)["findings"], "message"), [""; 0]);
}

fn is_sound(report: &Value) -> bool {
    items(&report["findings"]).iter().all(|finding| finding["mended"] == true)
}

fn tamper(world: &World, sql: &str) {
    Connection::open(world.data.join("archive.db")).unwrap().execute_batch(sql).unwrap();
}

fn conversation(number: u32) -> Log {
    Log::claude(number, "/work/shop").prompt("Price the marmalade").run("make", &"no rule ".repeat(40), 2).reply("No.")
}

/// Three blocks long, with a prompt in each.
fn long_log() -> Log {
    let padding = serde_json::json!({"type": "progress", "data": "-".repeat(100_000)});
    ["first", "second", "third"].iter().fold(Log::claude(1, "/work/shop"), |log, place| {
        let log = log.prompt(&format!("The {place} prompt"));
        (0..if *place == "third" { 0 } else { 6 }).fold(log, |log, _| log.record(padding.clone()))
    })
}

/// All that a person can get out of the archive about two sessions.
fn answers(world: &World) -> Vec<Value> {
    let mut answers = world.everything();
    answers.extend(["marmalade", "rule"].map(|word| world.json(&["search", word])));
    answers
}

fn with_two_sessions() -> (World, Vec<Value>) {
    let world = World::new();
    world.save(&conversation(1));
    world.save(&conversation(2));
    let answers = answers(&world);
    (world, answers)
}

#[test]
fn a_sound_archive_of_every_tool_has_no_findings() {
    let world = World::with_fixtures();
    let sessions = world.sessions().len() as u64;
    let report = deep(&world);
    assert_eq!(field(&report["findings"], "message"), [""; 0]);
    assert!(report["sessions"].as_u64().unwrap() >= sessions && report["bytes"].as_u64().unwrap() > 10_000);
}

#[test]
fn damaged_derived_data_is_rebuilt_without_the_logs() {
    let world = World::new();
    world.save(&conversation(1));
    world.save(&conversation(2));
    world.run(&["sync"]);
    world.lose_logs();
    let before = answers(&world);
    for damage in [
        "UPDATE entries SET body = 'Price the mustard' WHERE body = 'Price the marmalade'",
        "UPDATE entries SET start = start + 1",
        "DELETE FROM facts",
        "DELETE FROM threads WHERE number = 1",
        "UPDATE threads SET title = 'Other'",
        "INSERT INTO tool_index (tool_index) VALUES ('delete-all')",
        "INSERT INTO prose_index (rowid, text) VALUES (1 << 40, 'marmalade')",
        "UPDATE prose_index_data SET block = zeroblob(length(block)) WHERE id > 10",
        "DELETE FROM tool_index_data",
        "DROP TABLE facts",
    ] {
        tamper(&world, damage);
        let report = deep(&world);
        assert!(!items(&report["findings"]).is_empty() && is_sound(&report), "{damage}: {report}");
        assert_eq!(answers(&world), before, "{damage}");
    }
    assert_intact(&world);
}

#[test]
fn damaged_kept_bytes_are_mended_from_the_log() {
    let (world, before) = with_two_sessions();
    for damage in ["UPDATE blocks SET data = zeroblob(9)", "UPDATE blocks SET hash = x'00'", "DELETE FROM blocks"] {
        tamper(&world, damage);
        let report = deep(&world);
        let mut named = field(&report["findings"], "session");
        named.retain(|id| before.iter().any(|shown| shown["session"]["id"] == *id));
        assert!(named.len() == 2 && is_sound(&report), "{damage}: {report}");
        assert_eq!(answers(&world), before, "{damage}");
    }
}

#[test]
fn every_tools_kept_bytes_are_mended_from_its_files_and_databases() {
    let world = World::with_fixtures();
    world.run(&["sync"]);
    tamper(&world, "UPDATE blocks SET data = zeroblob(9)");
    let report = deep(&world);
    assert!(is_sound(&report), "{report}");
    assert_eq!(items(&report["findings"]).len() as u64, report["logs"]);
    assert_intact(&world);
}

#[test]
fn damage_with_no_log_is_named_and_the_rest_stays_readable() {
    let (world, log, other) = (World::new(), long_log(), conversation(2));
    world.save(&log);
    world.save(&other);
    let id = world.json(&["show", &log.native_id])["session"]["id"].take();
    world.lose_logs();
    tamper(&world, "UPDATE blocks SET data = zeroblob(9) WHERE number = 1");
    let prompts = || field(&world.json(&["show", &log.native_id])["messages"], "text").join("|");

    let report = deep(&world);
    assert!(items(&report["findings"]).len() == 1 && !is_sound(&report), "{report}");
    assert_eq!(report["findings"][0]["session"], id);
    assert_eq!(prompts(), "The first prompt|The second prompt|The third prompt");

    assert!(world.fails(1, &["restore", "--all"]).contains("damaged"));
    assert_eq!(files_under(&world.home), [world.home.join(other.path())]);
    world.run(&["reindex"]);
    assert_eq!(prompts(), "The first prompt|The third prompt");
}

#[test]
fn damage_does_not_stop_a_live_log_from_being_kept() {
    let (world, log) = (World::new(), conversation(1));
    world.save(&log);
    world.run(&["sync"]);
    tamper(&world, "UPDATE blocks SET data = zeroblob(9)");
    let log = log.prompt("And the chutney?");
    world.save(&log);
    world.run(&["sync"]);
    let report = deep(&world);
    assert!(is_sound(&report), "{report}");
    world.lose_logs();
    assert_eq!(world.run(&["show", "--raw", &log.native_id]), log.text());
}

#[test]
fn a_damaged_page_costs_nothing_that_is_still_in_a_log() {
    const PAGE: usize = 8192;
    let (world, before) = with_two_sessions();
    let path = world.data.join("archive.db");
    let sound = fs::read(&path).unwrap();
    // SQLite does not open a file without the pages that list its tables.
    let (db, sql) = (Connection::open(&path).unwrap(), "SELECT pageno - 1 FROM dbstat WHERE name <> 'sqlite_schema'");
    let mut pages: Vec<usize> = db.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().flatten().collect();
    drop(db);
    fastrand::Rng::with_seed(1).shuffle(&mut pages);
    pages.truncate(rounds(4) as usize);
    println!("damaged pages: {}", pages.len());
    for page in pages {
        let mut damaged = sound.clone();
        damaged[page * PAGE..][..PAGE].fill(0x5a);
        fs::write(&path, &damaged).unwrap();
        let report = deep(&world);
        let saved = files_under(&world.data.join("damaged"));
        assert!(report.to_string().contains(saved[0].file_name().unwrap().to_str().unwrap()), "page {page}: {report}");
        assert_eq!(fs::read(&saved[0]).unwrap()[page * PAGE..][..PAGE], [0x5a; PAGE]);
        fs::remove_file(&saved[0]).unwrap();
        assert_eq!(answers(&world), before, "page {page}: {report}");
        assert_intact(&world);
    }
}

#[test]
fn a_file_that_is_no_database_is_left_as_it_is() {
    for name in ["archive.db", "recorded.db"] {
        let (world, _) = with_two_sessions();
        let mut bytes = fs::read(world.data.join(name)).unwrap();
        bytes[..100].fill(0);
        fs::write(world.data.join(name), &bytes).unwrap();
        for command in [&["sync"][..], &["list"], &["reindex"]] {
            let error = world.fails(1, command);
            assert!(error.contains(name) && error.contains("damaged"), "{error}");
        }
        assert_eq!(world.output(&["doctor", "--deep"]).status.code(), Some(1));
        assert_eq!(fs::read(world.data.join(name)).unwrap(), bytes);
    }
}
