//! The files in `sessions/`: `session_<id>.json`, rewritten each turn, and the gateway's `<id>.jsonl`. Early versions
//! wrote them for every session, so they can be all that is left of one.

use std::path::Path;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use schema::Role;
use serde_json::{Value, json};

use super::messages;
use crate::json::{Lenient, parse};
use crate::source::name_at;
use crate::{Document, Log, Parsed};

pub const FOLDER: &str = "sessions";

/// The folder also holds an index, and dumps of failed requests with their headers. Neither is a log.
pub fn log_at(path: &Path) -> Option<Log> {
    let name = name_at(path, 0);
    let whole = name.strip_prefix("session_").and_then(|rest| rest.strip_suffix(".json"));
    let log = whole.map(|id| Log::new(id, name, Role::Export));
    log.or_else(|| Some(Log::new(name.strip_suffix(".jsonl")?, name, Role::PlainText)))
}

pub fn parse_file(document: &Document, out: &mut Parsed) {
    let (mut file, mut rows) = (Value::Null, Vec::new());
    if document.log.role == Role::Export {
        match parse(&String::from_utf8_lossy(document.bytes)) {
            Ok(whole) if whole["messages"].is_array() => file = whole,
            _ => return out.problem(0, "not a whole JSON file with a list of messages"),
        }
        rows = file["messages"].items().to_vec();
    } else {
        out.each_record(document.bytes, |_, row| rows.push(row));
    }
    rows.retain(Value::is_object);
    for row in rows.iter_mut().filter(|row| row["timestamp"].is_string()) {
        row["timestamp"] = seconds(&row["timestamp"]).into();
    }
    if let Some(last) = rows.last_mut().filter(|last| last["timestamp"].is_null()) {
        last["timestamp"] = seconds(&file["last_updated"]).into();
    }
    messages::read(&json!({"source": file["platform"], "started_at": seconds(&file["session_start"])}), &rows, out);
}

/// The files give local times with no zone. They are read as UTC, so that every machine derives the same.
fn seconds(time: &Value) -> Option<f64> {
    let time: DateTime = time.as_str()?.parse().ok()?;
    Some(Offset::UTC.to_timestamp(time).ok()?.as_duration().as_secs_f64())
}
