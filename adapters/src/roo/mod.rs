//! Roo Code, an extension for VS Code and its forks.

mod history;
pub mod tasks;
#[cfg(test)]
mod tests;
mod tools;
mod usage;
mod xml;

use std::path::Path;

use crate::client::{ConfigEntry, Launch, Program, Setup};
use crate::vscode_family::{extension_folders, extension_roots, in_use};
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind};

const EXTENSION: &str = "rooveterinaryinc.roo-cline";
const ADVICE: &str = "Run `session-memory init` in each repository, so that Roo Code asks for the context.";

static CLIENT: Client = Client {
    program: Program::editor("roo"),
    folders: |home| extension_folders(home, EXTENSION),
    setup,
    start_hook: None,
    instructions: &["AGENTS.md"],
};

pub struct Roo;

impl Adapter for Roo {
    fn id(&self) -> &'static str {
        "roo"
    }

    fn name(&self) -> &'static str {
        "Roo Code"
    }

    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn reopens(&self, _log: &Log) -> bool {
        false
    }

    fn deletes_rewound(&self) -> bool {
        true
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        extension_roots(home, EXTENSION, tasks::FOLDER)
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        tasks::discover(root)
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(tasks::identify(path).map(SourceKind::File))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        tasks::parse(document, out);
    }
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let files = in_use(extension_folders(home, EXTENSION))
        .into_iter()
        .map(|folder| folder.join("settings").join("mcp_settings.json"));
    Setup::without_hooks(files.map(|file| ConfigEntry::server(file, "mcpServers", launch.server())), ADVICE)
}
