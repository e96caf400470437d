//! Gathers one chat's rows, in the order of the conversation.

use std::collections::{BTreeMap, HashSet};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::bubbles::{is_prompt, time_of};
use super::value;
use super::workspaces::Folders;
use crate::json::Lenient;
use crate::scrub::{self, push_line};

pub const TABLE: &str = "cursorDiskKV";

/// The fields that are kept of a chat's row. The rest is the editor's state, an unsent draft and encryption keys.
const CHAT_FIELDS: &[&str] = &[
    "_v",
    "composerId",
    "name",
    "createdAt",
    "lastUpdatedAt",
    "status",
    "unifiedMode",
    "modelConfig",
    "todos",
    "workspaceIdentifier",
    "trackedGitRepos",
    "subagentInfo",
    "subagentComposerIds",
];

pub struct Lines {
    pub bytes: Vec<u8>,
    /// Whether a message of the last turn may yet change.
    pub unfinished: bool,
}

pub fn of_chat(db: &Connection, id: &str, row: &[u8], keys: &[String], folders: &Folders) -> rusqlite::Result<Lines> {
    let mut damaged = Vec::new();
    let mut parse = |key: &str, row: &[u8]| {
        let parsed = scrub::parse(row).filter(Value::is_object);
        damaged.extend((parsed.is_none() && !row.is_empty()).then(|| json!({"damaged": key})));
        parsed
    };
    let chat = parse(&format!("composerData:{id}"), row).unwrap_or_default();
    let mut rows = BTreeMap::new();
    for key in keys {
        if let Some(mut bubble) = parse(key, &value(db, TABLE, key)?) {
            let id = key.splitn(3, ':').last().unwrap_or(key);
            bubble["bubbleId"] = id.into();
            rows.insert(id, without_empty_lists(bubble));
        }
    }
    let bubbles = in_order(&chat, rows);
    let mut last_turn = bubbles.iter().rev().take_while(|bubble| !is_prompt(bubble));
    let unfinished =
        chat["status"] == "generating" || last_turn.any(|bubble| bubble["toolFormerData"]["status"] == "loading");

    let (mut bytes, mut contents) = (Vec::new(), HashSet::new());
    for bubble in bubbles {
        for key in content_keys(&bubble).into_iter().filter(|key| contents.insert(key.clone())) {
            let text = value(db, TABLE, &key)?;
            push_line(&mut bytes, &json!({"content": key, "text": String::from_utf8_lossy(&text)}));
        }
        push_line(&mut bytes, &Value::from_iter([("bubble", bubble)]));
    }
    damaged.iter().for_each(|line| push_line(&mut bytes, line));
    push_line(&mut bytes, &json!({"chat": scrub::only(&chat, CHAT_FIELDS), "folder": folders.of(id, &chat)}));
    Ok(Lines { bytes, unfinished })
}

/// Every bubble has some fifty lists, nearly all empty.
fn without_empty_lists(mut bubble: Value) -> Value {
    if let Some(fields) = bubble.as_object_mut() {
        fields.retain(|_, field| field.as_array().is_none_or(|list| !list.is_empty()));
    }
    bubble
}

/// The chat's own list is the only order, as times tie and run backwards. Rows that it does not list, such as those
/// of a rewound turn, go in by their time.
fn in_order(chat: &Value, mut rows: BTreeMap<&str, Value>) -> Vec<Value> {
    let mut listed = inline_bubbles(chat);
    let headers = chat["fullConversationHeadersOnly"].items();
    listed.retain(|bubble| !rows.contains_key(bubble["bubbleId"].string()));
    listed.extend(headers.iter().filter_map(|header| rows.remove(header["bubbleId"].string())));
    let mut unlisted: Vec<_> = rows.into_values().collect();
    unlisted.sort_by_cached_key(time_of);
    let mut unlisted = unlisted.into_iter().peekable();
    let mut ordered = Vec::new();
    for bubble in listed {
        let is_earlier = |other: &Value| time_of(other).is_some_and(|at| Some(at) < time_of(&bubble));
        ordered.extend(std::iter::from_fn(|| unlisted.next_if(is_earlier)));
        ordered.push(bubble);
    }
    ordered.extend(unlisted);
    ordered
}

/// In early 2025 the bubbles were part of the chat's row, with their calls in a map beside them.
fn inline_bubbles(chat: &Value) -> Vec<Value> {
    // Capability 15 is the one that holds the tool calls.
    let tools = chat["capabilities"].items().iter().find(|capability| capability["type"] == 15);
    let calls = tools.map(|tools| tools["data"]["bubbleDataMap"].unwrapped()).unwrap_or_default();
    let with_call = |bubble: &Value| {
        let mut whole = without_empty_lists(bubble.clone());
        if let Some(call) = calls.get(bubble["bubbleId"].string()) {
            whole["toolFormerData"] = call.clone();
        }
        whole
    };
    chat["conversation"].items().iter().filter(|bubble| bubble.is_object()).map(with_call).collect()
}

/// The rows that hold a file before and after an edit.
fn content_keys(bubble: &Value) -> Vec<String> {
    let result = &bubble["toolFormerData"]["result"];
    if result.as_str().is_some_and(|text| !text.contains("ContentId")) {
        return Vec::new();
    }
    let result = result.unwrapped();
    let keys = ["beforeContentId", "afterContentId"].map(|field| result[field].string());
    keys.into_iter().filter(|key| key.starts_with("composer.content.")).map(str::to_owned).collect()
}
