//! A session's tokens, of which its row has only the sum.

use schema::{Time, Usage};
use serde_json::Value;

use crate::json::Lenient;
use crate::usage::tokens;

const NAMES: [&str; 4] = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"];

pub fn of_session(session: &Value) -> Usage {
    let at = session["started_at"].as_f64().and_then(Time::from_seconds);
    Usage::new(session["id"].string(), at, session["model"].string(), tokens(session, NAMES)).summed()
}
