//! Codex: one "rollout" file a thread, and one more after each rewind.

mod client;
mod import;
mod memories;
mod prompts;
mod prose;
mod record;
mod rollout;
mod script;
mod streams;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::Path;

use schema::{Kind, ParsedMessage, Role, Time, TitleSource};

use crate::json::Lenient;
use crate::source::{name_at, share_out};
use crate::{
    Adapter, CallerMark, Client, Document, Home, LineParser, Log, Parsed, Root, Source, SourceKind, Store, Summary,
};

const HISTORY: &str = "history.jsonl";
const TITLES: &str = "session_index.jsonl";

pub struct Codex;

impl Adapter for Codex {
    fn id(&self) -> &'static str {
        "codex"
    }

    fn name(&self) -> &'static str {
        "Codex"
    }

    fn caller_mark(&self) -> Option<CallerMark> {
        Some(CallerMark::SessionInMeta("threadId"))
    }

    fn headless(&self, home: &Home) -> Option<crate::client::Headless> {
        Some(client::headless(home))
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("CODEX_THREAD_ID")
    }

    fn variables(&self) -> &'static [&'static str] {
        &["CODEX_HOME"]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn summaries(&self, home: &Home) -> Vec<Summary> {
        memories::summaries(home)
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        home.movable("CODEX_HOME", ".codex", "")
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let rollouts = |folder| Source::under(&root.path.join(folder), 4, |path| log_name(path).is_some());
        let shared = [HISTORY, TITLES].into_iter().filter_map(|name| Source::file(root.path.join(name)));
        ["sessions", "archived_sessions"].into_iter().flat_map(rollouts).chain(shared).collect()
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        let Some(name) = log_name(path) else { return Ok(Some(SourceKind::Store)) };
        // `rollout-<time>-<thread>[_<rollout>].jsonl`
        let thread = name.get("rollout-2026-01-01T00-00-00-".len()..).and_then(|rest| rest.split(['_', '.']).next());
        Ok(Some(SourceKind::File(Log::new(thread.filter(|id| !id.is_empty()).unwrap_or(name), name, Role::Transcript))))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        match name_at(path, 0) {
            HISTORY => share_out(path, "session_id", Role::Prompts, store),
            _ => share_out(path, "id", Role::Supplement, store),
        }
    }

    fn parser(&self, _log: &Log, state: Option<serde_json::Value>) -> Option<Box<dyn LineParser>> {
        let parser: rollout::Parser = state.and_then(|state| serde_json::from_value(state).ok()).unwrap_or_default();
        Some(Box::new(parser))
    }

    fn is_shared(&self, line: &[u8], before: i64, until: Time) -> bool {
        record::is_shared(line, before, until)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        out.each_record(document.bytes, |out, line| {
            out.header.set_title(TitleSource::Person, line["thread_name"].string());
            let text = line["text"].string();
            if !text.starts_with('!') {
                let key = out.key_by_text(text);
                out.push(ParsedMessage::new(key, Kind::User, text, line["ts"].as_f64().and_then(Time::from_seconds)));
            }
        });
    }
}

pub fn log_name(path: &Path) -> Option<&str> {
    let name = name_at(path, 0);
    Some(name.strip_suffix(".zst").unwrap_or(name))
        .filter(|name| name.starts_with("rollout-") && name.ends_with(".jsonl"))
}
