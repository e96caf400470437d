//! Turns a session's kept rows into messages.
//!
//! Hermes sometimes deletes a session's rows and writes them again under new ids, so prose is keyed by its text.

use std::collections::HashMap;

use schema::{Entry, Kind, Relation, Time, TitleSource};
use serde_json::Value;

use super::{copies, tools};
use crate::Parsed;
use crate::calls::Call;
use crate::json::{self, Lenient};

/// Openings of text that nobody typed.
const NOT_TYPED: &[&str] =
    &["[Your active task list was preserved", "[ASYNC DELEGATION", "[SYSTEM:", "[System:", "[IMPORTANT:"];
const SUMMARY_OPENING: &str = "[CONTEXT COMPACTION";
const SUMMARY_CLOSING: &str = "--- END OF CONTEXT SUMMARY";

pub fn parse(bytes: &[u8], out: &mut Parsed) {
    let mut records = Vec::new();
    out.each_record(bytes, |_, record| records.push(record));
    let Some((session, rows)) = records.split_first() else { return };
    header(session, out);
    let first = out.entries.len();
    // Where a provider gives no call ids, Hermes makes them from the arguments, and a repeated command repeats its id.
    let mut calls = HashMap::<String, String>::new();
    for row in copies::originals(rows) {
        let (text, at) = (content(row), row["timestamp"].as_f64().and_then(Time::from_seconds));
        match row["role"].string() {
            "user" | "assistant" if text.starts_with(SUMMARY_OPENING) => summary(&text, at, out),
            "user" => {
                let delegated = out.header.relation == Some(Relation::Subagent);
                let typed = !delegated && !NOT_TYPED.iter().any(|opening| text.starts_with(opening));
                say(if typed { Kind::User } else { Kind::Injected }, &text, at, out);
            }
            "assistant" => {
                say(Kind::Reasoning, row.first_of(&["reasoning", "reasoning_content"]).unwrap_or_default(), at, out);
                say(Kind::Assistant, &text, at, out);
            }
            "tool" => {
                let native = row["tool_call_id"].string();
                let id = calls.remove(native).unwrap_or_else(|| out.key_by_text(native));
                out.push(tools::result(&Call { id: &id, tool: row["tool_name"].string(), at }, &text));
            }
            "system" => say(Kind::Injected, &text, at, out),
            "session_meta" => {}
            other => out.unknown_type(&format!("role {other}")),
        }
        for request in row["tool_calls"].unwrapped().items() {
            let (native, function) = (request["id"].string(), &request["function"]);
            let id = out.key_by_text(native);
            out.push(tools::call(
                &Call { id: &id, tool: function["name"].string(), at },
                &function["arguments"].unwrapped(),
            ));
            calls.insert(native.to_owned(), id);
        }
    }
    if out.entries.len() == first && rows.iter().any(|row| !row["content"].string().trim().is_empty()) {
        out.problem(0, "the session has messages, but none in a known format");
    }
}

fn header(session: &Value, out: &mut Parsed) {
    let header = &mut out.header;
    header.start_in(session["cwd"].string());
    header.set_branch(session["git_branch"].string());
    header.set_title(TitleSource::Tool, session["title"].string());
    header.started_at = session["started_at"].as_f64().and_then(Time::from_seconds);
    let delegator = session["model_config"].first_of(&["_delegate_from"]);
    header.parent = session.first_of(&["parent_session_id"]).or(delegator).map(str::to_owned);
    // A session that goes on under a new id after compaction starts with copies, as a branch does.
    header.relation = if delegator.is_some() || session["source"] == "subagent" {
        Some(Relation::Subagent)
    } else {
        header.parent.as_ref().map(|_| Relation::Fork)
    };
}

/// A message with images is a NUL, `json:` and its parts.
fn content(row: &Value) -> String {
    let content = row["content"].string();
    content
        .strip_prefix("\0json:")
        .map_or_else(|| content.to_owned(), |parts| json::parse(parts).unwrap_or_default().text())
}

/// The summary stands between a line of instructions and a closing line, which a copy of a message may follow.
fn summary(text: &str, at: Option<Time>, out: &mut Parsed) {
    let (preamble, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (summary, closing) = rest.split_at(rest.find(SUMMARY_CLOSING).unwrap_or(rest.len()));
    say(Kind::Injected, format!("{preamble}\n{closing}").trim(), at, out);
    say(Kind::Summary, summary.trim(), at, out);
}

fn say(kind: Kind, text: &str, at: Option<Time>, out: &mut Parsed) {
    let key = out.key_by_text(&format!("{kind}:{text}"));
    out.push(Entry::new(key, kind, text, at));
}
