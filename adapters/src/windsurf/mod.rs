//! Windsurf, now Devin Desktop. Its current agent shares a database with the Devin CLI. Its former agent, Cascade,
//! encrypts its history, and writes a readable transcript only while a hook asks for one.

mod cascade;
mod client;
mod database;
mod devin;
mod forest;
#[cfg(test)]
mod tests;

use std::path::Path;

use schema::Role;

use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind, Store};

const DATABASE: &str = "sessions.db";
const CHANNELS: [&str; 3] = ["windsurf", "windsurf-next", "windsurf-insiders"];

const ENCRYPTED: &str = "Cascade encrypts its own history, so it cannot be read. Run `session-memory install` to \
    register the transcript hook, then send one more message in an old chat to export it; or choose \"Continue in \
    Devin Local\" in that chat.";

pub struct Windsurf;

impl Adapter for Windsurf {
    fn id(&self) -> &'static str {
        "windsurf"
    }

    fn name(&self) -> &'static str {
        "Windsurf"
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn reopens(&self, log: &Log) -> bool {
        log.name == DATABASE
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        // macOS has the same folders as Linux.
        let mut roots = home.movable("XDG_DATA_HOME", ".local/share", "devin/cli");
        roots.extend(home.movable("APPDATA", "AppData/Roaming", "devin/cli"));
        roots.extend(home.movable("XDG_DATA_HOME", ".local/share", "cognition/cli"));
        roots.push(home.root(".windsurf/transcripts"));
        roots.extend(CHANNELS.map(|channel| home.root(&format!(".codeium/{channel}/cascade"))));
        roots
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let files = |extension| Source::under(&root.path, 1, |path| path.extension().is_some_and(|it| it == extension));
        match name_at(&root.path, 0) {
            "transcripts" => files("jsonl"),
            "cascade" => files("pb"),
            _ if is_link_to_new_folder(&root.path) => Vec::new(),
            _ => {
                let databases = [DATABASE, "cli_sessions.db"].map(|name| Source::file(root.path.join(name)));
                databases.into_iter().flatten().map(Source::with_wal).collect()
            }
        }
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        let name = name_at(path, 0);
        Ok(match name.rsplit_once('.') {
            Some((id, "jsonl")) => Some(SourceKind::File(Log::new(id, name, Role::Snapshot))),
            Some((_, "pb")) => Some(SourceKind::Unreadable(ENCRYPTED)),
            Some((_, "db")) => Some(SourceKind::Store),
            _ => None,
        })
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        database::read(path, store)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        if document.log.name == DATABASE { devin::parse(document, out) } else { cascade::parse(document, out) }
    }
}

/// An upgrade moves `cognition/cli` to `devin/cli`, and leaves a link.
fn is_link_to_new_folder(folder: &Path) -> bool {
    let new = folder.parent().unwrap_or(folder).with_file_name("devin").join("cli");
    name_at(folder, 1) == "cognition" && folder.canonicalize().ok() == new.canonicalize().ok()
}
