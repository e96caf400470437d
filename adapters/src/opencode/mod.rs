//! OpenCode: JSON files at first, then two generations of SQLite tables. An upgrade copies sessions with their ids,
//! so each store gives one log of a session, and the newer store's messages replace the older one's.

mod client;
mod database;
mod files;
mod messages;
mod records;
#[cfg(test)]
mod tests;
mod tools;

use std::path::Path;

use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, Parsed, Reading, Root, Source, Store};

pub struct OpenCode;

impl Adapter for OpenCode {
    fn id(&self) -> &'static str {
        "opencode"
    }

    fn name(&self) -> &'static str {
        "OpenCode"
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    /// The folder is the same on every platform. A database that `OPENCODE_DB` names is a root of its own.
    fn roots(&self, home: &Home) -> Vec<Root> {
        let mut roots = home.movable("XDG_DATA_HOME", ".local/share", "opencode");
        if let Some(name) = home.var("OPENCODE_DB").filter(|name| *name != Path::new(":memory:")) {
            let path = roots[0].path.join(name);
            if !(is_database(&path) && roots.iter().any(|root| path.parent() == Some(&root.path))) {
                roots.push(Root { path, usual: format!("{}/opencode.db", roots[0].usual) });
            }
        }
        roots
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        if let Some(database) = Source::file(root.path.clone()) {
            return vec![database.with_wal()];
        }
        let databases = Source::under(&root.path, 1, is_database).into_iter().map(Source::with_wal);
        databases.chain(files::discover(&root.path.join("storage"))).collect()
    }

    fn identify(&self, _path: &Path) -> anyhow::Result<Option<Reading>> {
        Ok(Some(Reading::Store))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        if files::is_json(path) { files::read(path, store) } else { database::read(path, store) }
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        messages::parse(document.bytes, out);
    }
}

/// `opencode.db`, or a channel's `opencode-<channel>.db`.
fn is_database(path: &Path) -> bool {
    let channel = name_at(path, 0).strip_prefix("opencode").and_then(|rest| rest.strip_suffix(".db"));
    channel.is_some_and(|channel| channel.is_empty() || channel.starts_with('-'))
}
