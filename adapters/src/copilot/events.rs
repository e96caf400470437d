//! The records of `events.jsonl`. Everything is keyed by event ids, which survive a rewind's rewriting of the file.

use std::collections::VecDeque;

use schema::{Entry, Header, Kind, Relation, Time, TitleSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::tools::{self, Awaited};
use crate::calls::Call;
use crate::json::{Field, Lenient, parse_raw};
use crate::text::hash;
use crate::{LineParser, Parsed};

/// Openings of event types that hold no conversation, or only a copy of it.
const BOOKKEEPING: &[&str] = &[
    "abort",
    "assistant.intent",
    "assistant.turn_",
    "assistant.usage",
    "external_tool.",
    "hook.start",
    "permission.",
    "session.compaction_start",
    "session.mode_changed",
    "session.model_change",
    "session.permissions_changed",
    "session.plan_changed",
    "session.shutdown",
    "session.truncation",
    "session.usage_",
    "session.warning",
    "session.workspace_file_changed",
    "subagent.",
    "system.message",
];

/// How many unanswered calls are remembered.
const REMEMBERED: usize = 64;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    r#type: Field<'a>,
    id: Field<'a>,
    timestamp: Field<'a>,
    agent_id: Field<'a>,
    data: Option<&'a RawValue>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Parser {
    awaited: VecDeque<Awaited>,
    /// The hash of this turn's reasoning, which may be both in a reply and in an event of its own.
    reasoning: Option<String>,
}

/// Adds the messages of one event.
struct Event<'a> {
    id: &'a str,
    at: Option<Time>,
    data: &'a Value,
    out: &'a mut Parsed,
}

impl Event<'_> {
    fn say(&mut self, kind: Kind, text: &Value) {
        self.out.push(Entry::new(format!("{}:{kind}", self.id), kind, text.text(), self.at));
    }
}

impl LineParser for Parser {
    fn record(&mut self, record: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(record)?;
        let kind = record.r#type.get();
        if BOOKKEEPING.iter().any(|opening| kind.starts_with(opening)) {
            return Ok(());
        }
        let (data, first) = (&parse_raw(record.data)?, out.entries.len());
        let id = Some(record.id.get()).filter(|id| !id.is_empty()).unwrap_or_else(|| format!("@{offset}").into());
        // Before subagents had ids, their events named only the call that started them.
        let agent = record.agent_id.get();
        let thread = Some(&*agent).filter(|agent| !agent.is_empty()).or(data.first_of(&["parentToolCallId"]));
        let event = &mut Event { id: &id, at: Time::parse(&record.timestamp.get()), data, out };
        match &*kind {
            "user.message" => {
                let from_person =
                    matches!(data["source"].string(), "" | "user") && data["isAutopilotContinuation"] != true;
                event.say(if from_person && thread.is_none() { Kind::User } else { Kind::Injected }, &data["content"]);
                self.reasoning = None;
            }
            "assistant.message" => self.reply(event),
            "assistant.reasoning" => self.reason(&data["content"], event),
            "tool.execution_start" | "tool.user_requested" => self.call(data, event),
            "tool.execution_complete" => self.result(event),
            "session.task_complete" => event.say(Kind::Assistant, &data["summary"]),
            "session.compaction_complete" => event.say(Kind::Summary, &data["summaryContent"]),
            "session.error" => event.say(Kind::Injected, &data["message"]),
            "system.notification" | "skill.invoked" => event.say(Kind::Injected, &data["content"]),
            "hook.end" => event.say(Kind::Injected, &data["output"]["additionalContext"]),
            "session.start" | "session.resume" => locate(&data["context"], &mut out.header),
            "session.context_changed" => locate(data, &mut out.header),
            "session.title_changed" => out.header.set_title(TitleSource::Tool, data["title"].string()),
            "session.info" => note_fork(data, &mut out.header),
            other => out.unknown_type(other),
        }
        for entry in &mut out.entries[first..] {
            entry.thread = thread.map(str::to_owned);
        }
        Ok(())
    }

    fn state(&self) -> Value {
        serde_json::json!(self)
    }
}

impl Parser {
    fn reply(&mut self, event: &mut Event) {
        let data = event.data;
        self.reason(&data["reasoningText"], event);
        event.say(Kind::Assistant, &data["content"]);
        for request in data["toolRequests"].items() {
            // A call that was interrupted has no result, and its id may come again.
            self.awaited.retain(|call| request["toolCallId"] != call.native);
            self.call(request, event);
        }
    }

    fn reason(&mut self, text: &Value, event: &mut Event) {
        let mark = Some(hash(text.string().as_bytes()));
        if !text.string().is_empty() && self.reasoning != mark {
            self.reasoning = mark;
            event.say(Kind::Reasoning, text);
        }
    }

    /// A call is logged in the reply that asks for it, and again when it starts.
    fn call(&mut self, request: &Value, event: &mut Event) {
        let native = request["toolCallId"].string();
        if self.awaited.iter().any(|call| call.native == native) {
            return;
        }
        let id = format!("{}:{native}", event.id);
        let call = Call { id: &id, tool: request.first_of(&["name", "toolName"]).unwrap_or_default(), at: event.at };
        let (entry, awaited) = tools::call(&call, native, &request["arguments"].unwrapped());
        event.out.push(entry);
        self.awaited.push_back(awaited);
        self.awaited.drain(..self.awaited.len().saturating_sub(REMEMBERED));
    }

    fn result(&mut self, event: &mut Event) {
        let place = self.awaited.iter().position(|call| event.data["toolCallId"] == call.native);
        let call = place.and_then(|place| self.awaited.remove(place));
        let call = call.unwrap_or_else(|| Awaited { id: event.id.to_owned(), ..Awaited::default() });
        event.out.push(tools::result(call, event.data, event.at));
    }
}

fn locate(context: &Value, header: &mut Header) {
    header.start_in(context["cwd"].string());
    header.set_branch(context["branch"].string());
    if let (None, Some(host), Some(name)) =
        (&header.remote, context["repositoryHost"].as_str(), context["repository"].as_str())
    {
        header.remote = Some(format!("https://{host}/{name}"));
    }
}

/// Reads `Forked from "<name>" (<id>) as "<name>" (<id>).` A fork of a fork has both notes, and its own is the last.
fn note_fork(info: &Value, header: &mut Header) {
    let origin = info["message"].string().strip_prefix("Forked from ").and_then(|rest| rest.split_once(") as \""));
    if let Some((_, parent)) = origin.and_then(|(origin, _)| origin.rsplit_once('(')) {
        header.set_parent(Relation::Fork, parent);
    }
}
