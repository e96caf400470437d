//! What a parser is given, and what it gives back.

use std::collections::{BTreeMap, HashMap};

use schema::{Header, Kind, ParsedMessage, Time, Tokens, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Log, json, jsonl, text};

/// One generation of a log that is parsed whole.
pub struct Document<'a> {
    pub log: &'a Log,
    /// Where it was last seen, relative to the home directory and with forward slashes.
    pub path: &'a str,
    pub bytes: &'a [u8],
    /// The file's time when it was read.
    pub modified_at: Time,
}

/// Input that could not be parsed. Its bytes are kept all the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub offset: u64,
    pub message: String,
}

/// A record of a transcript which tells that earlier turns were taken back.
#[derive(Clone, Debug, PartialEq)]
pub struct Rewind {
    /// Unique in its session and the same in each copy of the log, so that the rewind is applied once.
    pub key: String,
    pub undone: Undone,
}

/// Where the rewound messages begin. They end before the record that tells of the rewind.
#[derive(Clone, Debug, PartialEq)]
pub enum Undone {
    /// At the message with this key.
    From(String),
    /// After the message with this key, or at the very start.
    After(Option<String>),
    /// At the first message with this `ordinal` or a higher one.
    FromOrdinal(i64),
}

#[derive(Default)]
pub struct Parsed {
    /// Carries over from the session's earlier logs and generations.
    pub header: Header,
    pub messages: Vec<ParsedMessage>,
    pub usage: Vec<Usage>,
    /// Only for transcripts. A log that is parsed whole marks its messages itself.
    pub rewinds: Vec<Rewind>,
    /// How often each record type that the parser does not know was met.
    pub unknown: BTreeMap<String, u64>,
    pub problems: Vec<Problem>,
    /// How often `key_by_text` has seen each text, by its hash.
    occurrences: HashMap<String, u32>,
}

impl Parsed {
    pub fn continuing(header: Header) -> Self {
        Self { header, ..Self::default() }
    }

    /// Adds a message, unless it is prose with no text. A call or a result counts even when empty.
    pub fn push(&mut self, parsed: ParsedMessage) {
        if matches!(parsed.kind, Kind::ToolCall | Kind::ToolResult) || !parsed.text.trim().is_empty() {
            self.messages.push(parsed);
        }
    }

    /// Adds a model's call, unless it has no tokens: tools log zeros for what they have not counted.
    pub fn spend(&mut self, usage: Usage) {
        self.usage.extend(Some(usage).filter(|usage| usage.tokens != Tokens::default()));
    }

    pub fn rewind(&mut self, key: impl Into<String>, undone: Undone) {
        self.rewinds.push(Rewind { key: key.into(), undone });
    }

    /// Marks the messages from index `first` on as taken back.
    pub fn mark_rewound(&mut self, first: usize) {
        self.messages[first..].iter_mut().for_each(|message| message.rewound = true);
    }

    pub fn unknown_type(&mut self, name: &str) {
        *self.unknown.entry(name.chars().take(60).collect()).or_default() += 1;
    }

    pub fn problem(&mut self, offset: u64, message: impl ToString) {
        self.problems.push(Problem { offset, message: message.to_string() });
    }

    /// A key for a message of a document that has no native id: its text, and how often that came before.
    pub fn key_by_text(&mut self, text: &str) -> String {
        let hash = text::hash(text.as_bytes());
        let count = self.occurrences.entry(hash.clone()).or_default();
        *count += 1;
        format!("{hash}:{count}")
    }

    /// Visits each record of a JSON-lines document. Damage is noted, except in a last line still being written.
    pub fn each_record(&mut self, bytes: &[u8], mut visit: impl FnMut(&mut Self, Value)) {
        let mut offset = 0;
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let read = jsonl::records(line, |record| json::parse(record).map(|value| visit(self, value)));
            if let (Err(error), true) = (read, line.ends_with(b"\n")) {
                self.problem(offset, error);
            }
            offset += line.len() as u64;
        }
    }
}
