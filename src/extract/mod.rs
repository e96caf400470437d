//! Finds facts in a session's messages, one message at a time and with no model.
//!
//! Nothing here looks ahead, so any split of a log into syncs gives the same facts. A later message can amend or
//! withdraw an earlier one's facts. Whatever depends on the whole session, or on later ones, is left to
//! `recall::events`.

mod calls;
mod commits;
pub mod facts;
mod offers;
mod prompts;
mod prose;
pub mod runners;
mod statements;
pub mod terms;
mod todos;
mod turns;

pub use facts::Facts;
use facts::{Evidence, Fact};
pub use prompts::split as typed_and_pasted;
pub use prose::plain as without_markup;
pub use runners::shell::commands as shell_commands;
use schema::{Author, Detail, Time};
use serde::{Deserialize, Serialize};

use crate::base::text;

/// The longest text of an event, in characters.
pub const QUOTE: usize = 400;

/// A message, already masked. The extractor is never shown an injected one.
pub struct Seen<'a> {
    pub position: u32,
    pub id: schema::MessageId,
    pub at: Time,
    pub message: &'a crate::base::mask::MaskedMessage,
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
        if !seen.message.rewound {
            self.todos.observe(seen, facts);
            self.turns.observe(seen, facts);
        }
    }
}

/// Whether a file holds prose and no code.
pub fn is_document(path: &str) -> bool {
    [".md", ".mdx", ".rst", ".txt"].iter().any(|ending| path.to_ascii_lowercase().ends_with(ending))
}

/// Whether a file is a plan. Writing one prepares work and does none.
pub fn is_plan_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.ends_with(".md") && path.split(|c: char| !c.is_alphanumeric()).any(|word| matches!(word, "plan" | "plans"))
}
