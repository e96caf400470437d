//! A reply's tokens. Each of its lines repeats them, with the output so far, and so does a fork's copy.

use schema::{Time, Usage};
use serde_json::Value;

use crate::Parsed;
use crate::json::Lenient;
use crate::usage::{ANTHROPIC, count, tokens};

pub fn add(usage: &Value, reply: &str, model: &str, at: Option<Time>, out: &mut Parsed) {
    let call = |key: String, model: &str, counts: &Value| Usage {
        cache_write_1h: count(&counts["cache_creation"]["ephemeral_1h_input_tokens"]),
        web_searches: count(&counts["server_tool_use"]["web_search_requests"]),
        is_fast: counts["speed"] == "fast",
        ..Usage::new(key, at, model, tokens(counts, ANTHROPIC))
    };
    // The reply's counts are the sum of its own iterations. Those of an advisor or a compaction come on top.
    let (own, others): (Vec<_>, Vec<_>) =
        usage["iterations"].items().iter().partition(|step| step["type"] == "message");
    out.spend(Usage { is_sum: own.len() > 1, ..call(reply.to_owned(), model, usage) });
    for (place, step) in others.into_iter().enumerate().filter(|_| !own.is_empty()) {
        out.spend(call(format!("{reply}:{place}"), step.first_of(&["model"]).unwrap_or(model), step));
    }
}
