//! Keys for the messages of a log that has no ids and is rewritten whole.

use schema::{Kind, ParsedMessage, Time};

use crate::Parsed;

/// How many of its first characters tell a reply from the others of its turn.
const OPENING: usize = 24;

/// The prompt being answered. Keys depend on it and not on position, so that after a rewind the new messages stand
/// beside the old ones.
#[derive(Default)]
pub struct Turn {
    prompt: String,
}

impl Turn {
    pub fn begin(&mut self, kind: Kind, prompt: &str, at: Option<Time>, out: &mut Parsed) {
        self.prompt = out.key_by_text(prompt);
        out.push(ParsedMessage::new(&self.prompt, kind, prompt, at));
    }

    /// Adds prose. Only its opening counts for its key, so the key stays the same while the rest is written.
    pub fn say(&self, kind: Kind, text: &str, at: Option<Time>, out: &mut Parsed) {
        let opening: String = text.chars().take(OPENING).collect();
        let key = self.key(&format!("{kind} {opening}"), out);
        out.push(ParsedMessage::new(key, kind, text, at));
    }

    /// A key for whatever `identity` describes.
    pub fn key(&self, identity: &str, out: &mut Parsed) -> String {
        out.key_by_text(&format!("{} {identity}", self.prompt))
    }
}
