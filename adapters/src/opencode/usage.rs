//! A reply's tokens. Its output leaves out the reasoning.

use schema::{Time, Tokens, Usage};
use serde_json::Value;

use crate::Parsed;
use crate::json::Lenient;
use crate::usage::count;

/// Takes a message's row and the rows of its parts.
pub fn add(row: &Value, parts: &[Value], out: &mut Parsed) {
    let data = &row["data"];
    let at = data["time"]["created"].as_i64().or(row["time_created"].as_i64()).and_then(Time::from_millis);
    let model = data.first_of(&["modelID"]).unwrap_or(data["model"]["id"].string());
    // Each step's last part has its tokens, and the message repeats those of its last step.
    let steps = parts.iter().map(|part| &part["data"]["tokens"]).filter(|counts| counts.is_object());
    let steps: Vec<_> = steps.collect();
    for (place, counts) in if steps.is_empty() { vec![&data["tokens"]] } else { steps }.into_iter().enumerate() {
        let tokens = Tokens {
            input: count(&counts["input"]),
            output: count(&counts["output"]) + count(&counts["reasoning"]),
            cache_read: count(&counts["cache"]["read"]),
            cache_write: count(&counts["cache"]["write"]),
        };
        // A fork's copy has new ids, but the same time.
        let message = at.map_or_else(|| row["id"].string().to_owned(), |at| at.to_string());
        out.spend(Usage::new(format!("{message}:{place}:{}", tokens.output), at, model, tokens));
    }
}
