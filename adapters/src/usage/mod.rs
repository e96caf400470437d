//! Reads counts of tokens. Each tool's own habits are in its module `usage`.

#[cfg(test)]
mod tests;

use schema::Tokens;
use serde_json::Value;

/// A larger count is damage, and would overflow a sum.
const LARGEST: u64 = 1 << 40;

/// The names that Anthropic's API gives the counts, and many tools after it.
pub const ANTHROPIC: [&str; 4] =
    ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

/// The names that tools written in TypeScript tend to give them.
pub const CAMEL_CASE: [&str; 4] = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"];

/// 0 where it is absent, as tools leave out zeros.
pub fn count(value: &Value) -> u64 {
    value.as_u64().filter(|count| *count < LARGEST).unwrap_or(0)
}

/// `names` are those of the fields for input, output, cache reads and cache writes.
pub fn tokens(object: &Value, names: [&str; 4]) -> Tokens {
    let [input, output, cache_read, cache_write] = names.map(|name| count(&object[name]));
    Tokens { input, output, cache_read, cache_write }
}
