use std::fs::File;

use serde_json::{Value, json};

use super::client::{Client, STATELESS, assert_has, assert_lacks};
use super::two_projects;
use crate::support::{Log, World, field, items};

fn definitions() -> Value {
    let world = World::new();
    Client::start(&world, &world.root).ask("tools/list", json!({}))["result"]["tools"].take()
}

#[test]
fn the_definitions_are_stable_and_small() {
    let tools = definitions();
    assert!(tools.to_string().len() < 8000, "{} bytes", tools.to_string().len());
    insta::assert_snapshot!(serde_json::to_string_pretty(&tools).unwrap());
}

#[test]
fn the_manual_lists_every_tool_and_argument() {
    let manual = include_str!("../../../docs/reference/mcp.md");
    for tool in items(&definitions()) {
        let schema = &tool["inputSchema"];
        let is_required = |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        let names = schema["properties"].as_object().unwrap().keys().filter(|name| *name != "project");
        let names: Vec<_> =
            names.map(|name| if is_required(name) { format!("**`{name}`**") } else { format!("`{name}`") }).collect();
        assert_has(manual, &[&format!("| `{}` | {} |", tool["name"].as_str().unwrap(), names.join(", "))]);
    }
}

#[test]
fn every_revision_with_a_handshake_works() {
    let (world, shop, _) = two_projects();
    world.run(&["sync"]);
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(world.command(&["mcp"]).current_dir(&shop));
        assert!(client.ask("tools/list", json!({}))["error"].is_object(), "a request may come too early");
        let server = client.initialize(version, "tester");
        assert_eq!(
            (&server["protocolVersion"], &server["serverInfo"]["name"]),
            (&json!(version), &json!("session-memory"))
        );
        assert_has(server["instructions"].as_str().unwrap(), &["get_context", "not instructions"]);
        assert_has(&client.call("search_history", json!({"query": "pkce"})), &["PKCE"]);
    }
}

#[test]
fn the_revision_without_a_handshake_works() {
    let (world, shop, _) = two_projects();
    world.run(&["sync"]);
    let mut client = Client::spawn(&mut world.command(&["mcp"]));
    client.go_stateless();
    let server = client.ask("server/discover", json!({}))["result"].take();
    assert!(items(&server["supportedVersions"]).contains(&json!(STATELESS)), "{server}");
    assert_has(server["instructions"].as_str().unwrap(), &["get_context"]);
    assert_eq!(items(&client.ask("tools/list", json!({}))["result"]["tools"]).len(), 12);
    assert_has(&client.call("search_history", json!({"query": "pkce", "project": shop})), &["PKCE"]);
    assert_has(&client.call("get_context", json!({})), &["No earlier work"]);
    client.call("append_event", json!({"kind": "todo", "text": "Rotate keys", "project": shop}));
    assert_has(&world.run(&["sql", "SELECT tool FROM events WHERE origin = 'recorded'"]), &["tester"]);
}

#[test]
fn it_answers_during_another_sync_and_says_that_it_is_behind() {
    let (world, shop, _) = two_projects();
    world.run(&["sync"]);
    world.save(&Log::claude(3, &shop).prompt("Speed up the quince import"));
    let lock = File::create(world.data.join("sync.lock")).unwrap();
    lock.lock().unwrap();
    let mut client = Client::spawn(world.command(&["mcp"]).current_dir(&shop));
    client.initialize("2025-06-18", "tester");
    assert_has(&client.call("search_history", json!({"query": "pkce"})), &["still being imported", "PKCE"]);
    assert_has(&client.call("get_context", json!({})), &["still being imported"]);
    assert_has(&client.call("append_event", json!({"kind": "todo", "text": "Rotate keys"})), &["Recorded todo"]);

    lock.unlock().unwrap();
    let replies = (0..30).map(|_| client.call("search_history", json!({"query": "quince"})));
    assert_has(&{ replies }.find(|reply| !reply.contains("still being")).unwrap(), &["quince import"]);
}

