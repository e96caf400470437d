//! The records of a rollout, in all three versions of its format.
//!
//! Most things are logged twice: as the model saw them (`response_item`) and as the person did (`event_msg`). Prose
//! is taken from the second and calls from the first.

use std::borrow::Cow;

use schema::{Action, Kind, ParsedMessage, Relation, Time, TitleSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::prose::Prose;
use super::record::{BOOKKEEPING, BOOKKEEPING_ITEMS, Line, Record};
use super::usage::{self, Meter};
use super::{prompts, tools};
use crate::calls::Call;
use crate::json::{Lenient, parse};
use crate::recent::Recent;
use crate::{LineParser, Parsed, Undone};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Parser {
    has_header: bool,
    /// Whether commands and edits inside scripts are logged as items.
    itemized: bool,
    /// Records with a lower ordinal than this are a subagent's copy of its parent's history.
    own_from: Option<i64>,
    /// The ids of calls that were read already, so that an `item_completed` which repeats one is skipped.
    direct_calls: Recent<String>,
    prose: Prose,
    meter: Meter,
}

impl LineParser for Parser {
    fn record(&mut self, text: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(text)?;
        let stream = record.r#type.get();
        let inherited = record.ordinal.zip(self.own_from).is_some_and(|(ordinal, own_from)| ordinal < own_from);
        // The first format has bare items, with no envelope.
        let payload = record.payload.map_or(text, RawValue::get);
        // Codex writes the type first, which saves parsing the many payloads that are not needed.
        let leading_type = payload.strip_prefix(r#"{"type":""#).and_then(|rest| rest.split('"').next());
        self.meter.observe(
            &usage::kind(leading_type, &stream, payload),
            payload,
            &record.timestamp.get(),
            inherited,
            out,
        );
        if inherited || BOOKKEEPING.contains(&&*stream) || !record.record_type.get().is_empty() {
            return Ok(());
        }
        if leading_type.is_some_and(|name| BOOKKEEPING.contains(&name)) {
            return Ok(());
        }
        let (payload, first) = (parse(payload)?, out.messages.len());
        if BOOKKEEPING.contains(&payload["type"].string()) {
            return Ok(());
        }
        let logged_at = Time::parse(&record.timestamp.get());
        let mut line = Line { at: logged_at, offset, out };
        if payload["type"] == "task_started" {
            self.prose.begin_turn(&payload, &mut line);
            return Ok(());
        }
        line.at = self.prose.imported_time().or(logged_at);
        match (&*stream, record.payload.is_none()) {
            ("session_meta", false) | ("", true) => self.header(&payload, &mut line),
            ("event_msg", false) => self.event(&payload, &mut line),
            ("compacted", false) => line.say(Kind::Summary, prompts::summary(payload["message"].string())),
            ("response_item", false) => self.item(&payload, false, &mut line),
            (_, true) => self.item(&payload, true, &mut line),
            (other, false) => line.out.unknown_type(other),
        }
        out.messages[first..].iter_mut().for_each(|message| message.ordinal = record.ordinal);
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
        self.prose.delegated = !subagent.is_null() || meta["thread_source"] == "subagent";
        self.own_from = meta["subagent_history_start_ordinal"].as_i64();
        if let Some(origin) = meta["forked_from_id"].as_str() {
            header.add_fork_key(origin);
        }
        if self.prose.delegated {
            let parent = subagent["thread_spawn"]["parent_thread_id"].as_str();
            header.parent = parent.or(meta.first_of(&["parent_thread_id", "forked_from_id"])).map(str::to_owned);
            header.relation =
                Some(if subagent["other"] == "guardian" { Relation::ApprovalReview } else { Relation::Subagent });
        } else if let (Some(parent), None) = (meta["forked_from_id"].as_str(), &header.parent) {
            header.set_parent(Relation::Fork, parent);
            header.shares_before = meta["history_base"]["end_ordinal_exclusive"].as_i64();
        } else if let Some(end) = meta["history_base"]["end_ordinal_exclusive"].as_i64() {
            // After a rewind the thread goes on in a new file, from this point of its history.
            line.out.rewind(format!("{}:{end}", meta["timestamp"].string()), Undone::FromOrdinal(end));
        }
    }

    fn event(&mut self, event: &Value, line: &mut Line) {
        match event["type"].string() {
            kind @ ("user_message" | "agent_message") if !event["message"].is_string() => {
                line.out.unknown_type(&format!("{kind} with no text"))
            }
            "user_message" => self.prose.prompt_event(event["message"].string(), line),
            "agent_message" if event["message"] == "Compact task completed" => {}
            "agent_message" => self.prose.reply_event(event["message"].string(), line),
            "agent_reasoning" | "agent_reasoning_raw_content" => self.prose.reasoning(event["text"].string(), line),
            "thread_goal_updated" => self.prose.goal(event, line),
            "thread_rolled_back" => self.prose.roll_back(event["num_turns"].as_u64().unwrap_or(0) as usize, line),
            "thread_name_updated" => line.out.header.set_title(TitleSource::Tool, event["thread_name"].string()),
            "item_completed" => self.completed(&event["item"], line),
            "exited_review_mode" => {}
            other => line.out.unknown_type(other),
        }
    }

    fn completed(&mut self, item: &Value, line: &mut Line) {
        match item["type"].string() {
            "UserMessage" => self.prose.prompt_event(&item["content"].text(), line),
            "AgentMessage" => self.prose.reply_event(&item["content"].text(), line),
            "Reasoning" => {
                for part in item["summary_text"].items().iter().chain(item["raw_content"].items()) {
                    self.prose.reasoning(part.string(), line);
                }
            }
            "Plan" => {
                let text = item["text"].string();
                let plan = ParsedMessage::new(line.key(Kind::Assistant, text), Kind::Assistant, text, line.at);
                line.out.push(plan.with([Action::Plan]));
            }
            _ if self.direct_calls.find(|call| item["id"] == *call).is_some() => {}
            known if BOOKKEEPING_ITEMS.contains(&known) => {}
            other => match tools::completed(item, line.at) {
                Some(messages) => line.out.messages.extend(messages),
                None => line.out.unknown_type(&format!("item {other}")),
            },
        }
    }

    /// With `bare`, the log is in the first format, which has no events.
    fn item(&mut self, item: &Value, bare: bool, line: &mut Line) {
        let id = item["call_id"]
            .as_str()
            .map_or_else(|| line.key(Kind::ToolCall, &item["action"].to_string()), str::to_owned);
        match item["type"].string() {
            "message" if bare && item["role"] == "user" => self.prose.prompt_event(&item["content"].text(), line),
            "message" if bare && item["role"] == "assistant" => line.say(Kind::Assistant, &item["content"].text()),
            "reasoning" if bare => line.say(Kind::Reasoning, &item["summary"].text()),
            "message" => self.prose.message_item(item, self.itemized, line),
            "reasoning" => self.prose.reasoning_item(&item["summary"].text(), line),
            "agent_message" => line.say(Kind::Injected, &item["content"].text()),
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                self.prose.agent_acts(line);
                line.out.push(self.call(&id, item, line.at));
                self.direct_calls.push(id);
            }
            // The objective of a `/goal` is shown to the model as the output of no call.
            "function_call_output" if item["name"] == "goal_objective" => {
                line.say(Kind::Injected, &item["output"].text())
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

    fn call(&self, id: &str, item: &Value, at: Option<Time>) -> ParsedMessage {
        let (namespace, name) = (item["namespace"].string(), item["name"].as_str().unwrap_or("shell"));
        let qualified = format!("{}__{name}", namespace.trim_end_matches('_'));
        let call = Call { id, tool: if namespace.starts_with("mcp__") { &qualified } else { name }, at };
        let arguments = [&item["input"], &item["action"]].into_iter().find(|value| !value.is_null());
        tools::call(&call, &arguments.map_or_else(|| item["arguments"].unwrapped(), Cow::Borrowed), self.itemized)
    }
}
