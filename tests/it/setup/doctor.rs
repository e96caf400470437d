use std::fs;

use serde_json::{Value, json};

use super::{Machine, set_mode};
use crate::support::{items, stdout};

fn installed() -> Machine {
    let machine = Machine::with(&[".gemini"]);
    machine.with_history();
    machine.run(&["install"]);
    machine
}

/// Each fault as one line, with its fix.
#[track_caller]
fn faults(machine: &Machine) -> Vec<String> {
    let done = machine.command(&["doctor", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&done.stdout).unwrap();
    let faults = items(&report["checks"]).iter().filter(|check| check["verdict"] == "fault");
    let line = |check: &Value| ["subject", "message", "fix"].map(|field| check[field].as_str().unwrap()).join(" | ");
    let faults: Vec<_> = faults.map(line).collect();
    assert_eq!(
        (done.status.code(), &report["ready"]),
        (Some(i32::from(!faults.is_empty())), &json!(faults.is_empty()))
    );
    faults
}

#[track_caller]
fn assert_one_fault(machine: &Machine, words: &[&str]) {
    let faults = faults(machine);
    assert!(faults.len() == 1 && words.iter().all(|word| faults[0].contains(word)), "{faults:#?}");
}

#[test]
fn it_is_ready_after_install_and_the_persons_own_steps() {
    let machine = Machine::with_every_client();
    let shop = machine.with_history();
    let theirs = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "mine"}]}]}});
    machine.world.write(".codex/hooks.json", theirs.to_string());
    let trust = |place: &str| {
        let config = fs::read_to_string(machine.world.home.join(".codex/config.toml")).unwrap_or_default();
        let record = format!("[hooks.state.\"/hooks.json:{place}:0\"]\ntrusted_hash = 'x'\n");
        machine.world.write(".codex/config.toml", config + &record);
    };
    trust("session_start:0");
    machine.world.write(".hermes/config.yaml", "hooks_auto_accept: True # mine\n");
    assert_one_fault(&machine, &["set up yet", "Run `session-memory install`"]);

    machine.run(&["install"]);
    for place in ["session_start:1", "stop:0"] {
        assert_one_fault(&machine, &["Codex", "consent", "Start `codex`"]);
        trust(place);
    }
    let printed = stdout(machine.command(&["doctor"]).current_dir(shop));
    assert!(printed.ends_with("READY\n") && printed.contains("shop has 1 session"), "{printed}");
    assert_eq!(printed.matches("the server answers").count(), adapters::ALL.len());
}

#[test]
fn hermes_must_have_approved_both_hooks_as_they_are_now() {
    let machine = Machine::with(&[".hermes"]);
    // JSON is YAML too.
    machine.world.write(".hermes/config.yaml", "{}");
    machine.run(&["install"]);
    let hooks = machine.json(".hermes/config.yaml")["hooks"].take();
    let (start, end) = (&hooks["pre_llm_call"][0], &hooks["on_session_end"][0]);
    let approve = |hooks: Value| {
        machine.world.write(".hermes/shell-hooks-allowlist.json", json!({"approvals": hooks}).to_string());
    };
    approve(json!([start, {"command": "/old/session-memory hook hermes turn-end"}]));
    assert_one_fault(&machine, &["Hermes", "consent"]);
    approve(json!([start, end]));
    assert_eq!(faults(&machine), [""; 0]);
}

#[test]
fn the_registered_command_is_really_launched() {
    let machine = installed();
    machine.stand_in("impostor", "echo 'no such subcommand' >&2");
    let mut config = machine.json(".claude.json");
    config["mcpServers"]["session-memory"]["command"] = json!(machine.path.join("impostor"));
    machine.world.write(".claude.json", config.to_string());
    assert_one_fault(
        &machine,
        &["Claude Code", "without an answer (no such subcommand)", "install --client claude-code"],
    );
    machine.run(&["install", "--client", "claude-code"]);
    assert_eq!(faults(&machine), [""; 0]);

    fs::remove_file(&machine.program).unwrap();
    let moved = Machine { program: crate::support::BINARY.into(), ..machine };
    let faults = faults(&moved);
    assert!(faults[0].contains("is gone") && faults[1].contains("cannot be started"), "{faults:#?}");
}

#[test]
fn what_was_left_out_on_purpose_is_no_fault_but_a_new_client_is() {
    let machine = Machine::with(&[".claude", ".codex"]);
    machine.run(&["install", "--client", "codex", "--no-hooks"]);
    assert_eq!(faults(&machine), [""; 0]);
    fs::create_dir(machine.world.home.join(".gemini")).unwrap();
    assert_one_fault(&machine, &["Gemini CLI", "MCP server, context hook, sync hook"]);
}

#[test]
fn the_rest_is_checked_when_the_config_or_the_archive_is_broken() {
    let machine = installed();
    machine.world.configure("excludes = []");
    assert_one_fault(&machine, &["Config", "did you mean `exclude`"]);
    machine.world.configure("");
    fs::write(machine.world.data.join("archive.db"), "damaged".repeat(1000)).unwrap();
    assert_one_fault(&machine, &["Storage", "archive.db", "damaged"]);
    assert!(machine.fails(&["doctor"]).contains("ok     Gemini CLI"));
}

#[test]
fn an_emptied_index_is_found_and_mended() {
    let machine = installed();
    let db = rusqlite::Connection::open(machine.world.data.join("archive.db")).unwrap();
    for index in ["prose_index", "tool_index"] {
        db.execute_batch(&format!("INSERT INTO {index} ({index}) VALUES ('delete-all')")).unwrap();
    }
    assert_one_fault(&machine, &["Search", "doctor --deep"]);
    assert!(machine.run(&["doctor", "--deep"]).ends_with("READY\n"));
}

#[test]
fn an_archive_that_others_can_read_is_a_fault() {
    let machine = installed();
    set_mode(&machine.world.data, 0o755);
    set_mode(&machine.world.data.join("archive.db"), 0o644);
    assert_one_fault(&machine, &["other users", "chmod -R go-rwx"]);
}
