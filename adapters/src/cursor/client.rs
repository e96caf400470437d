//! Cursor's editor and CLI as clients. They share their config files.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Home;
use crate::client::{
    Client, ConfigEntry, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, Start, StartHook, Step,
};

pub static CLIENT: Client = Client {
    program: Program {
        name: "cursor-agent",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--", "{}"], help_shows: &["[prompt"] }),
    },
    folders,
    setup,
    start_hook: Some(StartHook { read, user_message: None, reply: |text| json!({"additional_context": text}) }),
    instructions: &["AGENTS.md"],
};

const ID: &str = "cursor";
const RULE: &str = "Cursor's editor can drop what a hook supplies. `session-memory init` gives a repository a rule \
    that makes up for it.";

fn folders(home: &Home) -> Vec<PathBuf> {
    home.application("Cursor").into_iter().map(|root| root.path).chain([home.dir.join(".cursor")]).collect()
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let hooks = home.root(".cursor/hooks.json").path;
    let server = ConfigEntry::server(home.root(".cursor/mcp.json").path, "mcpServers", launch.server());
    let mut entries = vec![server, ConfigEntry::first_version(&hooks)];
    // A headless run ends without a `stop`.
    let events = [("sessionStart", Moment::SessionStart), ("stop", Moment::TurnEnd), ("sessionEnd", Moment::TurnEnd)];
    for (event, moment) in events {
        let hook = json!({"command": launch.hook(ID, moment, Shell::PowerShell.on_windows())});
        entries.push(ConfigEntry::hook(&hooks, ID, event, moment, hook));
    }
    Setup { entries, steps: vec![Step { text: RULE, concerns: Purpose::Server, done: None }] }
}

fn read(input: &Value) -> Option<Start> {
    let root = input["workspace_roots"][0].as_str()?;
    // The path of a URI has a slash before its drive.
    let folder = root.strip_prefix('/').filter(|rest| rest.get(1..3) == Some(":/")).unwrap_or(root);
    Start::of(&folder.into(), &input["conversation_id"])
}
