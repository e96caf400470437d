//! Compaction flags a session's rows and then inserts those that it keeps again, with nothing to mark them as copies.

use std::collections::HashMap;

use serde_json::Value;

use crate::json::Lenient;

/// Rows that are inserted together get times a microsecond apart. No two turns are as close as this, in seconds.
const SAME_BATCH: f64 = 1e-4;

/// The rows that are not copies. A copy equals a compacted row, and has that row's time or came in a batch; a person
/// who repeats an earlier prompt does neither.
pub fn originals(rows: &[Value]) -> Vec<&Value> {
    let time = |n: usize| rows.get(n).and_then(|row| row["timestamp"].as_f64());
    let close = |a: Option<f64>, b: Option<f64>| a.zip(b).is_some_and(|(a, b)| (a - b).abs() < SAME_BATCH);
    let mut compacted = HashMap::<_, Vec<Option<f64>>>::new();
    let mut originals = Vec::new();
    for (n, row) in rows.iter().enumerate() {
        let (at, times) = (time(n), compacted.entry(identity(row)).or_default());
        let batched = close(at, n.checked_sub(1).and_then(time)) || close(at, time(n + 1));
        if times.is_empty() || !(batched || times.contains(&at)) {
            originals.push(row);
        }
        if row["compacted"] == 1 {
            times.push(at);
        }
    }
    originals
}

/// What a copy has in common with its row. Compaction shortens tools' arguments and output, so those do not count.
fn identity(row: &Value) -> (&str, &str, Vec<String>) {
    let role = row["role"].string();
    let calls = row["tool_calls"].unwrapped().items().iter().map(|call| call["id"].string().to_owned()).collect();
    (role, row[if role == "tool" { "tool_call_id" } else { "content" }].string(), calls)
}
