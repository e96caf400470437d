//! A message in the person's role, split into what was typed and what the tool added.

use schema::{Kind, ParsedMessage, Time};

use crate::Parsed;
use crate::text::hash;

#[derive(Default)]
pub struct Prompt {
    pub typed: String,
    pub injected: String,
}

impl Prompt {
    pub fn new(typed: &str, injected: &str) -> Self {
        Self { typed: typed.trim().to_owned(), injected: injected.trim().to_owned() }
    }

    /// Takes what is between `<tag …>` and `</tag>` as typed, and the rest as injected.
    pub fn wrapped_in(text: &str, tag: &str) -> Option<Self> {
        let (before, rest) = text.split_once(&format!("<{tag}"))?;
        let (_attributes, rest) = rest.split_once('>').filter(|_| rest.starts_with(['>', ' ']))?;
        let (typed, after) = rest.rsplit_once(&format!("</{tag}>"))?;
        Some(Self::new(typed, &[before, after].concat()))
    }

    /// Adds both parts. `kind` is that of the typed one, which is not `User` where an agent wrote the prompt.
    pub fn push(self, key: &str, kind: Kind, at: Option<Time>, out: &mut Parsed) {
        out.push(ParsedMessage::new(key, kind, self.typed, at));
        out.push(ParsedMessage::new(format!("{key}:injected"), Kind::Injected, self.injected, at));
    }
}

/// The kind of a session's prompts. Those of a subagent are written by its parent.
pub fn prompt_kind(is_subagent: bool) -> Kind {
    if is_subagent { Kind::Injected } else { Kind::User }
}

/// A value that a session shares with its copies (see `Header::fork_keys`), made of the first prompt's time and text.
/// It is for tools that give copied messages new ids but keep their times.
pub fn fork_key(first_prompt: &ParsedMessage) -> Option<String> {
    Some(format!("{}:{}", first_prompt.at?.millis(), hash(first_prompt.text.as_bytes())))
}
