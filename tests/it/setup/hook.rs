use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::Machine;
use crate::support::{Log, stdout};

/// What a hook finds must not depend on how busy the machine is.
const UNHURRIED: &str = "--within=120000";
const COMMON_REPLY: &str = "/hookSpecificOutput/additionalContext";

/// The output of a hook that succeeds. Its input stays open, as some clients leave it.
#[track_caller]
fn answer(mut hook: Command, input: &str) -> String {
    let mut child = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut open = child.stdin.take().unwrap();
    // A hook that has no use for its input may be gone already.
    let _ = open.write_all(input.as_bytes());
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success());
    String::from_utf8(done.stdout).unwrap()
}

#[track_caller]
fn context(machine: &Machine, input: Value) -> Option<String> {
    let output = answer(machine.command(&["hook", "claude-code", "session-start", UNHURRIED]), &input.to_string());
    let reply = (!output.is_empty()).then(|| serde_json::from_str::<Value>(&output).unwrap())?;
    Some(reply.pointer(COMMON_REPLY).unwrap().as_str().unwrap().to_owned())
}

#[test]
fn each_registered_command_supplies_the_context_in_its_clients_format() {
    let machine = Machine::with_every_client();
    machine.run(&["install"]);
    let shop = machine.with_history();
    let registered = |file, at| machine.json(file).pointer(at).unwrap().as_str().unwrap().to_owned();
    let grouped = |file| registered(file, "/hooks/SessionStart/0/hooks/0/command");
    let hermes = machine.read(".hermes/config.yaml");
    let hermes = hermes.lines().find_map(|line| line.split_once("- command: ")).unwrap().1;
    let common = json!({"cwd": shop});
    let cases = [
        (grouped(".claude/settings.json"), &common, COMMON_REPLY),
        (grouped(".codex/hooks.json"), &common, COMMON_REPLY),
        (grouped(".gemini/settings.json"), &common, COMMON_REPLY),
        (grouped(".config/devin/config.json"), &json!({}), COMMON_REPLY),
        (registered(".copilot/hooks/session-memory.json", "/hooks/sessionStart/0/bash"), &common, "/additionalContext"),
        (
            registered(".cursor/hooks.json", "/hooks/sessionStart/0/command"),
            &json!({"workspace_roots": [shop]}),
            "/additional_context",
        ),
        (serde_json::from_str(hermes).unwrap(), &json!({"cwd": shop, "extra": {"is_first_turn": true}}), "/context"),
    ];
    for (line, input, field) in cases {
        let mut shell = machine.bare_shell(&format!("{line} {UNHURRIED}"));
        shell.env("DEVIN_PROJECT_DIR", &shop);
        let reply: Value = serde_json::from_str(&answer(shell, &input.to_string())).expect(&line);
        assert!(reply.pointer(field).unwrap().as_str().unwrap().contains("Migrate the invoices table"), "{line}");
    }
    assert!(!machine.world.root.join("pwned").exists() && !machine.world.home.join(".session-memory").exists());

    let plugin = machine.read(".config/opencode/plugins/session-memory.js");
    let commands = plugin.lines().find_map(|line| line.strip_prefix("const COMMANDS = ")?.strip_suffix(';')).unwrap();
    let expected = json!([machine.program, "hook", "opencode", "session-start", "--data", machine.world.data]);
    assert_eq!(serde_json::from_str::<Value>(commands).unwrap()["start"], expected);
}

#[test]
fn nothing_is_added_where_there_is_no_other_history() {
    let machine = Machine::with(&[]);
    let (shop, blog) = (machine.with_history(), machine.world.repository("blog"));
    machine.world.write(format!("{blog}/README.md"), "# Blog\n\nA static site with posts about gardening.\n");
    assert_eq!(context(&machine, json!({"cwd": blog})), None);
    assert_eq!(context(&machine, json!({"cwd": shop, "session_id": Log::claude(1, &shop).native_id})), None);
    assert!(context(&machine, json!({"cwd": shop, "session_id": "new"})).is_some());
}

