//! OpenCode and its forks as clients. They have no hooks, so a plugin runs ours.

use std::path::PathBuf;

use serde_json::json;

use crate::client::{Client, ConfigEntry, Headless, Invocation, Launch, Program, Setup};
use crate::{Home, plugin};

pub static CLIENT: Client = Client {
    program: program(ID),
    folders: |home| folders(ID, home),
    setup: |home, launch| setup(ID, home, launch),
    start_hook: Some(plugin::START_HOOK),
    instructions: &["AGENTS.md"],
};

const ID: &str = "opencode";

/// Here and below, `tool` is the tool's id, after which its command, folders and config file are named.
pub const fn program(tool: &'static str) -> Program {
    Program {
        name: tool,
        resume: Invocation { template: &["--session", "{}"], help_shows: &["--session"] },
        open: Some(Invocation { template: &["--prompt={}"], help_shows: &["--prompt"] }),
    }
}

pub fn folders(tool: &str, home: &Home) -> Vec<PathBuf> {
    vec![config_folder(tool, home), home.folder("XDG_DATA_HOME", ".local/share").join(tool)]
}

pub fn setup(tool: &str, home: &Home, launch: &Launch) -> Setup {
    let folder = config_folder(tool, home);
    // The tool merges its `.json` and `.jsonc` files, so either will do.
    let [plain, commented] = ["json", "jsonc"].map(|extension| folder.join(format!("{tool}.{extension}")));
    let config = if commented.exists() && !plain.exists() { commented } else { plain };
    let server = json!({"type": "local", "command": [launch.program, "mcp"], "environment": launch.variables});
    let plugin = plugin::entry(&folder.join("plugins"), include_str!("plugin.js"), tool, launch);
    Setup { entries: vec![ConfigEntry::server(config, "mcp", server), plugin], steps: Vec::new() }
}

fn config_folder(tool: &str, home: &Home) -> PathBuf {
    home.folder("XDG_CONFIG_HOME", ".config").join(tool)
}

/// An agent's own permissions outrank the user's. Plugins stay on, as some supply the login. Given a title, it does not
/// send the prompt a second time to make one.
pub fn headless() -> Headless {
    const CONFIG: &str =
        r#"{"share": "disabled", "agent": {"curator": {"mode": "primary", "permission": {"*": "deny"}}}}"#;
    Headless {
        variables: vec![("OPENCODE_CONFIG_CONTENT", CONFIG)],
        ..Headless::of("run --agent curator --title Curation")
    }
}
