//! The text of a reply.

use schema::{Kind, ParsedMessage, Time};

use crate::Parsed;
use crate::text::split_thinking;

/// Adds a reply. Local models often open it with their reasoning, in tags, which becomes a message of its own.
pub fn push(key: &str, text: &str, at: Option<Time>, out: &mut Parsed) {
    let (thought, reply) = split_thinking(text);
    out.push(ParsedMessage::new(format!("{key}:thinking"), Kind::Reasoning, thought, at));
    out.push(ParsedMessage::new(key, Kind::Assistant, reply, at));
}
