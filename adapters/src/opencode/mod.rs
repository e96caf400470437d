//! OpenCode: JSON files at first, then two generations of SQLite tables. An upgrade copies sessions with their ids,
//! so each store gives one log of a session, and the newer store's messages replace the older one's.

pub mod client;
mod database;
mod files;
mod layout;
mod messages;
mod records;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::Path;

pub use layout::Layout;

use crate::{Adapter, Client, Document, Home, Parsed, Root, Source, SourceKind, Store};

const LAYOUT: Layout = Layout { name: "opencode", database_variable: "OPENCODE_DB" };

pub struct OpenCode;

impl Adapter for OpenCode {
    fn id(&self) -> &'static str {
        "opencode"
    }

    fn name(&self) -> &'static str {
        "OpenCode"
    }

    fn headless(&self, _: &Home) -> Option<crate::client::Headless> {
        Some(client::headless())
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("OPENCODE")
    }

    fn variables(&self) -> &'static [&'static str] {
        &[LAYOUT.database_variable]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn deletes_rewound(&self) -> bool {
        true
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        LAYOUT.roots(home)
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        LAYOUT.discover(root)
    }

    fn identify(&self, _path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(Some(SourceKind::Store))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        if files::is_json(path) { files::read(path, store) } else { database::read(path, store) }
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        messages::parse(document.bytes, out);
    }
}
