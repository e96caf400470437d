//! Claude Code as a client.

use std::path::PathBuf;

use crate::Home;
use crate::client::{Client, Entry, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, StartHook, Step};

pub static CLIENT: Client = Client {
    program: Program {
        name: "claude",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--", "{}"], help_shows: &["[prompt]"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(StartHook::COMMON),
    instructions: &[".claude/CLAUDE.md", "CLAUDE.md"],
};

const ID: &str = "claude-code";
const ALLOW: &str = "Claude Code asks before it first calls each of the tools. To allow them all, also with `-p`, \
    add `mcp__session-memory` under /permissions.";

fn folder(home: &Home) -> PathBuf {
    home.folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let mut server = launch.server();
    server["type"] = "stdio".into();
    let mut entries =
        vec![Entry::server(home.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"), "mcpServers", server)];
    let settings = folder(home).join("settings.json");
    // A turn's last reply can reach the log after `Stop` has run.
    let events = [("SessionStart", Moment::SessionStart), ("Stop", Moment::TurnEnd), ("SessionEnd", Moment::TurnEnd)];
    for (event, moment) in events {
        // On Windows, hooks run in Git Bash.
        entries.push(Entry::grouped_hook(&settings, ID, event, moment, launch.hook(ID, moment, Shell::Posix)));
    }
    Setup { entries, steps: vec![Step { text: ALLOW, concerns: Purpose::Server, done: None }] }
}
