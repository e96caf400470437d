//! Secrets in every part of a session, looked for in every way of reading one.

use fastrand::Rng;
use serde_json::json;

use super::kinds::{self, CONTEXTS, Secret};
use crate::forget::traces;
use crate::support::{Log, World};
use crate::survival::server::Server;
use crate::web::server::Server as WebServer;

/// Stands beside every secret, and shows that an output holds that text at all.
const NEIGHBOUR: &str = "marmalade";

/// A title is cut after 100 characters and an event after 400, and a secret that is cut no longer looks like one.
fn session(number: u32, project: &str, secret: &Secret) -> Log {
    let text = format!("{NEIGHBOUR} {}", secret.text);
    let near_cut = |length: usize| format!("{}{text}", "so ".repeat((length - 60) / 3));
    let log = if number.is_multiple_of(2) { Log::claude(number, project) } else { Log::codex(number, project) };
    log.prompt(&format!("Let's use {}", near_cut(90)))
        .run(&format!("echo {}", near_cut(400)), &text, 1)
        .edit("settings.py", "old", &text)
        .call("mcp__shop__configure", json!({"note": text}), &text)
        .todos(&[(&text, "pending")])
        .reply(&format!("I chose {text} instead of the other, because it works."))
}

fn command_line(world: &World, project: &str, logs: &[Log]) -> Vec<(String, String)> {
    let mut commands = vec![
        vec![],
        vec!["list", "--limit", "0"],
        vec!["search", NEIGHBOUR, "--limit", "0"],
        vec!["search", NEIGHBOUR, "--limit", "0", "--json"],
        vec!["events", "--limit", "0"],
        vec!["events", "--limit", "0", "--json"],
        vec!["context", "--project", project, "--budget", "100000"],
        vec!["context", "--project", project, "--json"],
        vec!["handoff", "--project", project],
        vec!["sql", "--json", "SELECT * FROM messages"],
        vec!["sql", "--json", "SELECT * FROM events"],
        vec!["forget", "--dry-run", "--project", project],
    ];
    for (log, form) in logs.iter().zip([&["--full"][..], &["--json"], &["--format", "markdown"]].into_iter().cycle()) {
        commands.push([&["show", "--no-sync", &log.native_id], form].concat());
    }
    commands.iter().map(|args| (args.join(" "), world.run(args))).collect()
}

fn over_mcp(world: &World, project: &str, logs: &[Log]) -> Vec<(String, String)> {
    let mut server = Server::start(world.command(&["mcp"]).current_dir(project));
    let mut calls = vec![
        ("get_context", json!({})),
        ("search_history", json!({"query": NEIGHBOUR})),
        ("search_memory", json!({"query": NEIGHBOUR})),
        ("query_history", json!({"sql": "SELECT text FROM events"})),
    ];
    calls.extend(logs.iter().map(|log| ("read_session", json!({"id": log.native_id}))));
    calls.into_iter().map(|(tool, arguments)| (tool.to_owned(), server.call(tool, arguments))).collect()
}

fn over_http(world: &World, project: &str, logs: &[Log]) -> Vec<(String, String)> {
    let server = WebServer::synced(world);
    let mut paths = ["/sessions?", "/events?", "/overview?", "/context?", &format!("/search?q={NEIGHBOUR}&")]
        .map(|path| format!("{path}project={project}"))
        .to_vec();
    paths.extend(logs.iter().map(|log| format!("/sessions/{}/messages", log.native_id)));
    paths.into_iter().map(|path| (path.clone(), server.get(&path).to_string())).collect()
}

#[test]
fn no_output_and_no_derived_row_holds_a_secret() {
    let world = World::new();
    let project = world.repository("shop");
    // One of each kind, with the contexts taking turns.
    let all = kinds::generate(&mut Rng::with_seed(0));
    let secrets: Vec<_> = all.chunks(CONTEXTS.len()).enumerate().map(|(n, kind)| &kind[n % CONTEXTS.len()]).collect();
    let logs: Vec<_> = (1..).zip(&secrets).map(|(number, secret)| session(number, &project, secret)).collect();
    logs.iter().for_each(|log| drop(world.save(log)));
    let mut server = Server::start(world.command(&["mcp"]).current_dir(&project));
    for secret in &secrets {
        server.call("append_event", json!({"kind": "decision", "text": format!("{NEIGHBOUR} {}", secret.text)}));
    }
    drop(server);

    let finder = kinds::finder(&secrets);
    for (name, output) in [command_line, over_mcp, over_http].iter().flat_map(|read| read(&world, &project, &logs)) {
        assert!(output.contains(NEIGHBOUR), "{name}: {output}");
        assert_eq!(finder.find(&output).map(|found| &output[found.range()]), None, "{name}: {output}");
    }

    assert!(finder.is_match(&world.run(&["show", "--raw", &logs[0].native_id])));
    let db = rusqlite::Connection::open(world.data.join("archive.db")).unwrap();
    db.execute_batch("DELETE FROM blocks; VACUUM").unwrap();
    drop(db);
    assert_eq!(traces::of_any(&world, &finder), [""; 0]);
}
