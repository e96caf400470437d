//! Turns the records of a Claude Code transcript into messages.

use schema::{Kind, ParsedMessage, Relation, TitleSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::moves::Moves;
use super::prompts::{self, Said};
use super::queue::Queue;
use super::record::{BOOKKEEPING, Message, Record};
use super::rewinds::Rewinds;
use super::tools::Tools;
use super::usage;
use crate::calls::Call;
use crate::json::{Lenient, parse_raw};
use crate::text::{hash, prompt_hash};
use crate::{LineParser, Parsed};

/// How many titles of other sessions are kept.
const LEAF_TITLES: usize = 64;

/// How many of a session's last record ids are kept, for a title in another log to refer to.
const LEAVES: usize = 12;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Parser {
    /// The key of the session, if this is a subagent's file.
    subagent: Option<String>,
    /// The session's id, if the log was filed under the whole name of a set-aside transcript.
    native_id: Option<String>,
    tools: Tools,
    queue: Queue,
    rewinds: Rewinds,
    moves: Moves,
    /// The call that stands for the person's last `!command`.
    shell_call: Option<String>,
    /// The first record of the subagent that is running inline.
    inline_subagent: Option<String>,
    /// Whether a reply since the start or the last compaction has given the session a fork key.
    has_fork_key: bool,
}

impl LineParser for Parser {
    fn record(&mut self, record: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(record)?;
        let uuid = record.uuid.get();
        let key = if uuid.is_empty() { format!("@{offset}") } else { uuid.into_owned() };
        let (first, first_usage) = (out.messages.len(), out.usage.len());
        out.header.start_in(&record.cwd.get());
        match &*record.r#type.get() {
            kind @ ("user" | "assistant") if record.message.is_none() => {
                out.unknown_type(&format!("{kind} with no message"))
            }
            "user" => self.user(&record, record.message()?, &key, out)?,
            "assistant" => self.assistant(&record, record.message()?, &key, out),
            "attachment" => self.attachment(&record, &key, out)?,
            "queue-operation" => {
                if let Some((digest, text)) = self.queue.apply(&record.operation.get(), &record.content.get()) {
                    let key = format!("queued:{}:{digest}", record.timestamp.get());
                    self.mid_turn_input(&record, &digest, &text, &key, out);
                }
            }
            "system" if record.subtype.get() == "local_command" => {
                self.input(&record, &record.content.get(), &key, out)
            }
            "system" => {}
            "ai-title" => out.header.set_title(TitleSource::Tool, &record.ai_title.get()),
            "custom-title" => out.header.set_title(TitleSource::Person, &record.custom_title.get()),
            "summary" if out.header.leaf_titles.len() < LEAF_TITLES && !record.summary.get().trim().is_empty() => {
                out.header.leaf_titles.insert(record.leaf_uuid.get().into_owned(), record.summary.get().into_owned());
            }
            "summary" => {}
            "relocated" => {
                self.moves.relocate(&record.relocated_cwd.get(), self.tools.is_changing_worktree(), &mut out.header)
            }
            known if BOOKKEEPING.contains(&known) => {}
            other => out.unknown_type(other),
        }
        self.rewinds.follow(&record);
        self.attribute(&record, &key, first, out);
        if record.is_sidechain.is_true() {
            out.usage[first_usage..].iter_mut().for_each(|usage| usage.subagent.clone_from(&self.inline_subagent));
        }
        Ok(())
    }

    fn state(&self) -> Value {
        serde_json::json!(self)
    }
}

impl Parser {
    pub fn new(session: &str, state: Option<Value>) -> Self {
        let fresh = || Self {
            subagent: session.contains("agent-").then(|| session.to_owned()),
            native_id: session.split_once(super::ORPHANED).map(|(id, _)| id.to_owned()),
            ..Self::default()
        };
        state.and_then(|state| serde_json::from_value(state).ok()).unwrap_or_else(fresh)
    }

