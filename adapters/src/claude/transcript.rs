//! The records of a Claude Code transcript.

use std::collections::VecDeque;

use schema::{Entry, Kind, Relation, Time, TitleSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::prompts::{self, Said};
use super::tools::{self, Awaited};
use crate::calls::Call;
use crate::json::{Field, Lenient, parse_raw};
use crate::text::hash;
use crate::{LineParser, Parsed};

/// Record types that hold no conversation, or only a copy of it.
const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "bridge-session",
    "call-started",
    "cost-state",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "relocated",
    "tools-used",
    "worktree-state",
];

/// How many unanswered calls and queued prompts are remembered.
const REMEMBERED: usize = 64;

/// How far from a session's end the record that its title names may be.
const LEAVES: usize = 12;

/// Most bytes of a log are in fields that are never needed, so these stay unparsed until they are.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    r#type: Field<'a>,
    subtype: Field<'a>,
    uuid: Field<'a>,
    parent_uuid: Field<'a>,
    timestamp: Field<'a>,
    session_id: Field<'a>,
    cwd: Field<'a>,
    git_branch: Field<'a>,
    is_sidechain: Field<'a>,
    is_meta: Field<'a>,
    is_compact_summary: Field<'a>,
    is_api_error_message: Field<'a>,
    ai_title: Field<'a>,
    custom_title: Field<'a>,
    summary: Field<'a>,
    leaf_uuid: Field<'a>,
    version: Field<'a>,
    operation: Field<'a>,
    content: Field<'a>,
    origin: Option<&'a RawValue>,
    forked_from: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
    attachment: Option<&'a RawValue>,
    tool_use_result: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    id: Field<'a>,
    model: Field<'a>,
    content: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Attachment<'a> {
    r#type: Field<'a>,
    command_mode: Field<'a>,
    prompt: Option<&'a RawValue>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Parser {
    /// The key of the session, if this is a subagent's file.
    subagent: Option<String>,
    awaited: VecDeque<(String, Awaited)>,
    /// Prompts typed mid-turn and not yet taken, each with the hash of its text.
    queued: VecDeque<(String, String)>,
    /// Hashes of mid-turn prompts that have had one of the two records which may carry them.
    delivered: VecDeque<String>,
    /// The call that stands for the person's last `!command`.
    shell_call: Option<String>,
    /// The first record of the subagent that is running inline.
    inline_thread: Option<String>,
    /// Whether a reply since the start or the last compaction has marked the history.
    marked: bool,
}

fn remember<T>(queue: &mut VecDeque<T>, item: T) {
    queue.push_back(item);
    queue.drain(..queue.len().saturating_sub(REMEMBERED));
}

impl LineParser for Parser {
    fn record(&mut self, record: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(record)?;
        let uuid = record.uuid.get();
        let key = if uuid.is_empty() { format!("@{offset}") } else { uuid.into_owned() };
        let first = out.entries.len();
        match &*record.r#type.get() {
            "user" => self.user(&record, message(&record)?, &key, out)?,
            "assistant" => self.assistant(&record, message(&record)?, &key, out),
            "attachment" => self.attachment(&record, &key, out)?,
            "queue-operation" => self.queue(&record, out),
            "system" if record.subtype.get() == "local_command" => {
                self.prompt(&record, &record.content.get(), &key, out)
            }
            "system" => {}
            "ai-title" => out.header.set_title(TitleSource::Tool, &record.ai_title.get()),
            "custom-title" => out.header.set_title(TitleSource::Person, &record.custom_title.get()),
            "summary" if out.header.leaf_titles.len() < REMEMBERED && !record.summary.get().trim().is_empty() => {
                out.header.leaf_titles.insert(record.leaf_uuid.get().into_owned(), record.summary.get().into_owned());
            }
            "summary" => {}
            known if BOOKKEEPING.contains(&known) => {}
            other => out.unknown_type(other),
        }
        self.place(&record, &key, first, out);
        Ok(())
    }

    fn state(&self) -> Value {
        serde_json::json!(self)
    }
}

fn message<'a>(record: &Record<'a>) -> serde_json::Result<Message<'a>> {
    serde_json::from_str(record.message.map_or("{}", RawValue::get))
}

fn time(record: &Record) -> Option<Time> {
    Time::parse(&record.timestamp.get())
}

impl Parser {
    pub fn new(session: &str, state: Option<Value>) -> Self {
        let fresh = || Self { subagent: session.contains("agent-").then(|| session.to_owned()), ..Self::default() };
        state.and_then(|state| serde_json::from_value(state).ok()).unwrap_or_else(fresh)
    }

    /// Notes where the record was written, and whose the entries from `first` on are.
    fn place(&mut self, record: &Record, key: &str, first: usize, out: &mut Parsed) {
        out.header.start_in(&record.cwd.get());
        out.header.set_branch(&record.git_branch.get());
        // Up to 2.0, a later log gives the title, to whichever session holds a certain record.
        let version = record.version.get();
        if (version.starts_with("1.") || version.starts_with("2.0.")) && !record.is_sidechain.is_true() {
            out.header.leaves.push(key.to_owned());
            out.header.leaves.drain(..out.header.leaves.len().saturating_sub(LEAVES));
        }
        if let Some(session) = &self.subagent {
            let logged = record.session_id.get();
            let (parent, name) = session.split_once('/').unwrap_or((&logged, session));
            if out.header.parent.is_none() && !parent.is_empty() {
                out.header.set_parent(Relation::Subagent, parent);
                out.header.native_id = Some(name.to_owned());
            }
        } else if record.is_sidechain.is_true() {
            if self.inline_thread.is_none() || record.parent_uuid.get().is_empty() {
                self.inline_thread = Some(key.to_owned());
            }
            out.entries[first..].iter_mut().for_each(|entry| entry.thread.clone_from(&self.inline_thread));
        } else if out.header.parent.is_none()
            && let Some(parent) = parse_raw(record.forked_from).unwrap_or_default()["sessionId"].as_str()
        {
            out.header.set_parent(Relation::Fork, parent);
        }
    }

