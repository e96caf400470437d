//! Pi as a client. It has no hooks, so an extension runs ours.

use std::path::PathBuf;

use super::{FOLDER_VARIABLE, ID};
use crate::client::{Client, ConfigEntry, Invocation, Launch, Program, Setup};
use crate::{Home, plugin};

pub static CLIENT: Client = Client {
    program: Program {
        name: "pi",
        resume: Invocation { template: &["--session", "{}"], help_shows: &["--session"] },
        open: Some(Invocation { template: &["--", "{}"], help_shows: &["[--]", "[messages...]"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(plugin::START_HOOK),
    instructions: &["AGENTS.md"],
};

fn folder(home: &Home) -> PathBuf {
    home.folder(FOLDER_VARIABLE, ".pi/agent")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let mut server = launch.server();
    // By default the model reaches a server's tools only from a script.
    server["exposure"] = "direct".into();
    let entries = vec![
        ConfigEntry::server(folder(home).join("mcp.json"), "mcpServers", server),
        plugin::entry(&folder(home).join("extensions"), include_str!("plugin.js"), ID, launch),
    ];
    Setup { entries, steps: Vec::new() }
}
