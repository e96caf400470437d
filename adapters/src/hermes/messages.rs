//! Turns a session's kept rows into messages.
//!
//! Hermes sometimes deletes a session's rows and writes them again under new ids, so prose is keyed by its text.

use std::collections::HashMap;

use schema::{Action, Kind, ParsedMessage, Relation, Time, TitleSource};
use serde_json::Value;

use super::prompts::{self, ProcessEnd};
use super::{copies, tools, usage};
use crate::Parsed;
use crate::calls::Call;
use crate::json::{self, Lenient};
use crate::text::split_thinking;

const SUMMARY_OPENING: &str = "[CONTEXT COMPACTION";
/// What stands for a reply in which the model said nothing.
const EMPTY_REPLY: &str = "(empty)";
const SUMMARY_CLOSING: &str = "--- END OF CONTEXT SUMMARY";

pub fn parse(bytes: &[u8], out: &mut Parsed) {
    let mut records = Vec::new();
    out.each_record(bytes, |_, record| records.push(record));
    if let Some((session, rows)) = records.split_first() {
        read(session, rows, out);
    }
}

/// Takes a row of `sessions` and its rows of `messages`.
pub fn read(session: &Value, rows: &[Value], out: &mut Parsed) {
    header(session, out);
    out.spend(usage::of_session(session));
    let first = out.messages.len();
    // Where a provider gives no call ids, Hermes makes them from the arguments, and a repeated command repeats its id.
    let mut calls = HashMap::<String, (String, String)>::new();
    for row in copies::originals(rows) {
        let (text, at) = (content(row), row["timestamp"].as_f64().and_then(Time::from_seconds));
        let first_of_row = out.messages.len();
        match row["role"].string() {
            "user" | "assistant" if text.starts_with(SUMMARY_OPENING) => summary(&text, at, out),
            "user" => prompt(&text, at, out),
            "assistant" => {
                let (thought, reply) = split_thinking(&text);
                say(Kind::Reasoning, row.first_of(&["reasoning", "reasoning_content"]).unwrap_or(&thought), at, out);
                say(if reply == EMPTY_REPLY { Kind::Injected } else { Kind::Assistant }, reply, at, out);
            }
            "tool" => {
                let native = row["tool_call_id"].string();
                let (id, called) = calls.remove(native).unwrap_or_else(|| (out.key_by_text(native), String::new()));
                let tool = row.first_of(&["tool_name"]).unwrap_or(&called);
                let (output, typed) = prompts::split_steering(&text);
                out.push(tools::result(&Call { id: &id, tool, at }, output));
                if !typed.is_empty() {
                    prompt(typed, at, out);
                }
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
            calls.insert(native.to_owned(), (id, function["name"].string().to_owned()));
        }
        // `/undo` and compaction both make rows inactive, and only compaction flags them as well.
        if row["active"] == 0 && row["compacted"] != 1 {
            out.mark_rewound(first_of_row);
        }
    }
    if out.messages.len() == first && rows.iter().any(|row| !row["content"].string().trim().is_empty()) {
        out.problem(0, "the session has messages, but none in a known format");
    }
}

fn prompt(text: &str, at: Option<Time>, out: &mut Parsed) {
    if let Some(end) = ProcessEnd::of(text) {
        let actions = [Action::Poll(end.handle.to_owned()), end.exit_code.map_or(Action::Failed, Action::Exit)];
        let id = out.key_by_text(end.handle);
        return out.push(ParsedMessage::result(&id, end.output, at).with(actions));
    }
    let is_delegated = out.header.relation == Some(Relation::Subagent);
    let (injected, typed) = if is_delegated { (text, "") } else { prompts::split(text) };
    say(Kind::Injected, injected, at, out);
    say(Kind::User, typed, at, out);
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
    let parts = row["content"].string().strip_prefix("\0json:");
    parts.map_or_else(|| row["content"].text(), |parts| json::parse(parts).unwrap_or_default().text())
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
    out.push(ParsedMessage::new(key, kind, text, at));
}
