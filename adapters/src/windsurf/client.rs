//! Devin (its CLI, and the desktop's local agent) and Cascade as clients. Each has its own files.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::CHANNELS;
use crate::Home;
use crate::client::{
    Client, ConfigEntry, Content, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, Start, StartHook,
};

pub static CLIENT: Client = Client {
    program: Program {
        name: "devin",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--", "{}"], help_shows: &["PROMPT"] }),
    },
    folders: |home| devin_folders(home).into_iter().chain(cascade_folders(home)).collect(),
    setup,
    start_hook: Some(StartHook { read, user_message: None, ..StartHook::COMMON }),
    instructions: &["AGENTS.md"],
};

const ID: &str = "windsurf";

fn devin_config(home: &Home) -> PathBuf {
    let above = if cfg!(windows) { home.native_application() } else { home.folder("XDG_CONFIG_HOME", ".config") };
    above.join("devin")
}

fn devin_folders(home: &Home) -> [PathBuf; 3] {
    let data = home.folder("XDG_DATA_HOME", ".local/share").join("devin");
    [devin_config(home), data, home.native_application().join("Devin")]
}

fn cascade_folders(home: &Home) -> [PathBuf; 3] {
    CHANNELS.map(|channel| home.dir.join(".codeium").join(channel))
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let channels = cascade_folders(home).into_iter().filter(|folder| folder.is_dir());
    let mut entries: Vec<_> = channels.flat_map(|folder| cascade(&folder, launch)).collect();
    if entries.is_empty() || devin_folders(home).iter().any(|folder| folder.is_dir()) {
        entries.extend(devin(&devin_config(home), launch));
    }
    Setup { entries, steps: Vec::new() }
}

fn devin(folder: &Path, launch: &Launch) -> [ConfigEntry; 3] {
    let hook = |event, moment| {
        let command = launch.hook(ID, moment, Shell::PowerShell.on_windows());
        ConfigEntry::grouped_hook(&folder.join("config.json"), ID, event, moment, command)
    };
    let server = ConfigEntry::server(folder.join("mcp_config.json"), "mcpServers", launch.server());
    [server, hook("SessionStart", Moment::SessionStart), hook("Stop", Moment::TurnEnd)]
}

/// Cascade has no hook for a session's start, and writes a transcript only while this hook is registered.
fn cascade(folder: &Path, launch: &Launch) -> [ConfigEntry; 3] {
    let hook = json!({"command": launch.hook(ID, Moment::TurnEnd, Shell::PowerShell.on_windows())});
    [
        ConfigEntry::server(folder.join("mcp_config.json"), "mcpServers", launch.server()),
        ConfigEntry::hook(
            &folder.join("hooks.json"),
            ID,
            "post_cascade_response_with_transcript",
            Moment::TurnEnd,
            hook,
        ),
        ConfigEntry {
            file: folder.join("memories").join("global_rules.md"),
            purpose: Purpose::Rule,
            content: Content::Rule,
        },
    ]
}

/// Devin names the folder in a variable, and not in the input.
fn read(input: &Value) -> Option<Start> {
    let folder =
        std::env::var_os("DEVIN_PROJECT_DIR").map_or_else(|| std::env::current_dir().ok(), |it| Some(it.into()));
    Some(Start { folder: folder?, native_id: input["session_id"].as_str().map(str::to_owned), ..Start::default() })
}
