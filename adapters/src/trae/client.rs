//! Trae's editors as clients. Reports of their hooks disagree, so a rule in the repository stands in for them.

use std::path::PathBuf;

use serde_json::json;

use super::EDITORS;
use crate::Home;
use crate::client::{Client, ConfigEntry, Invocation, Launch, Program, Purpose, Setup, Step};

pub static CLIENT: Client = Client {
    program: Program {
        name: "traecli",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--", "{}"], help_shows: &["[PROMPT]"] }),
    },
    folders: |home| editors(home).chain([home.dir.join(".trae")]).collect(),
    setup,
    start_hook: None,
    instructions: &[".trae/rules/session-memory.md"],
};

const RULE: &str = "Trae keeps rules per project. Run `session-memory init` in each repository, so that its agent \
    asks for the context.";

fn editors(home: &Home) -> impl Iterator<Item = PathBuf> {
    EDITORS.iter().map(|editor| home.native_application().join(editor))
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let mut server = launch.server();
    // Trae refuses a command with a space in it, though not such an argument.
    if launch.program.contains(' ') {
        (server["command"], server["args"]) = if cfg!(windows) {
            (json!("cmd"), json!(["/d", "/c", launch.program, "mcp"]))
        } else {
            (json!("/bin/sh"), json!(["-c", "exec \"$0\" mcp", launch.program]))
        };
    }
    let mut folders: Vec<_> = editors(home).filter(|folder| folder.is_dir()).collect();
    if folders.is_empty() {
        folders.extend(editors(home).next());
    }
    let entry =
        |folder: PathBuf| ConfigEntry::server(folder.join("User").join("mcp.json"), "mcpServers", server.clone());
    let steps = vec![Step { text: RULE, concerns: Purpose::Server, done: None }];
    Setup { entries: folders.into_iter().map(entry).collect(), steps }
}
