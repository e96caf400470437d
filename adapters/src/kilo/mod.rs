//! Kilo Code. It is now a fork of OpenCode and was once a fork of Roo Code, so it reuses their parsers.

#[cfg(test)]
mod tests;

use std::path::Path;

use crate::opencode::{Layout, OpenCode, client};
use crate::roo::tasks;
use crate::vscode_family::extension_roots;
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind, Store, plugin};

const ID: &str = "kilo";
const EXTENSION: &str = "kilocode.kilo-code";
const LAYOUT: Layout = Layout { name: ID, database_variable: "KILO_DB" };

static CLIENT: Client = Client {
    program: client::program(ID),
    folders: |home| client::folders(ID, home),
    setup: |home, launch| client::setup(ID, home, launch),
    start_hook: Some(plugin::START_HOOK),
    instructions: &["AGENTS.md"],
};

pub struct Kilo;

impl Adapter for Kilo {
    fn id(&self) -> &'static str {
        ID
    }

    fn name(&self) -> &'static str {
        "Kilo Code"
    }

    fn variables(&self) -> &'static [&'static str] {
        &[LAYOUT.database_variable]
    }

    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn reopens(&self, log: &Log) -> bool {
        !tasks::owns(log)
    }

    fn deletes_rewound(&self) -> bool {
        true
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("KILO_PID")
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        [LAYOUT.roots(home), extension_roots(home, EXTENSION, tasks::FOLDER)].concat()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        if tasks::is_root(root) { tasks::discover(root) } else { LAYOUT.discover(root) }
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(Some(tasks::identify(path).map_or(SourceKind::Store, SourceKind::File)))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        OpenCode.read_store(path, store)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        if tasks::owns(document.log) { tasks::parse(document, out) } else { OpenCode.parse(document, out) }
    }
}
