//! Gemini CLI as a client.

use std::path::PathBuf;

use crate::Home;
use crate::client::{Client, Entry, Invocation, Launch, Moment, Program, Setup, Shell, StartHook};

pub static CLIENT: Client = Client {
    program: Program {
        name: "gemini",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--prompt-interactive={}"], help_shows: &["--prompt-interactive"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(StartHook::COMMON),
    instructions: &["GEMINI.md"],
};

const ID: &str = "gemini";

fn folder(home: &Home) -> PathBuf {
    home.folder("GEMINI_CLI_HOME", "").join(".gemini")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let settings = folder(home).join("settings.json");
    let mut entries = vec![Entry::server(settings.clone(), "mcpServers", launch.server())];
    for (event, moment) in [("SessionStart", Moment::SessionStart), ("AfterAgent", Moment::TurnEnd)] {
        let command = launch.hook(ID, moment, Shell::PowerShell.on_windows());
        entries.push(Entry::grouped_hook(&settings, ID, event, moment, command));
    }
    Setup { entries, steps: Vec::new() }
}
