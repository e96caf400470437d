//! What the tools' own features mean for the archive: rewinds, moves, imports and background commands.

mod copies;
mod rewinds;
mod upgrades;

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Log, World, field, items};

const SHOP: &str = "/srv/shop";

/// The texts of a project's context under one heading.
fn told(world: &World, project: &str, part: &str) -> String {
    field(&world.json(&["context", "--project", project])[part], "text").join("\n")
}

/// The kind of each hit.
fn hits(world: &World, query: &str) -> Vec<String> {
    let found = world.json(&["search", query]);
    items(&found["results"]).iter().flat_map(|result| field(&result["hits"], "kind")).map(str::to_owned).collect()
}

/// A world that has synced the logs whole. One that synced them a line at a time must hold the same, and so must one
/// that derives them again once they are gone.
fn synced(logs: &[&Log]) -> World {
    let (whole, stepwise) = (World::new(), World::new());
    for log in logs {
        whole.save(log);
        let mut text = String::new();
        for line in log.text().split_inclusive('\n') {
            text += line;
            stepwise.write(log.path(), &text);
            stepwise.run(&["sync"]);
        }
    }
    assert_eq!(stepwise.everything(), whole.everything());
    for world in [&whole, &stepwise] {
        world.lose_logs();
    }
    stepwise.run(&["reindex"]);
    assert_eq!(stepwise.everything(), whole.everything());
    whole
}

fn events(world: &World, kind: &str, name: &str) -> Vec<Value> {
    items(&world.json(&["events", "--kind", kind])["events"]).iter().map(|event| event[name].clone()).collect()
}

#[test]
fn a_run_that_timed_out_gets_its_later_exit_code_and_result() {
    let moved = "Command did not complete within its 120s timeout and was moved to the background (ID: k7).";
    let running =
        Log::claude(1, SHOP).prompt("Test it").run("pytest -q", "3 passed in 0.1s", 0).run("pytest -q", moved, 0);
    assert_eq!(events(&synced(&[&running]), "command", "exit_code"), [json!(0), Value::Null]);
    let ended = running
        .prompt(
            "<task-notification><task-id>k7</task-id><status>failed</status><summary>failed with exit code 1</summary>",
        )
        .call("Read", json!({"file_path": "/tmp/tasks/k7.output"}), "1\t2 failed, 1 passed in 130.1s\n");
    let world = synced(&[&ended]);
    assert_eq!(events(&world, "command", "exit_code"), [0, 1]);
    assert_eq!(events(&world, "test_result", "outcome"), ["pass", "fail"]);
    assert_eq!(events(&world, "test_result", "failed")[1], 2);
}

#[test]
fn work_after_cd_is_a_session_of_the_other_project() {
    let world = World::new();
    let (shop, blog) = (world.repository("shop"), world.repository("blog"));
    let go_to = |log: Log, folder: &str| log.record(json!({"type": "relocated", "relocatedCwd": folder}));
    let log = Log::claude(1, &shop).prompt("Add a cart. Never round prices.").reply("Added.");
    let log = go_to(log, &blog).on_branch("drafts").prompt("Write a post. Never publish on Fridays.").reply("Written.");
    let log = go_to(log, &shop).on_branch("main").prompt("Always sort the cart by name.").reply("Sorted.");
    let mut subagent = Log::claude(2, &blog).prompt("Fix the title").edit("post.md", "a", "b");
    subagent.records.iter_mut().for_each(|record| record["isSidechain"] = true.into());
    world.write(log.path().replace(".jsonl", "/subagents/agent-a.jsonl"), subagent.text());
    world.save(&log);

    let [in_shop, in_blog] = [&shop, &blog].map(|project| told(&world, project, "rules"));
    assert!(in_shop.contains("round") && in_shop.contains("sort") && !in_shop.contains("Fridays"), "{in_shop}");
    assert_eq!(in_blog, "Never publish on Fridays.");
    assert!(told(&world, &blog, "files").contains("post.md") && told(&world, &shop, "files").is_empty());
    let first = &world.json(&["show", &log.native_id])["session"];
    let moved = &world.json(&["list", "--project", &blog])["sessions"][0];
    assert_eq!([&first["project"], &first["branch"]], [&shop, "main"]);
    assert_eq!([&moved["relation"], &moved["branch"], &moved["native_id"]], ["moved", "drafts", &log.native_id]);
    assert_eq!(moved["parent"], first["id"]);
    assert_eq!(synced(&[&log]).sessions().len(), 2);
}

#[test]
fn other_work_on_a_command_line_with_ours_counts() {
    let log = Log::claude(1, SHOP).prompt("Migrate");
    let world = synced(&[&log.run("session-memory search tax && pytest", "1a2b3c4d  Heron\n1 failed in 0.1s", 1)]);
    assert_eq!(events(&world, "test_result", "outcome"), ["fail"]);
    assert!(hits(&world, "heron").is_empty());
}

#[test]
fn byte_order_marks_before_a_hooks_input_are_skipped() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Add paging to the orders").reply("Added."));
    world.run(&["sync"]);
    let mut hook = world.command(&["hook", "cursor", "session-start", "--within", "20000"]);
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    write!(hook.stdin.take().unwrap(), "\u{feff}\u{feff}{}\r\n", json!({"workspace_roots": [shop]})).unwrap();
    assert!(String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap().contains("Add paging"));
}

#[test]
fn a_cut_output_is_read_from_its_file_and_an_old_chat_is_restored_with_a_warning() {
    let world = World::new();
    let told = "Output too large. For full output see: /x/fetch_1.txt\nstart\n...\nend";
    let call = json!({"id": "1", "name": "fetch", "status": "success", "result": [{"text": told}]});
    let message = json!({"id": "a", "type": "gemini", "timestamp": "2024-01-01T00:00:00Z", "toolCalls": [call]});
    world
        .write(".gemini/tmp/app/chats/session-1.json", json!({"sessionId": "chat", "messages": [message]}).to_string());
    assert!(hits(&world, "heron").is_empty());
    world.write(".gemini/tmp/app/tool-outputs/session-chat/fetch_1.txt", "start\nheron\nend");
    assert_eq!(hits(&world, "heron"), ["tool_result"]);
    world.lose_logs();
    assert!(world.fails(0, &["restore", "chat"]).contains("deletes chats older than 30 days"));
}

#[test]
fn a_prompt_that_gemini_lists_under_the_id_of_a_resume_counts_once() {
    let world = World::new();
    let at = "2024-01-01T10:00:00Z";
    let entry =
        |session: &str, text: &str| json!({"sessionId": session, "type": "user", "message": text, "timestamp": at});
    let prompt = json!({"id": "a", "type": "user", "timestamp": "2024-01-01T10:00:01Z", "content": "Feed the heron"});
    let chat = json!({"sessionId": "original", "messages": [prompt]});
    let chat = world.write(".gemini/tmp/app/chats/session-1-original.json", chat.to_string());
    let resumed = entry("resumed-run", "Feed the heron");
    world.write(".gemini/tmp/app/logs.json", json!([resumed]).to_string());
    assert_eq!(hits(&world, "heron"), ["user"]);

    std::fs::remove_file(chat).unwrap();
    world.write(".gemini/tmp/app/logs.json", json!([resumed, entry("lost-chat", "Feed the egret")]).to_string());
    assert_eq!([hits(&world, "heron"), hits(&world, "egret")], [["user"]; 2]);
}
