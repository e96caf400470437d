//! Logs that grow, move, shrink, break and vanish.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Log, World, field, files_under, items, rounds};

const SHOP: &str = "/work/shop";

fn texts(world: &World, log: &Log) -> Vec<String> {
    field(&world.json(&["show", &log.native_id])["messages"], "text").into_iter().map(str::to_owned).collect()
}

fn matches(world: &World, query: &str) -> u64 {
    items(&world.json(&["search", query])["results"]).iter().map(|result| result["matches"].as_u64().unwrap()).sum()
}

#[test]
fn both_tools_logs_give_the_same_conversation() {
    for log in [Log::claude(1, SHOP), Log::codex(1, SHOP)] {
        let world = World::new();
        let log = log.prompt("Fix the cart").run("make", "no rule", 2).edit("cart.py", "a", "b");
        world.save(&log.clone().todos(&[("Ship", "pending")]).reply("Done."));
        let messages = &world.json(&["show", &log.native_id])["messages"];
        assert_eq!(field(messages, "action"), ["", "command", "", "edit", "", "todos", "", ""]);
        assert_eq!(messages[2]["exit_code"], 2);
    }
}

#[test]
fn any_split_into_syncs_in_any_order_equals_one_sync() {
    let whole = World::new();
    let fixtures = World::with_fixtures();
    for folder in [".claude", ".codex"] {
        for file in files_under(&fixtures.home.join(folder)) {
            whole.write(file.strip_prefix(&fixtures.home).unwrap(), fs::read(&file).unwrap());
        }
    }
    let parent = Log::claude(1, SHOP).prompt("Why is the cart slow?").reply("We'll use an index instead of a cache.");
    let mut fork =
        parent.clone().prompt("Déjà vu: 缓存 it after all").run("cargo test", "test result: ok. 3 passed; 0 failed", 0);
    fork.native_id = Log::claude(2, SHOP).native_id;
    let long = (0..60).fold(Log::codex(3, SHOP).prompt("Tune the queues. Never drop a job."), |log, n| {
        log.reply(&format!("I chose pool {n} instead of lock {}, because it is fair.", n + 100)).edit("a.py", "a", "b")
    });
    let failed = "FAILED test_jobs.py::test_order\n1 failed, 2 passed in 0.1s";
    let long = long.todos(&[("Drain the queues", "pending")]).run("pytest", failed, 1);
    whole.save(&long.reply("Two ways:\n1. Sort the jobs\n2. Number the jobs\n\nWhich one?").prompt("2"));
    whole.save(&Log::claude(4, SHOP).prompt("Continue").todos(&[("Drain the queues", "completed")]));
    whole.save(&parent);
    whole.save(&fork);
    let expected = whole.everything();
    assert!(expected.len() >= 7 && expected.iter().any(|session| !items(&session["events"]).is_empty()));

    for seed in 0..rounds(6) {
        let (world, mut random) = (World::new(), fastrand::Rng::with_seed(seed));
        let mut unwritten: Vec<_> = files_under(&whole.home).into_iter().map(|file| (file, 0)).collect();
        while !unwritten.is_empty() {
            let chosen = random.usize(..unwritten.len());
            let (file, written) = &mut unwritten[chosen];
            let bytes = fs::read(&file).unwrap();
            *written = bytes.len().min(*written + random.usize(1..=bytes.len()));
            world.write(file.strip_prefix(&whole.home).unwrap(), &bytes[..*written]);
            if *written == bytes.len() {
                unwritten.swap_remove(chosen);
            }
            if random.bool() {
                assert_eq!(world.json(&["sync"])["warnings"], json!([]), "seed {seed}");
            }
        }
        assert_eq!(world.everything(), expected, "seed {seed}");
    }
}

#[test]
fn sessions_outlive_their_logs_and_a_reindex() {
    let world = World::with_fixtures();
    let mut before = world.everything();
    world.lose_logs();
    for shown in &mut before {
        shown["session"]["source"] = json!("deleted");
        shown["subagents"].as_array_mut().unwrap().iter_mut().for_each(|child| child["source"] = json!("deleted"));
    }
    assert_eq!(world.everything(), before);
    world.run(&["reindex"]);
    assert_eq!(world.everything(), before);
    assert_eq!(matches(&world, "Moonfall"), 1, "a word that only a side file held");
}

