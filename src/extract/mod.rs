//! Finds facts in a session's messages, one message at a time and with no model.

mod facts;

use std::collections::VecDeque;

pub use facts::Facts;
use facts::{Fact, FactKey};
use schema::{Action, Author, Detail, Entry, EventKind, Kind, Time};
use serde::{Deserialize, Serialize};

use crate::text;

/// The longest text of an event, in characters.
const QUOTE: usize = 400;

/// How many facts may await the result of their call.
const AWAITING: usize = 64;

/// A message, already masked. The extractor is never shown an injected one.
pub struct Seen<'a> {
    pub position: u32,
    pub id: i64,
    pub at: Time,
    pub entry: &'a Entry,
}

/// Saved with the read position, so it must stay small however long the session is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Extractor {
    awaiting: VecDeque<(String, FactKey, Fact)>,
}

impl Extractor {
    pub fn observe(&mut self, seen: &Seen, facts: &mut Facts) {
        let call = seen.entry.call.clone().unwrap_or_default();
        if seen.entry.kind == Kind::ToolResult {
            self.settle(&call, &seen.entry.actions, facts);
        }
        for (slot, action) in (0..).zip(&seen.entry.actions) {
            let (kind, text, detail) = match action {
                Action::Run(command) => (EventKind::Command, command, Detail::default()),
                Action::Edit { path, change } => (
                    EventKind::FileChange,
                    path,
                    Detail { path: Some(path.clone()), change: Some(*change), ..Detail::default() },
                ),
                _ => continue,
            };
            let fact = Fact {
                kind,
                message: seen.id,
                at: seen.at,
                author: Author::Agent,
                text: text::clip(text, QUOTE),
                detail,
            };
            facts.put((seen.position, slot), fact.clone());
            if seen.entry.kind == Kind::ToolCall {
                self.awaiting.truncate(AWAITING - 1);
                self.awaiting.push_front((call.clone(), (seen.position, slot), fact));
            }
        }
    }

    fn settle(&mut self, call: &str, outcome: &[Action], facts: &mut Facts) {
        let exit_code =
            outcome.iter().find_map(|action| if let Action::Exit(code) = action { Some(*code) } else { None });
        let failed = outcome.iter().any(|action| matches!(action, Action::Failed | Action::Rejected(_)));
        for (_, key, fact) in self.awaiting.iter().filter(|(awaited, ..)| awaited == call) {
            if fact.kind == EventKind::Command {
                facts.put(*key, Fact { detail: Detail { exit_code, ..Detail::default() }, ..fact.clone() });
            } else if failed || exit_code.is_some_and(|code| code != 0) {
                facts.withdraw(*key);
            }
        }
        self.awaiting.retain(|(awaited, ..)| awaited != call);
    }
}
