//! The records of a rollout, in all three of its generations.
//!
//! Most things are logged twice: as the model saw them (`response_item`) and as the person did (`event_msg`). Prose
//! is taken from the second and calls from the first. Prose is keyed by time and text, which alone survive a migration.

use std::collections::VecDeque;

use schema::{Action, Entry, Kind, Relation, Time, TitleSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{prompts, tools};
use crate::calls::Call;
use crate::json::{Field, Lenient, parse};
use crate::text::hash;
use crate::{LineParser, Parsed};

/// Types of record and payload that hold no conversation, or only a copy of it.
const BOOKKEEPING: &[&str] = &[
    "additional_tools",
    "collab_agent_interaction_end",
    "collab_agent_spawn_end",
    "collab_close_end",
    "collab_waiting_end",
    "compaction",
    "context_compacted",
    "dynamic_tool_call_request",
    "dynamic_tool_call_response",
    "entered_review_mode",
    "error",
    "exec_command_end",
    "ghost_snapshot",
    "image_generation_call",
    "inter_agent_communication_metadata",
    "mcp_tool_call_end",
    "patch_apply_end",
    "sub_agent_activity",
    "task_complete",
    "task_started",
    "thread_rolled_back",
    "thread_settings_applied",
    "token_count",
    "token_usage_record",
    "tool_search_call",
    "tool_search_output",
    "turn_aborted",
    "turn_context",
    "web_search_end",
    "world_state",
];

/// How many direct calls are remembered, to know their second record when it comes.
const REMEMBERED: usize = 64;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    r#type: Field<'a>,
    record_type: Field<'a>,
    timestamp: Field<'a>,
    ordinal: Option<i64>,
    payload: Option<&'a RawValue>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Parser {
    has_header: bool,
    /// Whether commands and edits inside scripts are logged as items.
    itemized: bool,
    /// Whether the prompts are another agent's.
    delegated: bool,
    /// Records before this one are a subagent's copy of its parent's history.
    own_from: Option<i64>,
    direct_calls: VecDeque<String>,
}

/// Ordinals repeat after a rewind, so the time counts too.
pub fn is_shared(line: &[u8], before: i64, until: Time) -> bool {
    let mut shared = false;
    let _ = crate::jsonl::records(line, |text| {
        let record: Record = serde_json::from_str(text)?;
        let is_later = Time::parse(&record.timestamp.get()).is_some_and(|at| at > until);
        shared = record.ordinal.is_some_and(|ordinal| ordinal < before) && !is_later;
        Ok(())
    });
    shared
}

/// Adds the messages of one record.
struct Line<'a> {
    at: Option<Time>,
    offset: u64,
    out: &'a mut Parsed,
}

impl Line<'_> {
    fn key(&self, kind: Kind, text: &str) -> String {
        format!("{kind}:{}:{}", self.at.map_or(self.offset as i64, Time::millis), hash(text.as_bytes()))
    }

    fn say(&mut self, kind: Kind, text: &str) {
        self.out.push(Entry::new(self.key(kind, text), kind, text, self.at));
    }
}

impl LineParser for Parser {
    fn record(&mut self, text: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(text)?;
        let stream = record.r#type.get();
        let inherited = record.ordinal.zip(self.own_from).is_some_and(|(ordinal, own_from)| ordinal < own_from);
        if inherited || BOOKKEEPING.contains(&&*stream) || !record.record_type.get().is_empty() {
            return Ok(());
        }
        // The first generation has bare items, with no envelope.
        let payload = record.payload.map_or(text, RawValue::get);
        // Codex writes the type first, which saves parsing the many payloads that are not needed.
        let leading_type = payload.strip_prefix(r#"{"type":""#).and_then(|rest| rest.split('"').next());
        if leading_type.is_some_and(|name| BOOKKEEPING.contains(&name)) {
            return Ok(());
        }
        let (payload, first) = (parse(payload)?, out.entries.len());
        if BOOKKEEPING.contains(&payload["type"].string()) {
            return Ok(());
        }
        let mut line = Line { at: Time::parse(&record.timestamp.get()), offset, out };
        match (&*stream, record.payload.is_none()) {
            ("session_meta", false) | ("", true) => self.header(&payload, &mut line),
            ("event_msg", false) => self.event(&payload, &mut line),
            ("compacted", false) => line.say(Kind::Summary, prompts::summary(payload["message"].string())),
            ("response_item", false) => self.item(&payload, false, &mut line),
            (_, true) => self.item(&payload, true, &mut line),
            (other, false) => line.out.unknown_type(other),
        }
        out.entries[first..].iter_mut().for_each(|entry| entry.ordinal = record.ordinal);
        Ok(())
    }

    fn state(&self) -> Value {
        serde_json::json!(self)
    }
}

impl Parser {
    fn header(&mut self, meta: &Value, line: &mut Line) {
        // A second header is the parent's, copied along with its history.
        if std::mem::replace(&mut self.has_header, true) {
            return;
        }
        let header = &mut line.out.header;
        header.start_in(meta["cwd"].string());
        header.set_branch(meta["git"]["branch"].string());
        header.remote = meta["git"]["repository_url"].as_str().map(str::to_owned).or(header.remote.take());
        header.started_at = header.started_at.or(Time::parse(meta["timestamp"].string()));
        let subagent = &meta["source"]["subagent"];
        self.itemized = meta["history_mode"] == "paginated";
        self.delegated = !subagent.is_null() || meta["thread_source"] == "subagent";
        self.own_from = meta["subagent_history_start_ordinal"].as_i64();
        if let Some(origin) = meta["forked_from_id"].as_str() {
            header.mark(origin);
        }
        if self.delegated {
            let parent = subagent["thread_spawn"]["parent_thread_id"].as_str();
            header.parent = parent.or(meta.first_of(&["parent_thread_id", "forked_from_id"])).map(str::to_owned);
            header.relation =
                Some(if subagent["other"] == "guardian" { Relation::ApprovalReview } else { Relation::Subagent });
        } else if let (Some(parent), None) = (meta["forked_from_id"].as_str(), &header.parent) {
            header.set_parent(Relation::Fork, parent);
            header.shares_before = meta["history_base"]["end_ordinal_exclusive"].as_i64();
        }
    }

