//! Turns the records of a chat into messages.

use schema::{Kind, ParsedMessage, Relation, Time, TitleSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{tools, usage};
use crate::json::{self, Lenient};
use crate::prompt::{Prompt, prompt_kind};
use crate::recent::Recent;
use crate::{LineParser, Parsed, Undone, reply};

/// Subtypes of `system` records that hold no conversation, or only a copy of it.
const BOOKKEEPING: &[&str] = &[
    "agent_bootstrap",
    "agent_launch_prompt",
    "agent_retry",
    "agent_session_ready",
    "at_command",
    "attribution_snapshot",
    "background_task_completed",
    "branch_checkpoint",
    "file_history_snapshot",
    "goal_turn_end",
    "managed_session_commit_v1",
    "managed_session_event_v1",
    "managed_session_header_v1",
    "omni_recall",
    "parent_session",
    "session_artifact_event",
    "session_artifact_snapshot",
    "session_model",
    "session_source",
    "session_sources_snapshot",
    "slash_command",
    "turn_result",
    "ui_telemetry",
    "user_text_elements",
];

/// The openings of the parts that Qwen Code adds to a prompt. All later parts were added too.
const ADDED_PARTS: [&str; 2] = ["--- Content from referenced files ---", "<qwen:user-prompt-submit-context>"];

/// How many prompts back a rewind is followed.
const REMEMBERED: usize = 200;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Parser {
    /// The parent's id and the own id of each recent prompt. A rewind has the parent of the first prompt it undoes.
    prompts: Recent<(String, String), REMEMBERED>,
}

impl LineParser for Parser {
    fn record(&mut self, record: &str, _offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record = json::parse(record)?;
        let (key, at) = (record["uuid"].string(), Time::parse(record["timestamp"].string()));
        header(&record, out);
        match record["type"].string() {
            "user" => self.user(&record, key, at, out),
            "assistant" => {
                reply(&record, key, at, out);
                out.spend(usage::of_reply(&record, key, at));
            }
            "tool_result" => out.messages.extend(tools::results(&record, at)),
            "system" => self.system(&record, key, at, out),
            other => out.unknown_type(other),
        }
        Ok(())
    }

    fn state(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl Parser {
    fn user(&mut self, record: &Value, key: &str, at: Option<Time>, out: &mut Parsed) {
        let parts = &record["message"]["parts"];
        let is_typed = match record["provenance"].as_str() {
            Some(provenance) => provenance == "real_user",
            None => matches!(record["subtype"].string(), "" | "mid_turn_user_message"),
        };
        if !is_typed {
            let text = parts.text();
            return out.push(
                tools::background_result(&text, key, at)
                    .unwrap_or_else(|| ParsedMessage::new(key, Kind::Injected, text, at)),
            );
        }
        self.prompts.push((record["parentUuid"].string().to_owned(), key.to_owned()));
        prompt(record).push(key, prompt_kind(record["isSidechain"] == true), at, out);
    }

    fn system(&mut self, record: &Value, key: &str, at: Option<Time>, out: &mut Parsed) {
        let payload = &record["systemPayload"];
        match record["subtype"].string() {
            "custom_title" => {
                let source = if payload["titleSource"] == "auto" { TitleSource::Tool } else { TitleSource::Person };
                out.header.set_title(source, payload["customTitle"].string());
            }
            "rewind" => {
                let undone = self.prompts.take_from(|(parent, _)| parent == record["parentUuid"].string());
                if let Some((_, prompt)) = undone {
                    out.rewind(key, Undone::From(prompt));
                }
            }
            "chat_compression" => {
                // A compression that only clears old tool output leaves the first prompt in this place.
                let first = payload["compressedHistory"][0]["parts"].text();
                let resumed = first.rsplit_once("\n\nResume the prior task").map(|(summary, _)| summary);
                let summary = resumed.or(first.contains("<state_snapshot>").then_some(&first));
                out.push(ParsedMessage::new(key, Kind::Summary, summary.unwrap_or_default(), at));
            }
            // The person's `/goal` has no prompt record, so the prompt is taken from here.
            "goal_state" if matches!(payload["cause"].string(), "create" | "replace" | "edit") => {
                out.push(ParsedMessage::new(key, Kind::User, payload["snapshot"]["goal"]["objective"].string(), at));
            }
            // The command is recorded after it has run, and so with the new folder.
            "slash_command" if payload["rawCommand"].string().starts_with("/cd ") => {
                out.header.continue_in(record["cwd"].string())
            }
            "goal_state" => {}
            known if BOOKKEEPING.contains(&known) => {}
            other => out.unknown_type(&format!("system {other}")),
        }
    }
}

fn header(record: &Value, out: &mut Parsed) {
    let header = &mut out.header;
    header.start_in(record["cwd"].string());
    header.set_branch(record["gitBranch"].string());
    if record["isSidechain"] == true {
        header.set_parent(Relation::Subagent, record["sessionId"].string());
        header.native_id = record.first_of(&["agentId"]).map(str::to_owned);
    } else if let Some(parent) = record["forkedFrom"].first_of(&["sessionId"]) {
        header.set_parent(Relation::Fork, parent);
    }
    if let Some(first) = record.first_of(&["uuid"]).filter(|_| header.fork_keys.is_empty()) {
        header.add_fork_key(first);
    }
}

fn prompt(record: &Value) -> Prompt {
    let parts: Vec<_> = record["message"]["parts"].items().iter().filter_map(|part| part["text"].as_str()).collect();
    let is_added = |part: &&str| ADDED_PARTS.iter().any(|opening| part.trim_start().starts_with(opening));
    let (own, added) = parts.split_at(parts.iter().position(is_added).unwrap_or(parts.len()));
    let (mut injected, own): (Vec<_>, Vec<_>) =
        own.iter().copied().partition(|part| part.starts_with("<system-reminder>"));
    let own = own.join("\n");
    // Where the prompt was expanded or wrapped for the model, this is what was typed.
    let typed = record["systemPayload"].first_of(&["displayText"]).unwrap_or(&own);
    injected.extend((typed.trim() != own.trim()).then_some(own.as_str()).into_iter().chain(added.iter().copied()));
    Prompt::new(typed, &injected.join("\n"))
}

fn reply(record: &Value, key: &str, at: Option<Time>, out: &mut Parsed) {
    for (place, part) in record["message"]["parts"].items().iter().enumerate() {
        let (key, text) = (format!("{key}:{place}"), part["text"].string());
        match part.get("functionCall") {
            Some(call) => out.push(tools::call(call, at)),
            None if part["thought"] == true => out.push(ParsedMessage::new(key, Kind::Reasoning, text, at)),
            None => reply::push(&key, text, at, out),
        }
    }
}