#[test]
fn the_context_comes_once_where_hooks_repeat_or_are_shared() {
    let machine = Machine::with(&[]);
    let shop = machine.with_history();
    // Cursor also runs Claude Code's hooks.
    assert_eq!(context(&machine, json!({"workspace_roots": [shop]})), None);
    let later_turn = json!({"cwd": shop, "extra": {"is_first_turn": false}}).to_string();
    assert_eq!(answer(machine.command(&["hook", "hermes", "session-start", UNHURRIED]), &later_turn), "");
}

#[test]
fn injection_is_turned_off_and_budgeted_per_project() {
    let machine = Machine::with(&[]);
    let shop = machine.world.repository("shop");
    let todos: Vec<_> = (0..30).map(|n| format!("Migrate table number {n} to the new schema")).collect();
    let todos: Vec<_> = todos.iter().map(|todo| (todo.as_str(), "pending")).collect();
    machine.world.save(&Log::claude(1, &shop).prompt("Plan the migration.").todos(&todos));
    let size = |config: &str| {
        machine.world.configure(config);
        context(&machine, json!({"cwd": shop})).map(|text| text.len())
    };
    assert!(size("[[inject]]\nproject = '/elsewhere'\nenabled = false").unwrap() > 900);
    assert_eq!(size(&format!("[[inject]]\nproject = '{shop}'\nenabled = false")), None);
    assert!(
        size(&format!("[[inject]]\nenabled = false\nbudget = 900\n[[inject]]\nproject = '{shop}'\nenabled = true"))
            .unwrap()
            <= 900
    );
}

#[test]
fn a_turns_end_archives_the_logs_that_the_shell_would() {
    let machine = Machine::with(&["moved"]);
    stdout(machine.command(&["install"]).env("CODEX_HOME", machine.world.home.join("moved")));
    let log = Log::codex(1, "/shop").prompt("Rename the basket.");
    machine.world.write(log.path().replace(".codex", "moved"), log.text());
    let line = machine.json("moved/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"].take();
    assert_eq!(answer(machine.bare_shell(&format!("{} {UNHURRIED}", line.as_str().unwrap())), "{}"), "");
    assert!(machine.run(&["list", "--no-sync"]).contains("Rename the basket."));
}

#[test]
fn it_answers_from_the_archive_while_an_import_is_running() {
    let machine = Machine::with(&[]);
    let shop = machine.with_history();
    machine.run(&["sync"]);
    let lock = fs::File::open(machine.world.data.join("sync.lock")).unwrap();
    lock.lock().unwrap();
    let hook = machine.command(&["hook", "codex", "session-start", "--within=30000"]);
    assert!(answer(hook, &json!({"cwd": shop}).to_string()).contains("Migrate the invoices table"));
}

#[test]
fn it_never_fails_and_never_waits() {
    let machine = Machine::with(&[]);
    let start = ["hook", "claude-code", "session-start"];
    for args in [&start[..1], &["hook", "vim", "session-start"], &["hook", "codex", "later", "--new", "flag"]] {
        assert_eq!(answer(machine.command(args), "{}"), "");
    }
    for input in ["", "{\"cwd\":", "[1]", "{\"cwd\": 7}", "\0\u{1}", &"[".repeat(10_000)] {
        assert_eq!(answer(machine.command(&start), input), "");
    }
    let start = ["hook", "claude-code", "session-start", UNHURRIED];
    machine.world.write(machine.world.data.join("archive.db"), "damaged".repeat(1000));
    assert!(answer(machine.command(&start), "{\"cwd\": \"/\"}").contains("nothing is being archived"));
    // Reading this config would block for ever.
    stdout(machine.world.program("mkfifo").arg(machine.world.data.join("config.toml")));
    for hook in [start, ["hook", "claude-code", "turn-end", UNHURRIED]] {
        assert!(answer(machine.command(&hook), "{\"cwd\": \"/\"}").contains("not a regular file"));
    }
}
