//! Qwen Code: a file of appended JSON lines for each chat and for each subagent.

mod client;
mod records;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::Path;

use schema::Role;

use crate::source::name_at;
use crate::{Adapter, Client, Document, Home, LineParser, Log, Parsed, Root, Source, SourceKind};

const ID: &str = "qwen";
const FOLDER_VARIABLE: &str = "QWEN_HOME";
const LOGS_VARIABLE: &str = "QWEN_RUNTIME_DIR";
const CHATS: &str = "chats";
const SUBAGENTS: &str = "subagents";

pub struct Qwen;

impl Adapter for Qwen {
    fn id(&self) -> &'static str {
        ID
    }

    fn name(&self) -> &'static str {
        "Qwen Code"
    }

    fn variables(&self) -> &'static [&'static str] {
        &[FOLDER_VARIABLE, LOGS_VARIABLE]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("QWEN_CODE")
    }

    fn move_marker(&self) -> Option<&'static str> {
        Some(r#""rawCommand":"/cd "#)
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        home.overridden(LOGS_VARIABLE, "projects", home.movable(FOLDER_VARIABLE, ".qwen", "projects"))
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let logs = |folder: &Path| Source::under(folder, 2, |path| log_at(path).is_some());
        Source::in_each_child(&root.path, |project| {
            [logs(&project.join(CHATS)), logs(&project.join(SUBAGENTS))].concat()
        })
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(log_at(path).map(SourceKind::File))
    }

    fn parser(&self, _log: &Log, state: Option<serde_json::Value>) -> Option<Box<dyn LineParser>> {
        let parser: records::Parser = state.and_then(|state| serde_json::from_value(state).ok()).unwrap_or_default();
        Some(Box::new(parser))
    }

    /// Never called, as every log is a transcript or an attachment.
    fn parse(&self, _document: &Document, _out: &mut Parsed) {}
}

fn log_at(path: &Path) -> Option<Log> {
    let name = name_at(path, 0);
    let (stem, extension) = name.split_once('.')?;
    let (session, role) = match (name_at(path, 2), name_at(path, 1), extension) {
        (_, CHATS, "jsonl") | (CHATS, "archive", "jsonl") => (stem.to_owned(), Role::Transcript),
        (SUBAGENTS, parent, "jsonl") => (format!("{parent}/{stem}"), Role::Transcript),
        (SUBAGENTS, parent, "meta.json") => (format!("{parent}/{stem}"), Role::Attachment),
        _ => return None,
    };
    Some(Log::new(session, name, role))
}