    fn user(&mut self, record: &Record, message: Message, key: &str, out: &mut Parsed) -> serde_json::Result<()> {
        let at = time(record);
        let results = || message.content.items().iter().filter(|block| block["type"] == "tool_result");
        let waiting =
            |block: &Value| self.awaited.iter().find(|(id, _)| block["tool_use_id"] == *id).map(|(_, kind)| *kind);
        let awaited: Vec<_> = results().map(waiting).collect();
        let details = parse_raw(record.tool_use_result.filter(|_| awaited.contains(&Some(Awaited::Answers))))?;
        let origin = parse_raw(record.origin)?;
        for (block, awaited) in results().zip(awaited) {
            self.awaited.retain(|(id, _)| block["tool_use_id"] != *id);
            out.push(tools::result(block, awaited, &details, at));
        }
        let text = message.content.text();
        if record.is_compact_summary.is_true() {
            let (preamble, summary) = prompts::split_summary(&text);
            out.push(Entry::new(format!("{key}:around"), Kind::Injected, preamble, at));
            out.push(Entry::new(key, Kind::Summary, summary.trim(), at));
            self.marked = false;
        } else if record.is_meta.is_true() || origin["kind"].as_str().is_some_and(|kind| kind != "human") {
            out.push(Entry::new(key, Kind::Injected, text, at));
        } else {
            self.prompt(record, &text, key, out);
        }
        Ok(())
    }

    fn prompt(&mut self, record: &Record, text: &str, key: &str, out: &mut Parsed) {
        let at = time(record);
        if record.is_sidechain.is_true() || self.subagent.is_some() {
            return out.push(Entry::new(key, Kind::Injected, text, at));
        }
        match prompts::classify(text) {
            Said::Prompt { typed, injected } => {
                out.push(Entry::new(format!("{key}:around"), Kind::Injected, injected, at));
                out.push(Entry::new(key, Kind::User, typed, at));
            }
            Said::ShellCommand(command) => {
                self.shell_call = Some(key.to_owned());
                out.push(Call { id: key, tool: "Bash", at }.command(&command));
            }
            Said::ShellOutput(output) => {
                out.push(Entry::result(self.shell_call.take().as_deref().unwrap_or(key), output, at))
            }
        }
    }

    fn assistant(&mut self, record: &Record, message: Message, key: &str, out: &mut Parsed) {
        let at = time(record);
        if record.is_api_error_message.is_true() || message.model.get() == "<synthetic>" {
            return out.push(Entry::new(key, Kind::Injected, message.content.text(), at));
        }
        let reply = message.id.get();
        if !self.marked && !reply.is_empty() {
            out.header.mark(&reply);
            self.marked = true;
        }
        out.push(Entry::new(key, Kind::Assistant, message.content.string(), at));
        for (n, block) in message.content.items().iter().enumerate() {
            match block["type"].string() {
                "text" => out.push(Entry::new(format!("{key}:{n}"), Kind::Assistant, block["text"].string(), at)),
                "thinking" => {
                    out.push(Entry::new(format!("{key}:{n}"), Kind::Reasoning, block["thinking"].string(), at))
                }
                "tool_use" | "server_tool_use" => {
                    let call = Call { id: block["id"].string(), tool: block["name"].string(), at };
                    let (entry, awaited) = tools::call(&call, &block["input"]);
                    out.push(entry);
                    if let Some(awaited) = awaited {
                        remember(&mut self.awaited, (call.id.to_owned(), awaited));
                    }
                }
                "redacted_thinking" => {}
                other => out.unknown_type(&format!("block {other}")),
            }
        }
    }

    fn attachment(&mut self, record: &Record, key: &str, out: &mut Parsed) -> serde_json::Result<()> {
        let attachment: Attachment = serde_json::from_str(record.attachment.map_or("{}", RawValue::get))?;
        if attachment.r#type.get() == "queued_command" && matches!(&*attachment.command_mode.get(), "" | "prompt") {
            let text = parse_raw(attachment.prompt)?.text();
            self.mid_turn_prompt(record, hash(text.as_bytes()), &text, key, out);
        }
        Ok(())
    }

    /// A prompt that is removed from the queue went to the model mid-turn, and has no user record.
    fn queue(&mut self, record: &Record, out: &mut Parsed) {
        let text = record.content.get();
        let mark = hash(text.as_bytes());
        let place = if text.is_empty() { Some(0) } else { self.queued.iter().position(|(queued, _)| *queued == mark) };
        match &*record.operation.get() {
            "enqueue" => remember(&mut self.queued, (mark, text.into_owned())),
            "remove" => {
                let queued = place.and_then(|place| self.queued.remove(place));
                let (mark, text) = queued.filter(|_| text.is_empty()).unwrap_or((mark, text.into_owned()));
                let key = format!("queued:{}:{mark}", record.timestamp.get());
                self.mid_turn_prompt(record, mark, &text, &key, out);
            }
            "dequeue" => drop(place.and_then(|place| self.queued.remove(place))),
            _ => self.queued.clear(),
        }
    }

    fn mid_turn_prompt(&mut self, record: &Record, mark: String, text: &str, key: &str, out: &mut Parsed) {
        match self.delivered.iter().position(|delivered| *delivered == mark) {
            Some(place) => drop(self.delivered.remove(place)),
            None => {
                remember(&mut self.delivered, mark);
                self.prompt(record, text, key, out);
            }
        }
    }
}
