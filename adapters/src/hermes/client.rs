//! Hermes as a client.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Home;
use crate::client::{
    Client, Entry, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, Start, StartHook, Step,
};

pub static CLIENT: Client = Client {
    program: Program {
        name: "hermes",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        // Given a prompt, it answers and exits.
        open: None,
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(StartHook { read, reply: |text| json!({"context": text}) }),
    instructions: &[".hermes.md", "HERMES.md", "AGENTS.md"],
};

const ID: &str = "hermes";
/// The output of `on_session_start` is ignored.
const HOOKS: [(&str, Moment); 2] = [("pre_llm_call", Moment::SessionStart), ("on_session_end", Moment::TurnEnd)];
const APPROVE: &str = "Hermes skips a new or changed hook until you approve it. Start `hermes`, and approve the \
    session-memory hooks when it asks.";

fn folder(home: &Home) -> PathBuf {
    match home.var("HERMES_HOME") {
        Some(folder) => folder.to_owned(),
        None if cfg!(windows) => home.folder("LOCALAPPDATA", "AppData/Local").join("hermes"),
        None => home.dir.join(".hermes"),
    }
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let config = folder(home).join("config.yaml");
    let mut entries = vec![Entry::server(config.clone(), "mcp_servers", launch.server())];
    for (event, moment) in HOOKS {
        entries.push(Entry::hook(&config, ID, event, moment, json!({"command": command(launch, moment)})));
    }
    let done = Some(is_approved(home, launch));
    Setup { entries, steps: vec![Step { text: APPROVE, concerns: Purpose::Hook(Moment::SessionStart), done }] }
}

/// Hermes splits the command itself, as a POSIX shell would.
fn command(launch: &Launch, moment: Moment) -> String {
    launch.hook(ID, moment, Shell::Posix)
}

/// An approval holds for one exact command, and so lapses when the program moves.
fn is_approved(home: &Home, launch: &Launch) -> bool {
    let text = |name| std::fs::read_to_string(folder(home).join(name)).unwrap_or_default();
    let allowlist: Value = serde_json::from_str(&text("shell-hooks-allowlist.json")).unwrap_or_default();
    let is_listed = |&(_, moment): &(&str, Moment)| {
        allowlist["approvals"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|approval| approval["command"] == command(launch, moment))
    };
    let accepts_all = |line: &str| {
        let value = line.strip_prefix("hooks_auto_accept:").and_then(|rest| rest.split_whitespace().next());
        value.is_some_and(|value| matches!(value.to_lowercase().trim_matches(['"', '\'']), "true" | "yes" | "on"))
    };
    HOOKS.iter().all(is_listed) || text("config.yaml").lines().any(accepts_all)
}

/// The hook runs before every turn, and what it adds to the first stays in the conversation.
fn read(input: &Value) -> Option<Start> {
    Start::of(&input["cwd"], &input["session_id"]).filter(|_| input["extra"]["is_first_turn"] != false)
}
