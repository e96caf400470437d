//! Turns a session's `messages.json` into parsed messages.

use std::collections::HashMap;

use schema::{Kind, ParsedMessage, Time, Usage};
use serde_json::Value;

use super::{tools, usage};
use crate::json::Lenient;
use crate::prompt::{Prompt, prompt_kind};
use crate::text::{cut_tags, hash};
use crate::{Parsed, reply};

/// The openings of what Cline says in the person's name with no other mark.
const NOTICES: [&str; 3] = ["[SYSTEM]", "[TASK RESUMPTION]", "The user approved switching to act mode."];

/// `subagent` is the agent whose file this is, unless that is the session's own.
pub fn parse(file: &Value, subagent: Option<&str>, out: &mut Parsed) {
    let Some(messages) = file["messages"].as_array() else {
        if !file.is_null() {
            out.problem(0, "the file has no list of messages");
        }
        return;
    };
    // A fork and an undo both copy messages into a new session, with their ids.
    if let Some(first) = messages.first().and_then(|first| first.first_of(&["id"])).filter(|_| subagent.is_none()) {
        out.header.add_fork_key(first);
    }
    let (first, mut calls) = (out.messages.len(), HashMap::new());
    for message in messages {
        let at = message["ts"].as_i64().and_then(Time::from_millis);
        let id =
            message.first_of(&["id"]).map_or_else(|| out.key_by_text(&message["content"].to_string()), str::to_owned);
        out.spend(Usage { subagent: subagent.map(str::to_owned), ..usage::of_reply(message, &id, at) });
        let is_reply = message["role"] == "assistant";
        if !is_reply || message["content"].is_string() {
            add_text(message, &id, prompt_kind(subagent.is_some()), at, out);
        }
        for (place, block) in message["content"].items().iter().enumerate() {
            let prose =
                |kind, field: &str| ParsedMessage::new(format!("{id}:{place}"), kind, block[field].string(), at);
            match block["type"].string() {
                "text" if is_reply && is_notice(message) => out.push(prose(Kind::Injected, "text")),
                "text" if is_reply => reply::push(&format!("{id}:{place}"), block["text"].string(), at, out),
                "thinking" => out.push(prose(Kind::Reasoning, "thinking")),
                "file" => out.push(prose(Kind::Injected, "content")),
                "tool_use" => {
                    calls.insert(block["id"].string(), block);
                    out.messages.extend(tools::calls(block, at));
                }
                "tool_result" => {
                    let call = calls.get(block["tool_use_id"].string()).copied().unwrap_or(&Value::Null);
                    out.messages.extend(tools::results(call, block, at));
                }
                "text" | "image" | "redacted_thinking" => {}
                other => out.unknown_type(&format!("block {other}")),
            }
        }
    }
    out.messages[first..].iter_mut().for_each(|message| message.subagent = subagent.map(str::to_owned));
}

/// Adds the summaries from the file that holds the compacted history. Its other messages are copies.
pub fn add_summaries(file: &Value, out: &mut Parsed) {
    file["messages"].items().iter().filter_map(summary).for_each(|summary| out.push(summary));
}

fn summary(message: &Value) -> Option<ParsedMessage> {
    let metadata = Some(&message["metadata"]).filter(|metadata| metadata["kind"] == "compaction_summary")?;
    let (text, at) = (metadata["summary"].string(), metadata["generatedAt"].as_i64().and_then(Time::from_millis));
    Some(ParsedMessage::new(hash(text.as_bytes()), Kind::Summary, text, at))
}

/// Adds the text of a message that is not a reply made of blocks.
fn add_text(message: &Value, key: &str, kind: Kind, at: Option<Time>, out: &mut Parsed) {
    if let Some(summary) = summary(message) {
        return out.push(summary);
    }
    let text = message["content"].text();
    let wrapped = ["user_input", "user_command"].iter().find_map(|tag| Prompt::wrapped_in(&text, tag));
    let prompt = wrapped.unwrap_or_else(|| Prompt::new(&text, ""));
    let (typed, notices) = cut_tags(&prompt.typed, &["mode_notice", "file_content"]);
    let kind = match message["role"].string() {
        _ if is_notice(message) || NOTICES.iter().any(|opening| typed.starts_with(opening)) => Kind::Injected,
        "user" => kind,
        "assistant" => Kind::Assistant,
        _ => Kind::Injected,
    };
    Prompt::new(&typed, &[prompt.injected, notices].join("\n")).push(key, kind, at, out);
}

fn is_notice(message: &Value) -> bool {
    let metadata = &message["metadata"];
    metadata["userRunSpan"] == 0
        || matches!(metadata["displayRole"].string(), "system" | "status" | "error")
        || ["_notice", "_reminder"].iter().any(|ending| metadata["kind"].string().ends_with(ending))
}
