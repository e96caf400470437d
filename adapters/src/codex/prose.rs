//! The prompts, goals, replies and reasoning of a rollout, and the turns that they make.

use schema::{Action, Kind, ParsedMessage, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::import::ImportedTurn;
use super::prompts;
use super::record::Line;
use super::streams::Streams;
use crate::Undone;
use crate::json::Lenient;
use crate::recent::Recent;
use crate::text::hash;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prose {
    /// Whether the prompts are another agent's.
    pub delegated: bool,
    streams: Streams,
    imported: Option<ImportedTurn>,
    /// The key of each turn's prompt. A rollback counts turns from the end.
    turns: Recent<String, 256>,
    /// The hash of the current goal's objective, which is logged again with each change of status.
    goal: Option<String>,
}

impl Prose {
    pub fn begin_turn(&mut self, event: &Value, line: &mut Line) {
        self.imported = ImportedTurn::begin(event, line);
    }

    pub fn imported_time(&self) -> Option<Time> {
        self.imported.as_ref()?.at
    }

    pub fn roll_back(&mut self, turns: usize, line: &mut Line) {
        if let Some(first) = self.turns.take_newest(turns) {
            line.out.rewind(first.clone(), Undone::From(first));
        }
    }

    /// A goal that changes within a turn was set by the agent.
    pub fn goal(&mut self, event: &Value, line: &mut Line) {
        let objective = event["goal"]["objective"].string().trim();
        let digest = Some(hash(format!("{} {objective}", event["goal"]["createdAt"]).as_bytes()));
        if std::mem::replace(&mut self.goal, digest.clone()) != digest && event["turnId"].is_null() {
            line.say(self.prompt_kind(), objective);
        }
    }

    pub fn prompt_event(&mut self, text: &str, line: &mut Line) {
        if self.streams.prompt_event(text) {
            self.prompt(text, line);
        }
    }

    pub fn reply_event(&mut self, text: &str, line: &mut Line) {
        self.agent_acts(line);
        if let Some(turn) = &mut self.imported {
            turn.reply(text, line);
            self.imported.take_if(|_| text == ImportedTurn::LAST_MESSAGE);
        } else if self.streams.reply_event(text) {
            line.say(Kind::Assistant, text);
        }
    }

    pub fn reasoning(&mut self, text: &str, line: &mut Line) {
        self.agent_acts(line);
        if !self.streams.items_only {
            line.say(Kind::Reasoning, text);
        }
    }

    pub fn reasoning_item(&mut self, text: &str, line: &mut Line) {
        self.agent_acts(line);
        if self.streams.items_only {
            line.say(Kind::Reasoning, text);
        }
    }

    /// With `has_summaries`, a reply without an event can be a compaction's summary, which has a record of its own.
    pub fn message_item(&mut self, item: &Value, has_summaries: bool, line: &mut Line) {
        if self.imported.is_some() {
            return;
        }
        if item["role"] == "assistant" {
            self.agent_acts(line);
            let text = item["content"].text();
            let is_logged_elsewhere = has_summaries || text.contains("<proposed_plan>");
            if (self.streams.items_only || !is_logged_elsewhere) && self.streams.reply_item(&text) {
                line.say(Kind::Assistant, &text);
            }
            return;
        }
        let kinds = &item["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
        let mut typed = Vec::new();
        for (n, part) in item["content"].items().iter().map(|part| part["text"].string()).enumerate() {
            if item["role"] != "user" || prompts::split(part).0.is_empty() {
                line.say(Kind::Injected, part);
            } else if kinds[n].as_str().map_or_else(|| prompts::may_be_typed(part), |kind| kind == "user.text") {
                typed.push(part);
            }
        }
        let typed = typed.join("\n");
        if !typed.is_empty() && self.streams.prompt_item(&typed, line.at) {
            self.prompt(&typed, line);
        }
    }

    /// Adds the prompt that was held back, if its event has not come by the time that the agent acts.
    pub fn agent_acts(&mut self, line: &mut Line) {
        if let Some(held) = self.streams.agent_acts() {
            self.prompt(&held.text, &mut Line { at: held.at, offset: line.offset, out: line.out });
        }
    }

    fn prompt_kind(&self) -> Kind {
        if self.delegated { Kind::Injected } else { Kind::User }
    }

    fn prompt(&mut self, text: &str, line: &mut Line) {
        let first = line.out.messages.len();
        let (answers, text) = prompts::answers(text);
        if !answers.is_empty() {
            let lines: Vec<_> = answers.iter().map(|(question, answer)| format!("{question} → {answer}")).collect();
            let shown = lines.join("\n");
            let result = ParsedMessage::result(&line.key(Kind::User, &shown), shown, line.at);
            line.out
                .push(result.with(answers.into_iter().map(|(question, answer)| Action::Answer { question, answer })));
        }
        if self.imported.is_some() {
            ImportedTurn::prompt(&text, line);
        } else {
            let (typed, injected) = prompts::split(&text);
            line.say(Kind::Injected, &injected);
            line.say(self.prompt_kind(), &typed);
        }
        if let Some(message) = line.out.messages[first..].last() {
            self.turns.push(message.key.clone());
        }
    }
}
