//! Qwen Code as a client.

use std::path::PathBuf;

use serde_json::json;

use super::{FOLDER_VARIABLE, ID};
use crate::Home;
use crate::client::{Client, ConfigEntry, Invocation, Launch, Moment, Program, Setup, Shell, StartHook};

pub static CLIENT: Client = Client {
    program: Program {
        name: "qwen",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--prompt-interactive={}"], help_shows: &["--prompt-interactive"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(StartHook::COMMON),
    instructions: &["QWEN.md", "AGENTS.md"],
};

fn folder(home: &Home) -> PathBuf {
    home.folder(FOLDER_VARIABLE, ".qwen")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let settings = folder(home).join("settings.json");
    let mut entries = vec![ConfigEntry::server(settings.clone(), "mcpServers", launch.server())];
    for (event, moment) in [("SessionStart", Moment::SessionStart), ("Stop", Moment::TurnEnd)] {
        let command = launch.hook(ID, moment, Shell::PowerShell.on_windows());
        let mut hook = json!({"type": "command", "command": command});
        // On Windows the default shell depends on the terminal that Qwen Code was started from.
        if cfg!(windows) {
            hook["shell"] = "powershell".into();
        }
        entries.push(ConfigEntry::in_group(&settings, ID, event, moment, hook));
    }
    Setup { entries, steps: Vec::new() }
}
