//! Gemini CLI as a client.

use std::path::PathBuf;

use crate::Home;
use crate::client::{
    Client, ConfigEntry, Headless, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, StartHook, Step,
};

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
const TRUST: &str = "Gemini CLI runs hooks and MCP servers only in folders that you trust. Trust each project when it \
    asks, or later with /permissions.";

fn folder(home: &Home) -> PathBuf {
    home.folder("GEMINI_CLI_HOME", "").join(".gemini")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let settings = folder(home).join("settings.json");
    let mut entries = vec![ConfigEntry::server(settings.clone(), "mcpServers", launch.server())];
    for (event, moment) in [("SessionStart", Moment::SessionStart), ("AfterAgent", Moment::TurnEnd)] {
        let command = launch.hook(ID, moment, Shell::PowerShell.on_windows());
        entries.push(ConfigEntry::grouped_hook(&settings, ID, event, moment, command));
    }
    Setup { entries, steps: vec![Step { text: TRUST, concerns: Purpose::Server, done: None }] }
}

/// Gemini CLI exits in a folder that it does not trust. A tool that a policy denies outright is not offered to the
/// model.
pub fn headless() -> Headless {
    // One harmless tool stays, as it would otherwise send the API an empty list of functions.
    const POLICY: &str = r#"rule = [
        {toolName = "*", decision = "deny", priority = 998},
        {toolName = "list_directory", decision = "allow", priority = 999},
    ]"#;
    let line = "--skip-trust --extensions none --allowed-mcp-server-names none --policy deny.toml --prompt Answer.";
    Headless { files: vec![("deny.toml", POLICY)], ..Headless::of(line) }
}
