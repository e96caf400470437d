//! Claude Code: one transcript a session, with subagents and oversized output in a folder beside it.

mod background;
mod client;
mod moves;
pub(crate) mod prompts;
mod queue;
mod record;
mod rewinds;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod usage;

use std::path::Path;

use schema::{Kind, ParsedMessage, Role, Time, TitleSource};

use crate::json::Lenient;
use crate::source::{name_at, share_out};
use crate::{Adapter, CallerMark, Client, Document, Home, LineParser, Log, Parsed, Root, Source, SourceKind, Store};

const HISTORY: &str = "history.jsonl";
const CUSTOM_TITLE: &str = "custom-title.json";
/// What the name of a transcript gains when Claude Code sets it aside: before `.jsonl`, and after it.
const ORPHANED: &str = ".orphaned-";
const SUPERSEDED: &str = ".jsonl.superseded-";
/// Where Claude Desktop keeps its Cowork sessions, as `<account>/<organization>/<session>/.claude/projects`.
const COWORK: &str = "Claude/local-agent-mode-sessions";

pub struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn id(&self) -> &'static str {
        "claude-code"
    }

    fn name(&self) -> &'static str {
        "Claude Code"
    }

    // `CLAUDE_CODE_SESSION_ID` is wrong under `--continue`, and stale after `/clear`.
    fn caller_mark(&self) -> Option<CallerMark> {
        Some(CallerMark::CallInMeta("claudecode/toolUseId"))
    }

    fn headless(&self, _: &Home) -> Option<crate::client::Headless> {
        Some(client::headless())
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("CLAUDECODE")
    }

    fn move_marker(&self) -> Option<&'static str> {
        Some("relocatedCwd")
    }

    fn variables(&self) -> &'static [&'static str] {
        &["CLAUDE_CONFIG_DIR"]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        [home.movable("CLAUDE_CONFIG_DIR", ".claude", ""), home.application(COWORK)].concat()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let logs_in = |folder: &Path| Source::under(&folder.join("projects"), 6, |path| log_at(path).is_some());
        if root.usual.ends_with(COWORK) {
            let in_organization = |folder: &Path| Source::in_each_child(folder, |it| logs_in(&it.join(".claude")));
            return Source::in_each_child(&root.path, |account| Source::in_each_child(account, in_organization));
        }
        let mut sources = logs_in(&root.path);
        sources.extend(Source::file(root.path.join(HISTORY)));
        sources
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(if name_at(path, 0) == HISTORY { Some(SourceKind::Store) } else { log_at(path).map(SourceKind::File) })
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        share_out(path, "sessionId", Role::Prompts, store)
    }

    fn parser(&self, log: &Log, state: Option<serde_json::Value>) -> Option<Box<dyn LineParser>> {
        Some(Box::new(transcript::Parser::new(&log.session, state)))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        if document.log.role == Role::Prompts {
            return out.each_record(document.bytes, history_line);
        }
        let record: serde_json::Value = serde_json::from_slice(document.bytes).unwrap_or_default();
        let source = if record["by"] == "user" { TitleSource::Person } else { TitleSource::Tool };
        out.header.set_title(source, record.first_of(&["customTitle", "description"]).unwrap_or_default());
    }
}

/// A subagent's key is `<parent>/agent-<id>`: a branched session has copies of its parent's subagents.
fn log_at(path: &Path) -> Option<Log> {
    let name = name_at(path, 0);
    if name_at(path, 1) == "tool-results" {
        return Some(Log::new(name_at(path, 2), name, Role::Attachment));
    }
    if name == CUSTOM_TITLE {
        return Some(Log::new(name_at(path, 1), name, Role::Supplement));
    }
    let set_aside = name.split_once(SUPERSEDED).or_else(|| name.strip_suffix(".jsonl")?.split_once(ORPHANED));
    if let Some((id, time)) = set_aside.filter(|_| name_at(path, 2) == "projects") {
        // Logs are parsed in the order of their names, and `-` sorts before the `.` of the live transcript.
        return Some(Log::new(id, format!("{id}-{time}"), Role::Transcript));
    }
    let (stem, role) = match name.strip_suffix(".jsonl") {
        Some(stem) => (stem, Role::Transcript),
        None => (name.strip_suffix(".meta.json")?, Role::Supplement),
    };
    match (1..4).find(|&level| name_at(path, level) == "subagents") {
        Some(level) if stem.starts_with("agent-") => {
            Some(Log::new(format!("{}/{stem}", name_at(path, level + 1)), name, role))
        }
        Some(_) => None,
        None => (name_at(path, 2) == "projects").then(|| Log::new(stem, name, role)),
    }
}

fn history_line(out: &mut Parsed, line: serde_json::Value) {
    let display = line["display"].string();
    out.header.start_in(line["project"].string());
    if display.starts_with('!') || prompts::is_bare_command(display) {
        return;
    }
    let pasted =
        line["pastedContents"].as_object().into_iter().flatten().filter_map(|(_, paste)| paste["content"].as_str());
    let text = [display].into_iter().chain(pasted).collect::<Vec<_>>().join("\n");
    let key = out.key_by_text(&text);
    out.push(ParsedMessage::new(key, Kind::User, text, line["timestamp"].as_i64().and_then(Time::from_millis)));
}
