//! What a parser is given, and what it gives back.

use std::collections::{BTreeMap, HashMap};

use schema::{Entry, Header, Kind, Time};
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

#[derive(Default)]
pub struct Parsed {
    /// Carries over from the session's earlier logs and generations.
    pub header: Header,
    pub entries: Vec<Entry>,
    /// How often each record type that the parser does not know was met.
    pub unknown: BTreeMap<String, u64>,
    pub problems: Vec<Problem>,
    occurrences: HashMap<String, u32>,
}

impl Parsed {
    pub fn continuing(header: Header) -> Self {
        Self { header, ..Self::default() }
    }

    /// Adds a message, unless it is prose with no text. A call or a result counts even when empty.
    pub fn push(&mut self, entry: Entry) {
        if matches!(entry.kind, Kind::ToolCall | Kind::ToolResult) || !entry.text.trim().is_empty() {
            self.entries.push(entry);
        }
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