#[test]
fn a_sync_with_nothing_new_reads_and_writes_nothing() {
    let world = World::with_fixtures();
    world.run(&["sync"]);
    let archive = fs::read(world.data.join("archive.db")).unwrap();
    assert_eq!(world.json(&["sync"])["bytes_read"], 0);
    assert!(archive == fs::read(world.data.join("archive.db")).unwrap());
}

#[test]
fn a_session_known_only_from_the_prompt_history_is_partial_until_its_transcript_turns_up() {
    let (world, log) = (World::new(), Log::claude(1, SHOP).prompt("Round the totals").reply("Rounded."));
    let line = json!({"display": "Round the totals", "timestamp": 1772445600000i64, "project": SHOP, "sessionId": log.native_id});
    world.write(".claude/history.jsonl", format!("{line}\n"));
    let state = || ["partial", "source", "messages", "cwd"].map(|name| world.sessions()[0][name].clone());
    assert_eq!(state(), [json!(true), json!("deleted"), json!(1), json!(SHOP)]);
    world.save(&log);
    assert_eq!(state(), [json!(false), json!("present"), json!(2), json!(SHOP)]);
    assert_eq!(matches(&world, "totals"), 1);
}

#[test]
fn a_subagent_is_listed_on_its_own_only_until_its_parent_arrives() {
    let (world, parent) = (World::new(), Log::claude(1, SHOP).prompt("Audit the cart"));
    let child = Log::claude(2, SHOP).prompt("Look for leaks").run("valgrind cart", "one leak in basket.c", 0);
    world.write(parent.path().replace(".jsonl", "/subagents/agent-a1.jsonl"), child.text());
    assert_eq!(world.json(&["sync"])["sessions_added"], 1);
    let found_in = || world.json(&["search", "basket"])["results"][0]["session"]["native_id"].clone();
    assert_eq!((world.sessions().len(), found_in()), (1, json!("agent-a1")));
    world.save(&parent);
    assert_eq!((world.sessions().len(), found_in()), (1, json!(parent.native_id)));
}

#[test]
fn a_log_that_shrinks_or_is_rewritten_keeps_old_and_new_messages_once() {
    let (world, start) = (World::new(), Log::claude(1, SHOP).prompt("first"));
    world.save(&start.clone().reply("second"));
    world.run(&["sync"]);
    world.save(&start);
    assert_eq!(texts(&world, &start), ["first", "second"]);
    let mut rewritten = start.clone().reply("second").prompt("third").reply("fourth");
    rewritten.records.remove(1);
    world.save(&rewritten);
    assert_eq!(texts(&world, &start), ["first", "second", "third", "fourth"]);
}

#[test]
fn a_rollout_that_is_moved_and_compressed_stays_one_session() {
    let (world, log) = (World::new(), Log::codex(1, SHOP).prompt("first"));
    let original = world.save(&log);
    world.run(&["sync"]);
    let moved = format!(".codex/archived_sessions/{}.zst", original.file_name().unwrap().display());
    world.write(moved, zstd::encode_all(log.clone().reply("second").text().as_bytes(), 3).unwrap());
    assert_eq!(texts(&world, &log), ["first", "second"], "while both copies exist");
    fs::remove_file(original).unwrap();
    assert_eq!((world.sessions().len(), &world.sessions()[0]["source"]), (1, &json!("present")));
}

#[test]
fn growth_is_seen_even_where_the_files_time_stays() {
    let (world, log) = (World::new(), Log::codex(1, SHOP).prompt("first"));
    let time = world.save(&log).metadata().unwrap().modified().unwrap();
    world.run(&["sync"]);
    let longer = log.clone().reply("second");
    fs::File::options().write(true).open(world.save(&longer)).unwrap().set_modified(time).unwrap();
    assert_eq!(world.json(&["sync"])["bytes_read"], longer.text().len() - log.text().len());
}

#[test]
fn a_damaged_line_is_named_once_and_kept_and_the_rest_imports() {
    let (world, log) = (World::new(), Log::claude(1, SHOP).prompt("first").reply("second").prompt("third"));
    let [first, second, third] = [0, 1, 2].map(|n| log.records[n].to_string());
    let text = format!("{first}\n{}{third}\n{{\"type\":\"novel\"}}\n{{\"half", &second[..40]);
    let path = world.write(log.path(), &text);
    let warnings = world.json(&["sync"])["warnings"].take();
    assert_eq!(field(&warnings, "path"), [path.to_str().unwrap()]);
    assert!(field(&warnings, "message")[0].contains(&format!("byte {}", first.len() + 1)), "{warnings}");
    assert_eq!(texts(&world, &log), ["first", "third"]);
    assert_eq!(world.run(&["show", "--raw", &log.native_id]), text);
    assert_eq!(world.json(&["sync"])["warnings"], json!([]));
}

