//! The transcript in a session's folder, which the editor and later CLIs write.

use schema::{Action, Kind, ParsedMessage, Time};
use serde_json::Value;

use super::{SUBAGENTS, tools};
use crate::calls::Call;
use crate::json::{self, Lenient};
use crate::prompt::prompt_kind;
use crate::text::{hash, number_after};
use crate::{LineParser, Log, Parsed, Undone};

const BOOKKEEPING: &[&str] = &[
    "ContextualHookInvoked",
    "interaction_resolved",
    "pending_interaction",
    "session_event",
    "session_metadata",
    "session_start",
    "steering_inclusion",
    "tombstone",
    "turn_end",
    "turn_start",
    "usage_summary",
];

pub struct Parser {
    /// The subagent whose file this is, where that lies in its parent's folder.
    subagent: Option<String>,
    prompt_kind: Kind,
}

impl Parser {
    pub fn new(log: &Log) -> Self {
        let subagent = log.name.strip_prefix(SUBAGENTS).and_then(|name| name.strip_prefix('/')?.strip_suffix(".jsonl"));
        Self {
            subagent: subagent.map(str::to_owned),
            prompt_kind: prompt_kind(subagent.is_some() || log.hint.is_some()),
        }
    }

    fn add(&self, payload: &Value, key: &str, at: Option<Time>, out: &mut Parsed) {
        let (text, id) =
            (payload["content"].text(), payload.first_of(&["toolCallId", "subSessionId"]).unwrap_or_default());
        // The first versions wrote only a role and its content.
        match payload.first_of(&["type", "role"]).unwrap_or_default() {
            // The whole message follows, under the same id.
            _ if payload["_meta"]["kiro"]["streaming"] == true => {}
            "user" if payload["source"] != "hook" => out.push(ParsedMessage::new(key, self.prompt_kind, text, at)),
            "user" | "agent_note" => out.push(ParsedMessage::new(key, Kind::Injected, text, at)),
            "assistant" => match payload["operationType"].string() {
                "Say" | "" => out.push(ParsedMessage::new(key, Kind::Assistant, text, at)),
                "Summary" => out.push(ParsedMessage::new(key, Kind::Summary, text, at)),
                // Three dots stand for reasoning that is withheld.
                "Reasoning" if text == "..." => {}
                "Reasoning" => out.push(ParsedMessage::new(key, Kind::Reasoning, text, at)),
                other => {
                    out.unknown_type(&format!("operation {other}"));
                    out.push(ParsedMessage::new(key, Kind::Injected, text, at));
                }
            },
            "tool_call" => {
                out.push(tools::call(&Call { id, tool: payload["toolName"].string(), at }, &payload["args"]));
                if payload["status"] == "denied" {
                    out.push(ParsedMessage::result(id, "", at).with([Action::Rejected(None)]));
                }
            }
            "tool_result" => {
                let last_line = text.trim_end().lines().next_back().filter(|_| text.starts_with("Output:"));
                let exit = last_line.and_then(|line| number_after(line, "Exit Code: ")).map(Action::Exit);
                let outcome = exit.or((payload["success"] == false).then_some(Action::Failed));
                out.push(ParsedMessage::result(id, text, at).with(outcome));
            }
            "sub_agent_start" => out.push(Call { id, tool: "subagent", at }.message(payload["prompt"].string())),
            "sub_agent_complete" => out.push(ParsedMessage::result(id, payload["response"].text(), at)),
            "tombstone" if payload["kind"] == "checkpoint_revert" && self.subagent.is_none() => {
                out.rewind(key, Undone::From(payload["effectiveFromMessageId"].string().to_owned()))
            }
            known if BOOKKEEPING.contains(&known) => {}
            other => out.unknown_type(other),
        }
    }
}

impl LineParser for Parser {
    fn record(&mut self, line: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let (record, first) = (json::parse(line)?, out.messages.len());
        let key = record.first_of(&["id"]).map_or_else(|| format!("{offset}:{}", hash(line.as_bytes())), str::to_owned);
        self.add(record.get("payload").unwrap_or(&record), &key, Time::parse(record["timestamp"].string()), out);
        out.messages[first..].iter_mut().for_each(|message| message.subagent.clone_from(&self.subagent));
        Ok(())
    }

    fn state(&self) -> Value {
        Value::Null
    }
}
