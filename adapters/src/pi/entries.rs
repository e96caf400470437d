//! Turns a session's entries into messages.

use std::collections::{HashMap, HashSet};

use schema::{Kind, ParsedMessage, Relation, Time, TitleSource};
use serde_json::Value;

use super::{session_of, tools, usage};
use crate::calls::Call;
use crate::json::Lenient;
use crate::prompt::{Prompt, fork_key};
use crate::text::cut_tags;
use crate::{Parsed, reply};

const BOOKKEEPING: &[&str] = &["context_edit", "custom", "label", "model_change", "thinking_level_change", "usage"];

pub fn parse(bytes: &[u8], out: &mut Parsed) {
    let mut entries = Vec::new();
    out.each_record(bytes, |_, entry| entries.push(entry));
    let abandoned = abandoned(&entries);
    for (place, entry) in entries.iter().enumerate() {
        let first = out.messages.len();
        add(entry, out);
        if abandoned.contains(&place) {
            out.mark_rewound(first);
        }
    }
    if let Some(key) = out.messages.iter().find(|message| message.kind == Kind::User).and_then(fork_key) {
        out.header.add_fork_key(&key);
    }
}

/// The indexes of the entries that do not lead to the last one. The first version of the format has no tree.
fn abandoned(entries: &[Value]) -> HashSet<usize> {
    let in_tree = || entries.iter().enumerate().filter(|(_, entry)| entry.get("parentId").is_some());
    let places: HashMap<_, _> = in_tree().map(|(place, entry)| (entry["id"].string(), place)).collect();
    let mut abandoned: HashSet<_> = in_tree().map(|(place, _)| place).collect();
    let mut next = in_tree().next_back().map(|(place, _)| place);
    while let Some(place) = next.filter(|place| abandoned.remove(place)) {
        let parent = entries[place]["parentId"].as_str();
        // Where the parent's line is damaged, the entry most likely follows the one before it.
        next = parent.and_then(|parent| places.get(parent).copied().or(place.checked_sub(1)));
    }
    abandoned
}

fn add(entry: &Value, out: &mut Parsed) {
    let at = Time::parse(entry["timestamp"].string());
    // Migrating a file of the first version gives its entries new ids, but leaves their times.
    let key = out.key_by_text(entry["timestamp"].string());
    out.spend(usage::of_entry(entry, &key, at));
    match entry["type"].string() {
        "session" => header(entry, at, out),
        "session_info" => out.header.set_title(TitleSource::Person, entry["name"].string()),
        "message" => message(&entry["message"], &key, at, out),
        "compaction" => out.push(ParsedMessage::new(key, Kind::Summary, entry["summary"].string(), at)),
        // This summarizes a branch that was left, so nothing in it is current.
        "branch_summary" => {
            let first = out.messages.len();
            out.push(ParsedMessage::new(key, Kind::Summary, entry["summary"].string(), at));
            out.mark_rewound(first);
        }
        "custom_message" => out.push(ParsedMessage::new(key, Kind::Injected, entry["content"].text(), at)),
        known if BOOKKEEPING.contains(&known) => {}
        other => out.unknown_type(other),
    }
}

fn header(entry: &Value, at: Option<Time>, out: &mut Parsed) {
    out.header.start_in(entry["cwd"].string());
    out.header.started_at = at;
    out.header.native_id = entry.first_of(&["id"]).map(str::to_owned);
    let parent_file = entry.first_of(&["parentSession", "branchedFrom"]).unwrap_or_default();
    if let Some(parent) = parent_file.rsplit(['/', '\\']).next().and_then(session_of) {
        out.header.set_parent(Relation::Fork, parent);
    }
}

fn message(message: &Value, key: &str, at: Option<Time>, out: &mut Parsed) {
    match message["role"].string() {
        "user" => prompt(&message["content"].text()).push(key, Kind::User, at, out),
        "assistant" => reply(message, key, at, out),
        "toolResult" => out.push(tools::result(message, at)),
        "bashExecution" => out.messages.extend(tools::persons_command(message, key, at)),
        "custom" | "hookMessage" => out.push(ParsedMessage::new(key, Kind::Injected, message["content"].text(), at)),
        "system" => {}
        other => out.unknown_type(&format!("role {other}")),
    }
}

/// Attached files and the text of a skill come before the typed words.
fn prompt(text: &str) -> Prompt {
    if !["<file name=\"", "<skill name=\""].iter().any(|opening| text.starts_with(opening)) {
        return Prompt::new(text, "");
    }
    let (typed, injected) = cut_tags(text, &["file", "skill"]);
    Prompt { typed, injected }
}

fn reply(message: &Value, key: &str, at: Option<Time>, out: &mut Parsed) {
    for (place, block) in message["content"].items().iter().enumerate() {
        let prose = |kind, field: &str| ParsedMessage::new(format!("{key}:{place}"), kind, block[field].string(), at);
        match block["type"].string() {
            "text" => reply::push(&format!("{key}:{place}"), block["text"].string(), at, out),
            "thinking" => out.push(prose(Kind::Reasoning, "thinking")),
            "toolCall" => {
                let call = Call { id: block["id"].string(), tool: block["name"].string(), at };
                // The calls of a reply that broke off are never run.
                let is_run = !matches!(message["stopReason"].string(), "aborted" | "error");
                out.push(if is_run {
                    tools::call(&call, &block["arguments"])
                } else {
                    call.other(&block["arguments"])
                });
            }
            other => out.unknown_type(&format!("block {other}")),
        }
    }
    out.push(ParsedMessage::new(format!("{key}:error"), Kind::Injected, message["errorMessage"].string(), at));
}