#[test]
fn an_unreadable_file_does_not_stop_the_others() {
    let world = World::new();
    world.save(&Log::claude(1, SHOP).prompt("fine"));
    world.write(format!("{}.zst", Log::codex(2, SHOP).path()), "this is not zstd");
    let report = world.json(&["sync"]);
    assert_eq!((&report["sessions_added"], items(&report["warnings"]).len()), (&json!(1), 1));
}

#[test]
fn a_forks_copy_of_the_history_is_found_once_but_a_repeated_prompt_twice() {
    let (world, parent) = (World::new(), Log::claude(1, SHOP).prompt("Explain the ledger").reply("It sums entries."));
    let mut fork = parent.clone().prompt("And the journal?");
    fork.native_id = Log::claude(2, SHOP).native_id;
    world.save(&fork);
    world.run(&["sync"]);
    world.save(&parent);
    assert_eq!((matches(&world, "ledger"), texts(&world, &fork).len()), (1, 3));
    world.save(&Log::claude(3, SHOP).prompt("Explain the ledger").reply("Gladly."));
    assert_eq!(matches(&world, "ledger"), 2);
}

#[test]
fn a_new_masking_rule_reaches_sessions_whose_logs_are_gone() {
    let (world, log) = (World::new(), Log::claude(1, SHOP).prompt("use ticket ACME-7741"));
    world.save(&log);
    let message = |world: &World| world.json(&["show", &log.native_id])["messages"][0].take();
    let before: Value = message(&world);
    world.lose_logs();
    world.configure("secret_patterns = ['ACME-[0-9]+']");
    assert_eq!((&message(&world)["text"], &message(&world)["id"]), (&json!("use ticket [masked]"), &before["id"]));
    assert_eq!(matches(&world, "7741"), 0);
}

#[test]
fn logs_are_read_from_a_relocated_folder_or_another_home() {
    let (world, log) = (World::new(), Log::codex(1, SHOP).prompt("moved"));
    world.write(log.path().replace(".codex", "elsewhere"), log.text());
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", world.home.join("elsewhere/sessions/loop")).unwrap();
    crate::support::stdout(world.command(&["sync"]).env("CODEX_HOME", world.home.join("elsewhere")));
    let backup = World::new();
    backup.save(&Log::claude(2, SHOP).prompt("backed up"));
    world.run(&["sync", "--from", backup.home.to_str().unwrap()]);
    assert_eq!(field(&json!(world.sessions()), "title"), ["backed up", "moved"]);
}

#[test]
fn an_archive_from_a_newer_release_is_refused_untouched() {
    let world = World::with_fixtures();
    world.run(&["sync"]);
    let path = world.data.join("archive.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&path).unwrap();
    assert!(world.fails(1, &["sync"]).contains("upgrade session-memory"));
    assert!(before == fs::read(&path).unwrap());
}

#[test]
fn a_data_folder_that_cannot_be_made_gets_one_line_with_the_fix() {
    let world = World::new();
    world.write(&world.data, "a file is in the way");
    let error = world.fails(1, &["list"]);
    assert!(error.contains("SESSION_MEMORY_HOME") && error.lines().count() == 1, "{error}");
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_data_folder() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::with_fixtures();
    world.run(&["sync"]);
    for path in files_under(&world.data).iter().chain([&world.data]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn an_old_claude_code_session_takes_its_title_from_a_later_log() {
    let (world, mut first) = (World::new(), Log::claude(1, SHOP).prompt("hm").reply("Fixed the rounding."));
    first.records.iter_mut().for_each(|record| record["version"] = json!("2.0.50"));
    let summary = json!({"type": "summary", "summary": "Round totals", "leafUuid": first.records[1]["uuid"]});
    world.save(&first);
    world.save(&Log::claude(2, SHOP).record(summary).prompt("next"));
    assert_eq!(field(&json!(world.sessions()), "title"), ["next", "Round totals"]);
}
