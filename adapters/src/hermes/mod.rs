//! Hermes Agent: one SQLite database for each profile.

mod client;
mod copies;
mod database;
mod messages;
#[cfg(test)]
mod tests;
mod tools;

use std::path::Path;

use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, Parsed, Reading, Root, Source, Store};

const DATABASE: &str = "state.db";

pub struct Hermes;

impl Adapter for Hermes {
    fn id(&self) -> &'static str {
        "hermes"
    }

    fn name(&self) -> &'static str {
        "Hermes"
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        [home.movable("HERMES_HOME", ".hermes", ""), home.movable("LOCALAPPDATA", "AppData/Local", "hermes")].concat()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let profiles = Source::under(&root.path.join("profiles"), 2, |path| name_at(path, 0) == DATABASE);
        Source::file(root.path.join(DATABASE)).into_iter().chain(profiles).map(Source::with_wal).collect()
    }

    fn identify(&self, _path: &Path) -> anyhow::Result<Option<Reading>> {
        Ok(Some(Reading::Store))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        database::read(path, store)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        messages::parse(document.bytes, out);
    }
}
