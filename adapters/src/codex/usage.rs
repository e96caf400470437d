//! The tokens of a rollout. A `token_count` event has the last call's and a running total, and is often repeated.
//! `token_usage_record` says the same again.

use std::borrow::Cow;

use schema::{Time, Tokens, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Parsed;
use crate::json::{Lenient, parse};
use crate::usage::tokens;

const NAMES: [&str; 4] = ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    model: String,
    is_fast: bool,
    /// The turn's id, or in logs without those the id of the first thread of a line of forks. A fork replays its
    /// parent's events under new times, but with these ids and the same totals.
    scope: String,
    total: Option<Tokens>,
    /// Whether the model has said anything in this log.
    has_answered: bool,
}

/// The type of a record's payload, or else of the record. `leading_type` is the payload's, if that is its first field.
pub fn kind<'a>(leading_type: Option<&'a str>, stream: &'a str, payload: &str) -> Cow<'a, str> {
    match (leading_type, stream) {
        (None, "event_msg" | "response_item") => parse(payload).unwrap_or_default()["type"].string().to_owned().into(),
        _ => leading_type.unwrap_or(stream).into(),
    }
}

impl Meter {
    /// An `inherited` record is a copy of the parent's.
    pub fn observe(&mut self, kind: &str, payload: &str, timestamp: &str, inherited: bool, out: &mut Parsed) {
        let fields = || parse(payload).unwrap_or_default();
        match kind {
            "session_meta" => self.scope = fields().first_of(&["forked_from_id", "id"]).unwrap_or_default().to_owned(),
            "turn_context" | "task_started" => self.configure(&fields()),
            "thread_settings_applied" => self.configure(&fields()["thread_settings"]),
            "reasoning" | "agent_message" | "function_call" | "custom_tool_call" => self.has_answered = true,
            "message" => self.has_answered |= payload.contains(r#""output_text""#),
            "token_count" => {
                let call = self.call(&fields()["info"], Time::parse(timestamp));
                call.filter(|_| !inherited).into_iter().for_each(|call| out.spend(call));
            }
            _ => {}
        }
    }

    fn configure(&mut self, settings: &Value) {
        if let Some(model) = settings.first_of(&["model"]) {
            model.clone_into(&mut self.model);
        }
        if let Some(turn) = settings.first_of(&["turn_id"]) {
            turn.clone_into(&mut self.scope);
        }
        if let Some(tier) = settings.get("service_tier") {
            self.is_fast = matches!(tier.string(), "fast" | "priority");
        }
    }

    fn call(&mut self, info: &Value, at: Option<Time>) -> Option<Usage> {
        let read = |name: &str| {
            info.get(name)
                .filter(|counts| counts.is_object())
                .map(|counts| tokens(counts, NAMES).without_cached_input())
        };
        let (total, last) = (read("total_token_usage")?, read("last_token_usage"));
        let before = self.total.replace(total);
        // A thread that goes on from another log may open by repeating that log's last event.
        let is_carried_over = before.is_none() && !self.has_answered && last.is_some_and(|last| last != total);
        if before == Some(total) || is_carried_over {
            return None;
        }
        let key = format!("{}:{}:{}", self.scope, total.prompt(), total.output);
        let tokens = last.unwrap_or_else(|| total.since(before.unwrap_or_default()));
        Some(Usage { is_fast: self.is_fast, ..Usage::new(key, at, &self.model, tokens) })
    }
}
