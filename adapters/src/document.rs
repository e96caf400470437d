//! Files that are one JSON document.

use std::path::Path;

use serde_json::Value;

use crate::source::read_file;
use crate::{Document, Parsed, json, jsonl};

impl Document<'_> {
    /// The content as JSON. Where it is none, that is noted as a problem and the value is null.
    pub(crate) fn json(&self, out: &mut Parsed) -> Value {
        // Tools create a file before they write to it.
        if self.bytes.is_empty() {
            return Value::Null;
        }
        parse(self.bytes).unwrap_or_else(|| {
            out.problem(0, "not a whole JSON document");
            Value::Null
        })
    }
}

/// A small file that describes a log. One that is missing or damaged reads as null.
pub fn read(path: &Path) -> Value {
    read_file(path).ok().and_then(|bytes| parse(&bytes)).unwrap_or_default()
}

/// Parses JSON as JavaScript writes it, with halves of surrogate pairs.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    json::parse(text).or_else(|_| json::parse(&jsonl::without_lone_surrogates(text))).ok()
}
