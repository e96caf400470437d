mod config;

use serde_json::{Value, json};

use crate::support::{Log, World, field, items, stdout};

fn tool(world: &World, id: &str) -> Value {
    items(&world.json(&["status"])["tools"]).iter().find(|tool| tool["id"] == id).unwrap().clone()
}

#[test]
fn with_no_logs_it_says_where_each_tool_was_looked_for() {
    let world = World::new();
    let status = world.json(&["status", "--no-sync"]);
    assert_eq!((&status["sessions"], &status["last_sync"]), (&json!(0), &Value::Null));
    assert_eq!(field(&status["tools"], "state"), vec!["not_found"; adapters::ALL.len()]);
    let place = json!([{"path": world.home.join(".codex"), "exists": false}]);
    assert_eq!(tool(&world, "codex")["places"], place);
    let (brief, all) = (world.run(&["status"]), world.run(&["status", "--all"]));
    assert!(brief.contains(".codex") && !brief.contains("Application Support"), "{brief}");
    assert!(all.contains("Application Support"), "{all}");
}

#[test]
fn logs_that_are_still_to_be_read_are_not_called_empty() {
    let world = World::new();
    world.save(&Log::claude(1, "/work/shop").prompt("Fix the cart"));
    world.write(".codex/config.toml", "");
    assert_eq!(field(&world.json(&["status", "--no-sync"])["tools"], "state")[..2], ["pending", "empty"]);
}

#[test]
#[cfg(unix)]
fn a_folder_that_cannot_be_listed_is_named() {
    // Unlike a folder without permissions, a link to itself is closed to the superuser too.
    let world = World::new();
    let folder = world.home.join(".codex");
    std::os::unix::fs::symlink(&folder, &folder).unwrap();
    let codex = tool(&world, "codex");
    assert_eq!(codex["state"], "unreadable");
    assert!(codex["unreadable"][0]["path"].as_str().unwrap().starts_with(folder.to_str().unwrap()));
}

#[test]
fn it_counts_sessions_and_those_that_only_the_archive_has() {
    let world = World::new();
    let gone = world.save(&Log::claude(1, "/work/shop").prompt("Fix the cart").reply("Done."));
    world.save(&Log::claude(2, "/work/shop").prompt("Add a test"));
    world.save(&Log::codex(3, "/work/blog").prompt("Draft a post"));
    world.run(&["sync"]);
    std::fs::remove_file(gone).unwrap();
    let counts = |of: &Value| ["sessions", "messages", "archive_only"].map(|name| of[name].as_u64().unwrap());
    let (status, claude) = (world.json(&["status"]), tool(&world, "claude-code"));
    assert_eq!((counts(&status), counts(&claude)), ([3, 4, 1], [2, 3, 1]));
    assert!(status["archive_bytes"].as_u64() > Some(0) && status["last_sync"].is_string());
    assert!(claude["last_sync"].is_string() && tool(&world, "cursor")["last_sync"].is_null());
    assert!(world.run(&["status"]).contains("3 with 4 messages; 1 now only in the archive"));
}

#[test]
fn it_names_the_current_project_and_its_latest_session() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Fix the cart"));
    world.save(&Log::codex(2, &shop).prompt("Add a \u{1b}[31mtest"));
    world.save(&Log::claude(3, "/work/blog").prompt("Draft a post"));
    let below = world.write(format!("{shop}/src/cart.py"), "");
    let status = |args| stdout(world.command(args).current_dir(below.parent().unwrap()));
    let project = &serde_json::from_str::<Value>(&status(&["status", "--json"])).unwrap()["project"];
    assert_eq!((&project["root"], &project["sessions"]), (&json!(shop), &json!(2)));
    assert_eq!(project["latest_session"]["tool"], "codex");
    assert!(status(&["status"]).contains("codex  Add a test"));
    assert!(world.json(&["status"])["project"]["latest_session"].is_null());
}

#[test]
fn encrypted_history_is_counted_with_what_to_do_instead() {
    let world = World::new();
    for chat in 0..6 {
        world.write(format!(".codeium/windsurf/cascade/{chat}.pb"), "ciphertext");
    }
    assert!(world.run(&["sync"]).contains("6 files cannot be read"));
    let windsurf = tool(&world, "windsurf");
    assert_eq!((&windsurf["state"], items(&windsurf["unreadable"]).len()), (&json!("unreadable"), 6));
    let page = world.run(&["status"]);
    for words in ["6 files unreadable: Cascade encrypts", "session-memory install", "and 3 more"] {
        assert!(page.contains(words), "{page}");
    }
}

#[test]
fn damaged_records_and_unknown_types_are_named() {
    let world = World::new();
    let log = Log::claude(1, "/work/shop").prompt("Fix the cart").record(json!({"type": "hologram"}));
    let file = world.write(log.path(), log.text() + "{\"cut\n");
    let claude = tool(&world, "claude-code");
    assert_eq!((&claude["state"], &claude["unknown_types"]), (&json!("ok"), &json!({"hologram": 1})));
    let message = format!("at byte {}: not a whole JSON record", log.text().len());
    assert_eq!(claude["damaged"], json!([{"path": file, "message": message}]));
    assert!(world.run(&["status"]).contains("hologram (1)"));
}

#[test]
fn damaged_records_are_all_counted_and_an_unfinished_log_is_named_until_it_goes_on() {
    let world = World::new();
    let log = Log::claude(1, "/work/shop").prompt("Fix the cart");
    let write = |end: &str| {
        let file = world.write(log.path(), log.text() + &"{\"cut\n".repeat(40) + end);
        let yesterday = std::time::SystemTime::now() - std::time::Duration::from_secs(24 * 60 * 60);
        std::fs::File::options().write(true).open(file).unwrap().set_modified(yesterday).unwrap();
        world.run(&["status"])
    };
    let status = write(r#"{"type":"file-hist"#);
    assert!(status.contains("40 records archived but not") && status.contains("1 log left in the middle"), "{status}");
    assert_eq!(tool(&world, "claude-code")["faulty_logs"][0]["session"], world.sessions()[0]["id"]);
    let status = write(r#"{"type":"file-history-snapshot"}"#);
    assert!(status.contains("40 records archived but not") && !status.contains("in the middle"), "{status}");
}

#[test]
fn a_log_in_a_new_format_is_unreadable_and_a_blank_one_is_not() {
    let world = World::new();
    world.save(&Log::claude(1, "/work/shop").prompt("Fix the cart"));
    world.save(&Log::claude(2, "/work/shop").record(json!({"type": "file-history-snapshot"})));
    let drifted = world.save(&Log::claude(3, "/work/shop").record(json!({"type": "utterance", "words": "Hello"})));
    assert_eq!(field(&tool(&world, "claude-code")["unreadable"], "path"), [drifted.to_str().unwrap()]);
}

#[test]
fn a_store_that_fails_is_named_until_it_is_mended_and_stops_no_other() {
    let world = World::with_fixtures();
    let database = world.home.join(".hermes/state.db");
    let good = std::fs::read(&database).unwrap();
    world.write(&database, "no database ".repeat(100));
    assert_eq!(field(&tool(&world, "hermes")["unreadable"], "path"), [database.to_str().unwrap()]);
    assert_eq!(tool(&world, "opencode")["state"], "ok");
    world.write(&database, good);
    world.run(&["sync"]);
    let hermes = tool(&world, "hermes");
    assert_eq!((&hermes["state"], &hermes["unreadable"]), (&json!("ok"), &json!([])));
}
