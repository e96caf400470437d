//! Copilot CLI as a client.

use std::path::PathBuf;

use serde_json::json;

use crate::Home;
use crate::client::{Client, ConfigEntry, Invocation, Launch, Moment, Program, Setup, Shell, Start, StartHook};

pub static CLIENT: Client = Client {
    program: Program {
        name: "copilot",
        resume: Invocation { template: &["--resume={}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--interactive={}"], help_shows: &["--interactive"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(StartHook {
        user_message: None,
        read: |input| Start::of(&input["cwd"], &input["sessionId"]),
        reply: |text| json!({"additionalContext": text}),
    }),
    instructions: &["AGENTS.md"],
};

const ID: &str = "copilot";

fn folder(home: &Home) -> PathBuf {
    home.folder("COPILOT_HOME", ".copilot")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let mut server = launch.server();
    server["type"] = "local".into();
    let hooks = folder(home).join("hooks").join("session-memory.json");
    let mut entries = vec![
        ConfigEntry::server(folder(home).join("mcp-config.json"), "mcpServers", server),
        ConfigEntry::first_version(&hooks),
    ];
    let (key, shell) = if cfg!(windows) { ("powershell", Shell::PowerShell) } else { ("bash", Shell::Posix) };
    // A turn's last events can reach the log after this hook, and after `sessionEnd` too. The next sync has them.
    for (event, moment) in [("sessionStart", Moment::SessionStart), ("agentStop", Moment::TurnEnd)] {
        let hook = json!({"type": "command", key: launch.hook(ID, moment, shell)});
        entries.push(ConfigEntry::hook(&hooks, ID, event, moment, hook));
    }
    Setup { entries, steps: Vec::new() }
}
