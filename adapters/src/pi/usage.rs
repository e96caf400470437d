//! The tokens of a reply, or of an entry for spending outside replies. A fork copies both with their times.

use schema::{Time, Usage};
use serde_json::Value;

use crate::json::Lenient;
use crate::usage::tokens;

pub fn of_entry(entry: &Value, key: &str, at: Option<Time>) -> Usage {
    let holder = entry.get("message").unwrap_or(entry);
    Usage::new(
        key,
        at,
        holder["model"].string(),
        tokens(&holder["usage"], ["input", "output", "cacheRead", "cacheWrite"]),
    )
}
