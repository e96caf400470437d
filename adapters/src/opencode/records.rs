//! The lines that a session is kept as, from whichever store: its own row, then each message followed by its parts.
//!
//! A line is a row, with the name of its table in `table`. The JSON files are kept as the rows that they became.

use serde_json::{Map, Value, json};

use crate::json::Lenient;
use crate::{document, scrub};

/// What is kept of a row's `data`. The rest is bookkeeping, or comes from the provider and may hold a credential.
pub const FIELDS: &[&str] = &[
    "agent",
    "callID",
    "command",
    "content",
    "description",
    "error",
    "exit",
    "filename",
    "files",
    "finish",
    "id",
    "ignored",
    "location",
    "mime",
    "model",
    "modelID",
    "name",
    "outcome",
    "output",
    "parentID",
    "prompt",
    "providerID",
    "role",
    "state",
    "status",
    "summary",
    "synthetic",
    "text",
    "time",
    "tokens",
    "tool",
    "type",
    "url",
];

/// A row's `data` or a file's content. What is no JSON reads as null, which the parser reports.
pub fn body(text: &str) -> Value {
    document::parse(text.as_bytes()).unwrap_or_default()
}

/// Where a session is reverted to. The rest of that record is a diff of the files.
pub fn revert(record: &Value) -> Value {
    scrub::only(record, &["messageID", "partID"])
}

pub fn record(table: &str, row: Value) -> Value {
    let mut record = json!({ "table": table });
    for (column, value) in into_fields(row) {
        record[&column] = match value {
            Value::String(text) if column == "data" => allowed(body(&text)),
            value if column == "data" => allowed(value),
            value => value,
        };
    }
    record
}

fn allowed(data: Value) -> Value {
    if !data.is_object() {
        return Value::Null;
    }
    let fields = into_fields(data).into_iter().filter(|(name, _)| FIELDS.contains(&name.as_str()));
    let narrowed = fields.filter_map(|(name, value)| {
        let value = match (name.as_str(), value) {
            // The whole error holds the provider's response, with its headers.
            ("error", error @ Value::Object(_)) => {
                error["data"].first_of(&["message"]).or(error.first_of(&["message", "name", "type"])).into()
            }
            // On a prompt, this repeats the turn's edits as diffs.
            ("summary", Value::Object(_)) => return None,
            ("content", Value::Array(items)) => items.into_iter().map(allowed).collect(),
            (_, value) => value,
        };
        Some((name, value))
    });
    Value::Object(narrowed.collect())
}

fn into_fields(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}
