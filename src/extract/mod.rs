//! Finds facts in a session's messages, one message at a time and with no model.
//!
//! Nothing here looks ahead, so any split of a log into syncs gives the same facts. What takes the whole session, or
//! later ones, to tell is left to `events`.

mod calls;
mod commits;
pub mod facts;
mod offers;
mod prompts;
mod prose;
pub mod runners;
mod shortlist;
pub mod stored;
mod todos;
mod turns;

pub use facts::Facts;
use facts::{Evidence, Fact};
pub use runners::shell::commands as shell_commands;
use schema::{Author, Detail, Entry, Time};
use serde::{Deserialize, Serialize};

use crate::text;

/// The longest text of an event, in characters.
pub const QUOTE: usize = 400;

/// A message, already masked. The extractor is never shown an injected one.
pub struct Seen<'a> {
    pub position: u32,
    pub id: i64,
    pub at: Time,
    pub entry: &'a Entry,
}

impl Seen<'_> {
    /// A fact that quotes this message.
    fn fact(&self, evidence: Evidence, author: Author, text: &str) -> Fact {
        let text = text::clip(text, QUOTE);
        Fact { message: self.id, at: self.at, author, text, detail: Detail::default(), evidence }
    }
}

/// Saved with the read position, so it must stay small however long the session is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Extractor {
    calls: calls::Calls,
    todos: todos::TodoList,
    turns: turns::Turns,
}

impl Extractor {
    pub fn observe(&mut self, seen: &Seen, facts: &mut Facts) {
        self.calls.observe(seen, facts);
        self.todos.observe(seen, facts);
        self.turns.observe(seen, facts);
    }
}
