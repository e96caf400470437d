//! `curate --with`, where a shell script stands in for the client.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::*;
use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{BINARY, field, stdout};

/// Keeps the request, and answers with its line on cents as a rule, if it has one.
pub const ANSWER: &str = r#"tee "$HOME/request" >> "$HOME/requests"
request=$(sed -n 's/.*for request \([0-9a-f]*\)\.$/\1/p' "$HOME/request")
keep=$(awk -F'"' '/^<person id/ {id=$2} /^Prices/ {print "{\"message\":\"" id "\",\"kind\":\"rule\",\"quote\":\"" $0 "\"}"; exit}' "$HOME/request")
echo "{\"request\": \"$request\", \"keep\": [$keep]}""#;

/// Notes its own id and that of a program that it started, then waits for the file `go`.
const WAIT: &str = r#"sleep 600 & echo $$ $! > "$HOME/pids.new"; mv "$HOME/pids.new" "$HOME/pids"
until [ -e "$HOME/go" ] || [ ! -d "$HOME" ]; do sleep 0.05; done; kill $!"#;

/// Makes `claude` run this script. No real client can be found before it.
pub fn client(world: &World, script: &str) {
    let file = world.write("bin/claude", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}

fn curate(world: &World, with: &str) -> Command {
    let mut command = world.command(&["curate", "--project", SHOP, "--with", with]);
    command.env("PATH", format!("{}/bin:/usr/bin:/bin", world.home.display())).env("TMPDIR", &world.root);
    command
}

#[track_caller]
fn failure(command: &mut Command) -> String {
    let done = command.output().unwrap();
    assert_eq!(done.status.code(), Some(1), "{done:?}");
    String::from_utf8(done.stderr).unwrap()
}

pub fn read(world: &World, name: &str) -> String {
    fs::read_to_string(world.home.join(name)).unwrap_or_default()
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    assert!((0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    }));
}

/// A run whose client is waiting.
fn stalled_run(world: &World) -> Child {
    client(world, &format!("{WAIT}\n{ANSWER}"));
    let run = curate(world, "claude-code").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| world.home.join("pids").exists());
    run
}

/// A process that is dead but not yet reaped has ended too.
fn client_has_ended(world: &World) -> bool {
    let pids = read(world, "pids").trim().replace(' ', ",");
    let states = world.program("ps").args(["-o", "stat=", "-p", &pids]).output().unwrap().stdout;
    String::from_utf8(states).unwrap().split_whitespace().all(|state| state.starts_with('Z'))
}

#[test]
fn a_client_runs_without_tools_or_our_hooks_in_a_scratch_folder_that_is_never_archived() {
    let world = shop();
    let hook = format!(r#"echo '{{"cwd": "{SHOP}"}}' | '{BINARY}' hook claude-code session-start --within 60000"#);
    client(&world, &format!("echo \"$@\" > ~/args; pwd > ~/folder; {hook} > ~/hook\n{ANSWER}"));
    let done = curate(&world, "claude-code").output().unwrap();
    assert_has(&String::from_utf8(done.stderr).unwrap(), &["kB of masked text from 1 session goes to Claude Code"]);
    assert_eq!((curated(&world), read(&world, "hook")), (vec![CENTS.to_owned()], String::new()));
    assert_has(&read(&world, "args"), &["--print --tools= --strict-mcp-config", "--no-session-persistence"]);
    let scratch = read(&world, "folder").trim().to_owned();
    assert!(!std::path::Path::new(&scratch).exists());

    let logs = [Log::claude(2, &scratch), Log::codex(3, &scratch)];
    logs.into_iter().for_each(|log| drop(world.save(&log.prompt("Curate").reply("{}"))));
    assert_eq!(world.sessions().len(), 1);
    client(&world, "exit 9");
    assert_eq!(stdout(&mut curate(&world, "claude-code")), "No session awaits curation.\n");
}

#[test]
fn any_command_can_answer_and_all_its_requests_are_one_run() {
    let world = shop();
    world.configure("[curate]\nrequest_bytes = 12000");
    for number in 2..8 {
        world.save(&Log::codex(number, SHOP).prompt(&format!("Task {number}")).reply(&"Some words. ".repeat(200)));
    }
    client(&world, ANSWER);
    assert_has(&stdout(&mut curate(&world, "./home/bin/claude --model small")), &["7 sessions: 1 quote kept"]);
    assert!(items(&world.json(&["status"])["curation"]["sent"]).len() > 1);
    assert_eq!(world.json(&["curate", "--project", SHOP, "--undo"])["undone"]["sessions"], 7);
}

#[test]
fn a_client_that_is_missing_logged_out_rambling_or_hanging_changes_nothing() {
    let world = shop();
    let missing = failure(curate(&world, "codex").env("PATH", world.home.join("bin")));
    assert_has(&missing, &["`codex` is not on PATH"]);
    assert_has(&failure(&mut curate(&world, "cursor")), &["cannot be run for this; name claude-code, codex"]);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    for (script, complaint) in [
        ("echo 'Not logged in'; exit 1", "said \"Not logged in\"; check that it works and is logged in"),
        (&format!("{ANSWER}; exit 2"), "(exit status: 2) and said nothing"),
        (&format!("{ANSWER}; echo 'bad key {token}' >&2; exit 3"), "(exit status: 3) and said \"bad key [masked]\""),
        ("echo 'Please run /login'", "said \"Please run /login\": the answer holds no whole JSON object"),
        ("cat", "no whole JSON object"),
        (r#"echo '{"request": "other", "keep": []}'"#, "does not name request"),
        ("head -c 9000000 /dev/zero; sleep 600", "far more than an answer"),
    ] {
        client(&world, script);
        assert_has(&failure(&mut curate(&world, "claude-code")), &[complaint]);
    }
    world.configure("[curate]\ntimeout_seconds = 2");
    client(&world, WAIT);
    assert_has(&failure(&mut curate(&world, "claude-code")), &["gave no answer in 2 seconds"]);
    eventually(|| client_has_ended(&world));
    assert!(curated(&world).is_empty() && Request::next(&world).0.contains(CENTS));
    let logged = world.json(&["status"])["curation"].to_string();
    [&token, "/login", "cents"].iter().for_each(|words| assert_lacks(&logged, words));
}

#[test]
fn of_two_runs_at_once_only_one_counts() {
    let world = shop();
    let mut first = stalled_run(&world);
    assert_has(&failure(&mut curate(&world, "claude-code")), &["another curation is running"]);
    let request = Request::next(&world);
    apply(&world, &request.answer(&[request.keep("decision", GUESSED)], &[]));
    world.write("go", "");
    assert!(!first.wait().unwrap().success());
    assert_eq!(curated(&world), [GUESSED]);
    assert_has(field(&world.json(&["status"])["curation"]["sent"], "error")[0], &["another run has curated"]);
}

#[test]
fn a_run_that_is_killed_or_interrupted_stores_nothing_and_blocks_no_other() {
    for signal in ["-KILL", "-TERM"] {
        let world = shop();
        let mut run = stalled_run(&world);
        stdout(world.program("sh").args(["-c", &format!("kill {signal} {}", run.id())]));
        assert!(!run.wait().unwrap().success());
        // Only a run that can still act ends its client.
        if signal == "-KILL" {
            world.write("go", "");
        }
        eventually(|| client_has_ended(&world));
        assert!(curated(&world).is_empty());
        assert_eq!(world.json(&["status"])["curation"]["sent"][0]["applied"], false);
        client(&world, ANSWER);
        stdout(&mut curate(&world, "claude-code"));
        assert_eq!(curated(&world), [CENTS]);
    }
}
