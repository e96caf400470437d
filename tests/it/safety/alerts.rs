use std::fs;

use serde_json::{Value, json};

use super::hook;
use crate::mcp::client::{Client, assert_has, assert_lacks};
use crate::support::{Log, World, field};

fn with_history() -> (World, String, Log) {
    let world = World::new();
    let shop = world.repository("shop");
    let log = Log::claude(1, &shop).prompt("Add coupons");
    world.save(&log);
    world.run(&["record", "--project", &shop, "decision", "Coupons expire"]);
    (world, shop, log)
}

/// What the hook tells the person, and what MCP, `status` and `doctor` say.
fn told_everywhere(world: &World, folder: &str) -> [String; 4] {
    let to_person = serde_json::from_str::<Value>(&hook(world, folder)).unwrap()["systemMessage"].to_string();
    let mut client = Client::spawn(world.command(&["mcp"]).current_dir(folder));
    client.initialize("2025-06-18", "tester");
    let reply = client.ask("tools/call", json!({"name": "get_context", "arguments": {}}))["result"].to_string();
    let printed = |command| {
        let done = world.output(&[command]);
        String::from_utf8([done.stdout, done.stderr].concat()).unwrap()
    };
    [to_person, reply, printed("status"), printed("doctor")]
}

#[test]
fn a_mistake_in_the_config_or_a_damaged_database_is_told_everywhere() {
    for (file, content, cause) in [
        ("config.toml", "exclude = '/work".to_owned(), "config.toml"),
        ("config.toml", "secret_patterns = ['(']".to_owned(), "config.toml"),
        ("recorded.db", "noise".repeat(2000), "recorded.db"),
    ] {
        let (world, shop, _) = with_history();
        fs::write(world.data.join(file), content).unwrap();
        told_everywhere(&world, &shop).iter().for_each(|told| assert_has(told, &[cause]));
    }
}

#[test]
fn a_lost_database_is_told_until_it_is_put_back_or_given_up() {
    for file in ["archive.db", "recorded.db"] {
        let (world, shop, _) = with_history();
        let (path, lost) = (world.data.join(file), format!("{file} was lost"));
        let copy = fs::read(&path).unwrap();
        fs::remove_file(&path).unwrap();
        world.output(&["sync"]);
        told_everywhere(&world, &shop).iter().for_each(|told| assert_has(told, &[&lost]));
        fs::write(&path, copy).unwrap();
        assert_eq!(world.json(&["status"])["alerts"], json!([]));

        fs::write(&path, "").unwrap();
        assert_has(field(&world.json(&["status"])["alerts"], "message")[0], &[&lost]);
        world.output(&["doctor", "--accept-loss"]);
        told_everywhere(&world, &shop).iter().for_each(|told| assert_lacks(told, &lost));
    }
}

#[test]
fn the_loss_of_either_database_does_not_undo_a_forget() {
    let (world, _, log) = with_history();
    world.run(&["forget", "--yes", &log.native_id]);
    for file in ["archive.db", "recorded.db", "archive.db"] {
        fs::remove_file(world.data.join(file)).unwrap();
        world.output(&["sync"]);
        assert!(world.sessions().is_empty(), "{file}");
    }
}

#[test]
fn a_scheduled_run_keeps_its_error_until_a_sync_works() {
    let (world, shop, _) = with_history();
    world.configure("exclude = 7");
    world.fails(1, &["sync", "--quiet"]);
    world.configure("");
    assert_has(&hook(&world, &shop), &["the scheduled sync of", "config.toml"]);
    world.run(&["sync"]);
    assert_eq!(world.json(&["status"])["alerts"], json!([]));
}
