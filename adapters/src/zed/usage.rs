//! A thread's tokens. Only their sum is complete: the list beside it has one entry for each prompt, not for each call.

use schema::{Time, Usage};
use serde_json::Value;

use crate::json::Lenient;
use crate::usage::{ANTHROPIC, tokens};

pub const TOTAL: &str = "cumulative_token_usage";

pub fn of_thread(row: &Value) -> Usage {
    let at = row.first_of(&["created_at", "updated_at"]).and_then(Time::parse);
    Usage::new(row["id"].string(), at, row["model"]["model"].string(), tokens(&row[TOTAL], ANTHROPIC)).summed()
}