    fn prompt(&self, text: &str, line: &mut Line) {
        let (typed, injected) = prompts::split(text);
        line.say(Kind::Injected, &injected);
        line.say(if self.delegated { Kind::Injected } else { Kind::User }, &typed);
    }

    fn event(&mut self, event: &Value, line: &mut Line) {
        match event["type"].string() {
            "user_message" => self.prompt(event["message"].string(), line),
            "agent_message" if event["message"] == "Compact task completed" => {}
            "agent_message" => line.say(Kind::Assistant, event["message"].string()),
            "agent_reasoning" | "agent_reasoning_raw_content" => line.say(Kind::Reasoning, event["text"].string()),
            "thread_name_updated" => line.out.header.set_title(TitleSource::Tool, event["thread_name"].string()),
            "item_completed" => self.completed(&event["item"], line),
            "exited_review_mode" => {}
            other => line.out.unknown_type(other),
        }
    }

    fn completed(&mut self, item: &Value, line: &mut Line) {
        match item["type"].string() {
            "UserMessage" => self.prompt(&item["content"].text(), line),
            "AgentMessage" => line.say(Kind::Assistant, &item["content"].text()),
            "Reasoning" => {
                for part in item["summary_text"].items().iter().chain(item["raw_content"].items()) {
                    line.say(Kind::Reasoning, part.string());
                }
            }
            "Plan" => {
                let text = item["text"].string();
                line.out.push(
                    Entry::new(line.key(Kind::Assistant, text), Kind::Assistant, text, line.at).with([Action::Plan]),
                );
            }
            _ if self.direct_calls.iter().any(|call| item["id"] == *call) => {}
            _ => line.out.entries.extend(tools::completed(item, line.at).into_iter().flatten()),
        }
    }

    /// With `bare`, the log has no events, so prose is taken from the items too.
    fn item(&mut self, item: &Value, bare: bool, line: &mut Line) {
        let id = item["call_id"]
            .as_str()
            .map_or_else(|| line.key(Kind::ToolCall, &item["action"].to_string()), str::to_owned);
        match item["type"].string() {
            "message" if bare && item["role"] == "user" => self.prompt(&item["content"].text(), line),
            "message" if bare && item["role"] == "assistant" => line.say(Kind::Assistant, &item["content"].text()),
            "reasoning" if bare => line.say(Kind::Reasoning, &item["summary"].text()),
            "message" if item["role"] == "developer" || item["role"] == "user" => {
                let injected = |part: &&str| item["role"] == "developer" || prompts::split(part).0.is_empty();
                for part in item["content"].items().iter().map(|part| part["text"].string()).filter(injected) {
                    line.say(Kind::Injected, part);
                }
            }
            "message" | "reasoning" => {}
            "agent_message" => line.say(Kind::Injected, &item["content"].text()),
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                let (namespace, name) = (item["namespace"].string(), item["name"].as_str().unwrap_or("shell"));
                let qualified = format!("{}__{name}", namespace.trim_end_matches('_'));
                let call =
                    Call { id: &id, tool: if namespace.starts_with("mcp__") { &qualified } else { name }, at: line.at };
                let arguments = [&item["input"], &item["action"]].into_iter().find(|value| !value.is_null());
                let arguments = arguments.map_or_else(|| item["arguments"].unwrapped(), std::borrow::Cow::Borrowed);
                line.out.push(tools::call(&call, &arguments, self.itemized));
                self.direct_calls.push_back(id);
                self.direct_calls.drain(..self.direct_calls.len().saturating_sub(REMEMBERED));
            }
            "function_call_output" | "custom_tool_call_output" => {
                line.out.push(tools::result(&id, &item["output"], line.at))
            }
            "web_search_call" => {
                line.out.push(Call { id: &id, tool: "web_search", at: line.at }.other(&item["action"]))
            }
            other => line.out.unknown_type(other),
        }
    }
}
