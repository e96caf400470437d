//! The records of `events.jsonl`. Everything is keyed by event ids, which survive a rewind's rewriting of the file.

use schema::{Header, Kind, ParsedMessage, Relation, Time, TitleSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::bookkeeping::is_bookkeeping;
use super::tools::{self, Awaited};
use super::usage::{self, Meter};
use crate::calls::Call;
use crate::json::{Field, Lenient, parse_raw};
use crate::recent::Recent;
use crate::text::{cut_tags, hash};
use crate::{LineParser, Parsed, Undone};

/// Blocks that Copilot sends in the person's role, not always with a `source`.
const WRAPPERS: &[&str] = &["skill-context", "system_notification", "system_reminder"];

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
    awaited: Recent<Awaited>,
    /// The hash of this turn's reasoning, which may be both in a reply and in an event of its own.
    reasoning: Option<String>,
    /// The key of the last message. A rewind cuts the file, so this is the last one that it kept.
    last_key: Option<String>,
    /// The repository in which the session started.
    first_repository: Option<String>,
    has_prompt: bool,
    meter: Meter,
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
        self.out.push(ParsedMessage::new(format!("{}:{kind}", self.id), kind, text.text(), self.at));
    }

    fn prompt(&mut self, from_person: bool) {
        let content = &self.data["content"];
        let (typed, injected) = cut_tags(&content.text(), WRAPPERS);
        if !from_person {
            self.say(Kind::Injected, content);
        } else if injected.is_empty() {
            self.say(Kind::User, content);
        } else {
            self.say(Kind::Injected, &injected.into());
            self.say(Kind::User, &typed.into());
        }
    }
}

impl LineParser for Parser {
    fn record(&mut self, record: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(record)?;
        let kind = record.r#type.get();
        let counts_tokens = usage::EVENTS.contains(&&*kind);
        if is_bookkeeping(&kind) && !counts_tokens {
            return Ok(());
        }
        let (data, first) = (&parse_raw(record.data)?, out.messages.len());
        let id = Some(record.id.get()).filter(|id| !id.is_empty()).unwrap_or_else(|| format!("@{offset}").into());
        // Before subagents had ids, their events named only the call that started them.
        let agent = record.agent_id.get();
        let thread = Some(&*agent).filter(|agent| !agent.is_empty()).or(data.first_of(&["parentToolCallId"]));
        let event = &mut Event { id: &id, at: Time::parse(&record.timestamp.get()), data, out };
        match &*kind {
            "user.message" => {
                let from_person =
                    matches!(data["source"].string(), "" | "user") && data["isAutopilotContinuation"] != true;
                event.prompt(from_person && thread.is_none());
                (self.reasoning, self.has_prompt) = (None, true);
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
            "session.start" | "session.resume" => self.locate(&data["context"], &mut out.header),
            "session.context_changed" => self.locate(data, &mut out.header),
            "session.title_changed" => out.header.set_title(TitleSource::Tool, data["title"].string()),
            "session.info" if data["infoType"] == "rewind" => out.rewind(&*id, Undone::After(self.last_key.clone())),
            "session.info" => note_fork(data, &mut out.header),
            _ if counts_tokens => self.meter.observe(&id, event.at, data, event.out),
            other => out.unknown_type(other),
        }
        for message in &mut out.messages[first..] {
            message.subagent = thread.map(str::to_owned);
            self.last_key = Some(message.key.clone());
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
            self.awaited.take(|call| request["toolCallId"] == call.native);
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
        if self.awaited.find(|call| call.native == native).is_some() {
            return;
        }
        let id = format!("{}:{native}", event.id);
        let call = Call { id: &id, tool: request.first_of(&["name", "toolName"]).unwrap_or_default(), at: event.at };
        let (message, awaited) = tools::call(&call, native, &request["arguments"].unwrapped());
        event.out.push(message);
        self.awaited.push(awaited);
    }

    fn result(&mut self, event: &mut Event) {
        let call = self.awaited.take(|call| event.data["toolCallId"] == call.native);
        let call = call.unwrap_or_else(|| Awaited { id: event.id.to_owned(), ..Awaited::default() });
        event.out.push(tools::result(call, event.data, event.at));
    }

    /// Work that goes on in another repository, as after `/cwd`, belongs to that one.
    fn locate(&mut self, context: &Value, header: &mut Header) {
        let (cwd, repository) = (context["cwd"].string(), context["gitRoot"].as_str());
        let is_elsewhere = header.cwd.as_deref().is_some_and(|start| start != cwd);
        let is_start = header.cwd.is_none() || self.first_repository.is_none() && !is_elsewhere;
        if is_start || !self.has_prompt && repository != self.first_repository.as_deref() {
            header.cwd.take_if(|_| !cwd.is_empty());
            header.start_in(cwd);
            self.first_repository = repository.map(str::to_owned);
        } else if repository == self.first_repository.as_deref() {
            header.moved_to = None;
        } else if let Some(repository) = repository {
            header.continue_in(repository);
        }
        if is_elsewhere {
            header.move_to(cwd);
        }
        header.set_branch(context["branch"].string());
        if let (None, None, Some(host), Some(name)) =
            (&header.remote, &header.moved_to, context["repositoryHost"].as_str(), context["repository"].as_str())
        {
            header.remote = Some(format!("https://{host}/{name}"));
        }
    }
}

/// Reads `Forked from "<name>" (<id>) as "<name>" (<id>).` A fork of a fork has both notes, and its own is the last.
fn note_fork(info: &Value, header: &mut Header) {
    let origin = info["message"].string().strip_prefix("Forked from ").and_then(|rest| rest.split_once(") as \""));
    if let Some((_, parent)) = origin.and_then(|(origin, _)| origin.rsplit_once('(')) {
        header.set_parent(Relation::Fork, parent);
    }
}
