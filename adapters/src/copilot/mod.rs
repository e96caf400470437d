//! GitHub Copilot CLI: a folder for each session, with its events, todos, plan and other artifacts.

mod bookkeeping;
mod client;
mod events;
mod supplements;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::Path;

use schema::Role;

use crate::source::name_at;
use crate::{Adapter, CallerMark, Client, Document, Home, LineParser, Log, Parsed, Root, Source, SourceKind, Store};

const SESSIONS: &str = "session-state";
const EARLY_SESSIONS: &str = "history-session-state";
const WORKSPACE: &str = "workspace.yaml";
const TODOS: &str = "session.db";
/// How far below `SESSIONS` an artifact is looked for.
const DEPTH: usize = 6;
const EARLY_FORMAT: &str = "This session is in Copilot CLI's first format, which cannot be read.";

pub struct Copilot;

impl Adapter for Copilot {
    fn id(&self) -> &'static str {
        "copilot"
    }

    fn name(&self) -> &'static str {
        "Copilot CLI"
    }

    fn caller_mark(&self) -> Option<CallerMark> {
        Some(CallerMark::SessionInVariable("COPILOT_AGENT_SESSION_ID"))
    }

    fn move_marker(&self) -> Option<&'static str> {
        Some(r#""cwd""#)
    }

    fn variables(&self) -> &'static [&'static str] {
        &["COPILOT_HOME"]
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("COPILOT_CLI")
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        home.movable("COPILOT_HOME", ".copilot", "")
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let logs = Source::under(&root.path.join(SESSIONS), DEPTH, |path| log_at(path).is_some());
        let logs =
            logs.into_iter().map(|source| if name_at(&source.path, 0) == TODOS { source.with_wal() } else { source });
        logs.chain(Source::under(&root.path.join(EARLY_SESSIONS), 1, |path| name_at(path, 0).ends_with(".json")))
            .collect()
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        if name_at(path, 1) == EARLY_SESSIONS {
            return Ok(Some(SourceKind::Unreadable(EARLY_FORMAT)));
        }
        Ok(log_at(path).map(|log| if log.name == TODOS { SourceKind::Store } else { SourceKind::File(log) }))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        supplements::read_todos(path, &Log::new(name_at(path, 1), TODOS, Role::Supplement), store)
    }

    fn parser(&self, _log: &Log, state: Option<serde_json::Value>) -> Option<Box<dyn LineParser>> {
        let parser: events::Parser = state.and_then(|state| serde_json::from_value(state).ok()).unwrap_or_default();
        Some(Box::new(parser))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        match document.log.name.as_str() {
            WORKSPACE => supplements::workspace(&String::from_utf8_lossy(document.bytes), &mut out.header),
            TODOS => supplements::todos(document.bytes, out),
            name => supplements::artifact(name, document.bytes, out),
        }
    }
}

/// A log's name is its path in the session's folder. Before there were folders, the events were `<session>.jsonl`.
fn log_at(path: &Path) -> Option<Log> {
    let depth = (1..=DEPTH).find(|&level| name_at(path, level) == SESSIONS)?;
    let names: Vec<&str> = (0..depth).rev().map(|level| name_at(path, level)).collect();
    let role = match names[..] {
        [flat] => return Some(Log::new(flat.strip_suffix(".jsonl")?, flat, Role::Transcript)),
        [_, "events.jsonl"] => Role::Transcript,
        [_, WORKSPACE | TODOS | "plan.md"] | [_, "files", _, ..] => Role::Supplement,
        // The events hold the same text.
        [_, "checkpoints", _] => Role::Attachment,
        _ => return None,
    };
    Some(Log::new(names[0], names[1..].join("/"), role))
}
