//! Cline's CLI and extension as clients. A plugin runs our hooks, as that can add to the system prompt.

use std::path::PathBuf;

use super::{DATA_VARIABLE, FOLDER_VARIABLE, ID};
use crate::client::{Client, ConfigEntry, Invocation, Launch, Program, Setup};
use crate::{Home, plugin};

pub static CLIENT: Client = Client {
    program: Program {
        name: "cline",
        resume: Invocation { template: &["--id", "{}"], help_shows: &["--id"] },
        // Without `--tui`, a prompt is run unattended, with every tool approved.
        open: Some(Invocation { template: &["--tui", "--", "{}"], help_shows: &["--tui", "[prompt]"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(plugin::START_HOOK),
    instructions: &["AGENTS.md"],
};

fn folder(home: &Home) -> PathBuf {
    home.folder(FOLDER_VARIABLE, ".cline")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let data = home.var(DATA_VARIABLE).map_or_else(|| folder(home).join("data"), PathBuf::from);
    let entries = vec![
        ConfigEntry::server(data.join("settings").join("cline_mcp_settings.json"), "mcpServers", launch.server()),
        plugin::entry(&folder(home).join("plugins"), include_str!("plugin.js"), ID, launch),
    ];
    Setup { entries, steps: Vec::new() }
}
