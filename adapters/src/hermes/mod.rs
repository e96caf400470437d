//! Hermes Agent: one SQLite database for each profile.

mod client;
mod copies;
mod database;
mod files;
mod gateway;
mod messages;
mod profiles;
mod prompts;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::Path;

use schema::Role;

use crate::client::Gateway;
use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, Parsed, Root, Source, SourceKind, Store};

const DATABASE: &str = "state.db";

pub struct Hermes;

impl Adapter for Hermes {
    fn id(&self) -> &'static str {
        "hermes"
    }

    fn name(&self) -> &'static str {
        "Hermes"
    }

    fn gateway(&self, home: &Home, value: &str) -> Option<Gateway> {
        gateway::of(home, value)
    }

    fn variables(&self) -> &'static [&'static str] {
        &["HERMES_HOME"]
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("HERMES_SESSION_ID")
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        [home.movable("HERMES_HOME", ".hermes", ""), home.movable("LOCALAPPDATA", "AppData/Local", "hermes")].concat()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let in_home = |folder: &Path| {
            let mut sources = Source::under(&folder.join(files::FOLDER), 1, |path| files::log_at(path).is_some());
            sources.extend(Source::file(folder.join(DATABASE)).map(Source::with_wal));
            sources
        };
        [in_home(&root.path), Source::in_each_child(&root.path.join("profiles"), in_home)].concat()
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(if name_at(path, 0) == DATABASE {
            Some(SourceKind::Store)
        } else {
            files::log_at(path).map(SourceKind::File)
        })
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        database::read(path, store)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        match document.log.role {
            Role::Snapshot => messages::parse(document.bytes, out),
            _ => files::parse_file(document, out),
        }
    }
}
