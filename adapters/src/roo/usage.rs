//! A task's tokens, of which its summary has the sum. It names no model.

use schema::{Time, Usage};
use serde_json::Value;

use crate::usage::tokens;

pub fn of_task(summary: &Value, id: &str) -> Usage {
    let tokens = tokens(summary, ["tokensIn", "tokensOut", "cacheReads", "cacheWrites"]);
    // Whether the input includes the cached tokens depends on the version. An input smaller than those cannot.
    let includes_cached = tokens.input >= tokens.cache_read + tokens.cache_write;
    let at = summary["ts"].as_i64().and_then(Time::from_millis);
    Usage::new(id, at, "", if includes_cached { tokens.without_cached_input() } else { tokens }).summed()
}