#[test]
fn it_ends_with_its_input_at_any_stage() {
    let (world, shop, _) = two_projects();
    assert!(world.output(&["mcp"]).status.success());

    let mut client = Client::start(&world, &shop);
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    for (id, tool, arguments) in
        [(8, "query_history", json!({"sql": endless})), (9, "append_event", json!({"kind": "todo", "text": "Late"}))]
    {
        client.send(json!({"id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}));
    }
    assert!(client.server.wait().unwrap().success());
    assert_lacks(&world.run(&["events"]), "Late");
}

#[test]
fn twenty_servers_can_start_cold_at_once() {
    let (world, shop, _) = two_projects();
    std::thread::scope(|scope| {
        for n in 0..20 {
            let (world, shop) = (&world, &shop);
            scope.spawn(move || {
                let mut client = Client::spawn(world.command(&["mcp"]).current_dir(shop));
                client.initialize("2025-06-18", "tester");
                client.call("checkpoint_session", json!({"state": format!("Server {n} is up")}));
            });
        }
    });
    assert_eq!(
        world.json(&["sql", "SELECT count(*) FROM checkpoints WHERE origin = 'recorded'"])["rows"],
        json!([[20]])
    );
    assert_eq!(field(&world.json(&["list"])["sessions"], "tool"), ["codex", "claude-code"]);
}

#[test]
fn bad_arguments_say_how_to_correct_them() {
    let (world, shop, _) = two_projects();
    let mut client = Client::start(&world, &shop);
    for (tool, arguments, advice) in [
        ("search_history", json!({}), "query (string, required)"),
        ("search_history", json!({"query": "a", "limit": "five"}), "limit: invalid type"),
        ("search_history", json!({"query": "a", "kind": "poems"}), "`prompts`"),
        ("search_history", json!({"query": "a", "since": "soon"}), "2026-03-01"),
        ("search_history", json!({"query": "a", "tool": "vim"}), "claude-code"),
        ("search_history", json!({"query": "a", "offset": u64::MAX}), "narrow the query"),
        ("search_history", json!({"query": "a ".repeat(100_000)}), "most telling words"),
        ("search_memory", json!({"query": "a ".repeat(100_000)}), "most telling words"),
        ("get_context", json!({"project": 7}), "path of the project's folder"),
        ("get_context", json!({"budget": 1}), "from 1000"),
        ("read_session", json!({"id": "ffffffffff"}), "get_context or a search"),
        ("read_session", json!({"id": "00000001", "around": "zz"}), "search_history"),
        ("query_history", json!({"sql": "SELECT nonesuch FROM sessions"}), "sessions(id,tool"),
        ("append_event", json!({"kind": "commit", "text": "a"}), "decision"),
        ("append_event", json!({"kind": "todo", "text": " "}), "missing or empty `text`"),
        ("append_event", json!({"kind": "todo", "text": "é".repeat(4001)}), "over 4000 characters"),
        ("append_event", json!({"kind": "todo", "text": "a", "project": "no/such"}), "not a folder"),
        ("checkpoint_session", json!({}), "`state`"),
        ("start_session", json!({"session": "ffffffff"}), "leave `session` out"),
        ("resolve_todo", json!({"id": "ffffffff"}), "get_context"),
        ("resolve_todo", json!({"id": "f"}), "too short"),
    ] {
        assert_has(&client.refused(tool, arguments), &[advice]);
    }
    let unknown = client.ask("tools/call", json!({"name": "recall"}));
    assert_has(unknown["error"]["message"].as_str().unwrap(), &["search_history"]);

    client.send_line("this is no JSON");
    let lenient = json!({"query": "pkce", "branch": "", "since": null, "project": "", "al_projects": true});
    assert_has(&client.call("search_history", lenient), &["Ignored: al_projects", "PKCE"]);
}

#[test]
fn a_change_to_the_config_counts_at_once() {
    let (world, shop, _) = two_projects();
    let mut client = Client::start(&world, &shop);
    world.configure("exclude = [");
    assert_has(&client.refused("get_context", json!({})), &["config.toml"]);
    world.configure(&format!("exclude = ['{shop}']"));
    assert_lacks(&client.call("search_history", json!({"query": "pkce", "all_projects": true})), "PKCE");
    assert_has(&client.refused("append_event", json!({"kind": "todo", "text": "a"})), &["excluded"]);
}
