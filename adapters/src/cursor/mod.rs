//! Cursor: the editor's database, one database for each chat of the CLI, and the transcripts that both export.
//! A chat has the same id in all of them. Transcripts lack tool output, so they count only where nothing else is left.

mod cli;
mod client;
pub mod editor;
mod plain_text;
mod prompts;
mod slug;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use std::path::Path;

use schema::Role;

use crate::source::name_at;
use crate::{Adapter, Client, Document, FolderMatch, Home, Log, Parsed, Root, Source, SourceKind, Store};

const EDITOR_DATABASE: &str = "state.vscdb";
const CLI_DATABASE: &str = "store.db";
const TRANSCRIPTS: &str = "agent-transcripts";

pub struct Cursor;

impl Adapter for Cursor {
    fn id(&self) -> &'static str {
        "cursor"
    }

    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("CURSOR_AGENT")
    }

    fn encodes_folder(&self, encoded: &str, folder: &str) -> FolderMatch {
        if encoded == cli::folder::hash(folder) { FolderMatch::Same } else { slug::compare(encoded, folder) }
    }

    fn variables(&self) -> &'static [&'static str] {
        &["CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR"]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn reopens(&self, log: &Log) -> bool {
        log.name == CLI_DATABASE
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        let mut roots = home.application("Cursor/User/globalStorage");
        roots.extend(home.application("Cursor/User/workspaceStorage"));
        for folder in ["chats", "acp-sessions"] {
            roots.extend(home.movable("CURSOR_CONFIG_DIR", ".cursor", folder));
            roots.extend(home.movable("XDG_CONFIG_HOME", ".config", &format!("cursor/{folder}")));
        }
        roots.extend(home.movable("CURSOR_DATA_DIR", ".cursor", "projects"));
        roots
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let databases = |name, depth| {
            Source::under(&root.path, depth, |path| path.ends_with(name)).into_iter().map(Source::with_wal)
        };
        match name_at(&root.path, 0) {
            "globalStorage" => databases(EDITOR_DATABASE, 1).collect(),
            "workspaceStorage" => databases(EDITOR_DATABASE, 2).collect(),
            "projects" => Source::in_each_child(&root.path, |project| {
                Source::under(&project.join(TRANSCRIPTS), 3, |path| transcript_at(path).is_some())
            }),
            _ => databases(CLI_DATABASE, 3).map(cli::with_details).collect(),
        }
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        if matches!(name_at(path, 0), EDITOR_DATABASE | CLI_DATABASE) {
            return Ok(Some(SourceKind::Store));
        }
        let hint = slug::of_transcript(path).and_then(slug::folder_on_disk);
        Ok(transcript_at(path).map(|log| SourceKind::File(Log { hint, ..log })))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        match (name_at(path, 1), name_at(path, 0)) {
            (_, CLI_DATABASE) => cli::read(path, store),
            ("globalStorage", _) => editor::read_chats(path, store),
            _ => editor::read_tabs(path, store),
        }
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        match document.log.role {
            Role::Export => transcript::parse(document, out),
            Role::PlainText => plain_text::parse(document, out),
            _ if document.log.name == CLI_DATABASE => cli::parse(document, out),
            _ => editor::parse(document, out),
        }
    }
}

fn transcript_at(path: &Path) -> Option<Log> {
    let name = name_at(path, 0);
    match name.rsplit_once('.')? {
        (id, "jsonl") => Some(Log::new(id, name, Role::Export)),
        (id, "txt") => Some(Log::new(id, name, Role::PlainText)),
        _ => None,
    }
}