    /// Notes what the record says of its session, and which subagent the messages from `first` on belong to.
    fn attribute(&mut self, record: &Record, key: &str, first: usize, out: &mut Parsed) {
        out.header.set_branch(&record.git_branch.get());
        out.header.native_id = self.native_id.take().or(out.header.native_id.take());
        // Up to version 2.0, a session's title is in a later log, which names one of the session's last records.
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
            if self.inline_subagent.is_none() || record.parent_uuid.get().is_empty() {
                self.inline_subagent = Some(key.to_owned());
            }
            out.messages[first..].iter_mut().for_each(|parsed| parsed.subagent.clone_from(&self.inline_subagent));
        } else if out.header.parent.is_none()
            && let Some(parent) = parse_raw(record.forked_from).unwrap_or_default()["sessionId"].as_str()
        {
            out.header.set_parent(Relation::Fork, parent);
        }
    }

    fn is_delegated(&self, record: &Record) -> bool {
        record.is_sidechain.is_true() || self.subagent.is_some()
    }

    fn user(&mut self, record: &Record, message: Message, key: &str, out: &mut Parsed) -> serde_json::Result<()> {
        let (at, origin) = (record.time(), parse_raw(record.origin)?);
        for block in message.content.items().iter().filter(|block| block["type"] == "tool_result") {
            out.push(self.tools.result(block, record.tool_use_result, at));
        }
        let text = message.content.text();
        if record.is_compact_summary.is_true() {
            let (preamble, summary) = prompts::split_summary(&text);
            out.push(ParsedMessage::new(format!("{key}:around"), Kind::Injected, preamble, at));
            out.push(ParsedMessage::new(key, Kind::Summary, summary.trim(), at));
            self.has_fork_key = false;
        } else if let Some(result) = self.tools.task_end(&text, at) {
            out.push(result);
        } else if record.is_meta.is_true() || origin["kind"].as_str().is_some_and(|kind| kind != "human") {
            // The caveat opens what a built-in command logs, so it is the record that follows a rewind.
            if text.starts_with("<local-command-caveat>") && !self.is_delegated(record) {
                self.rewinds.input(record, key, false, out);
            }
            out.push(ParsedMessage::new(key, Kind::Injected, text, at));
        } else if !text.is_empty() {
            self.input(record, &text, key, out);
        }
        Ok(())
    }

    /// Takes what the person entered between turns.
    fn input(&mut self, record: &Record, text: &str, key: &str, out: &mut Parsed) {
        let is_prompt = self.say(record, text, key, out);
        if !self.is_delegated(record) {
            self.rewinds.input(record, key, is_prompt, out);
        }
        // A fork copies this record of a `/cd`, but not `relocated`.
        if text.starts_with("<local-command-stdout>Moved to ") {
            self.moves.relocate(&record.cwd.get(), false, &mut out.header);
        }
    }

    fn mid_turn_input(&mut self, record: &Record, digest: &str, text: &str, key: &str, out: &mut Parsed) {
        if let Some(result) = self.tools.task_end(text, record.time()) {
            out.push(result);
        } else if self.queue.deliver(digest) {
            self.say(record, text, key, out);
        }
    }

    /// Adds the messages of a text in the person's role. Returns whether it holds a prompt.
    fn say(&mut self, record: &Record, text: &str, key: &str, out: &mut Parsed) -> bool {
        let at = record.time();
        if self.is_delegated(record) {
            out.push(ParsedMessage::new(key, Kind::Injected, text, at));
            return false;
        }
        match prompts::classify(text) {
            Said::Prompt { typed, injected } => {
                let is_prompt = !typed.is_empty();
                if is_prompt && out.header.first_prompt.is_none() {
                    out.header.first_prompt = prompt_hash(out.header.cwd.as_deref(), at, &typed);
                }
                out.push(ParsedMessage::new(format!("{key}:around"), Kind::Injected, injected, at));
                out.push(ParsedMessage::new(key, Kind::User, typed, at));
                return is_prompt;
            }
            Said::ShellCommand(command) => {
                self.shell_call = Some(key.to_owned());
                out.push(Call { id: key, tool: "Bash", at }.command(&command));
            }
            Said::ShellOutput(output) => {
                out.push(ParsedMessage::result(self.shell_call.take().as_deref().unwrap_or(key), output, at))
            }
        }
        false
    }

    fn assistant(&mut self, record: &Record, message: Message, key: &str, out: &mut Parsed) {
        let at = record.time();
        if record.is_api_error_message.is_true() || message.model.get() == "<synthetic>" {
            return out.push(ParsedMessage::new(key, Kind::Injected, message.content.text(), at));
        }
        let reply = message.id.get();
        usage::add(&message.usage, if reply.is_empty() { key } else { &reply }, &message.model.get(), at, out);
        if !self.has_fork_key && !reply.is_empty() {
            out.header.add_fork_key(&reply);
            self.has_fork_key = true;
        }
        out.push(ParsedMessage::new(key, Kind::Assistant, message.content.string(), at));
        for (n, block) in message.content.items().iter().enumerate() {
            let prose = |kind, field: &str| ParsedMessage::new(format!("{key}:{n}"), kind, block[field].string(), at);
            match block["type"].string() {
                "text" => out.push(prose(Kind::Assistant, "text")),
                "thinking" => out.push(prose(Kind::Reasoning, "thinking")),
                "tool_use" | "server_tool_use" => {
                    let call = Call { id: block["id"].string(), tool: block["name"].string(), at };
                    out.push(self.tools.call(&call, &block["input"]));
                }
                // The advice is empty where the service encrypted it.
                "advisor_tool_result" => out.push(ParsedMessage::result(
                    block["tool_use_id"].string(),
                    block["content"]["text"].string(),
                    at,
                )),
                "redacted_thinking" | "fallback" => {}
                other => out.unknown_type(&format!("block {other}")),
            }
        }
    }

    fn attachment(&mut self, record: &Record, key: &str, out: &mut Parsed) -> serde_json::Result<()> {
        let attachment = record.attachment()?;
        if attachment.r#type.get() == "queued_command" {
            let text = parse_raw(attachment.prompt)?.text();
            if matches!(&*attachment.command_mode.get(), "" | "prompt") {
                self.mid_turn_input(record, &hash(text.as_bytes()), &text, key, out);
            } else {
                out.messages.extend(self.tools.task_end(&text, record.time()));
            }
        }
        Ok(())
    }
}
