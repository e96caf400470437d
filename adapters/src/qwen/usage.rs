//! A reply's tokens. Its prompt includes the cached ones.

use schema::{Time, Tokens, Usage};
use serde_json::Value;

use crate::json::Lenient;
use crate::usage::count;

pub fn of_reply(record: &Value, key: &str, at: Option<Time>) -> Usage {
    let [input, cache_read, candidates, thoughts, total] =
        ["prompt", "cachedContent", "candidates", "thoughts", "total"]
            .map(|name| count(&record["usageMetadata"][format!("{name}TokenCount")]));
    // Whether the candidates include the thoughts depends on the provider. The total tells.
    let output = if total > input { total - input } else { candidates + thoughts };
    let tokens = Tokens { input, output, cache_read, cache_write: 0 };
    Usage::new(key, at, record["model"].string(), tokens.without_cached_input())
}
