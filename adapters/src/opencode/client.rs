//! OpenCode as a client. It has no hooks, so a plugin runs ours.

use std::path::PathBuf;

use serde_json::json;

use crate::Home;
use crate::client::{Client, Content, Entry, Invocation, Launch, Moment, Program, Purpose, Setup, StartHook};

pub static CLIENT: Client = Client {
    program: Program {
        name: "opencode",
        resume: Invocation { template: &["--session", "{}"], help_shows: &["--session"] },
        open: Some(Invocation { template: &["--prompt={}"], help_shows: &["--prompt"] }),
    },
    folders: |home| vec![folder(home), home.folder("XDG_DATA_HOME", ".local/share").join("opencode")],
    setup,
    start_hook: Some(StartHook::COMMON),
    instructions: &["AGENTS.md"],
};

const ID: &str = "opencode";
const PLUGIN: &str = include_str!("plugin.js");
/// The value in `PLUGIN` that is replaced by the real commands.
const PLACEHOLDER: &str = r#"{ start: [""], end: [""] }"#;

fn folder(home: &Home) -> PathBuf {
    home.folder("XDG_CONFIG_HOME", ".config").join("opencode")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    // OpenCode merges the two.
    let (plain, commented) = (folder(home).join("opencode.json"), folder(home).join("opencode.jsonc"));
    let config = if commented.exists() && !plain.exists() { commented } else { plain };
    let server = json!({"type": "local", "command": [launch.program, "mcp"], "environment": launch.variables});
    let commands =
        json!({"start": launch.hook_words(ID, Moment::SessionStart), "end": launch.hook_words(ID, Moment::TurnEnd)});
    let plugin = Entry {
        file: folder(home).join("plugins").join("session-memory.js"),
        purpose: Purpose::Hook(Moment::SessionStart),
        content: Content::File(PLUGIN.replace(PLACEHOLDER, &commands.to_string())),
    };
    Setup { entries: vec![Entry::server(config, "mcp", server), plugin], steps: Vec::new() }
}
