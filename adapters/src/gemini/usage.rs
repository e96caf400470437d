//! A reply's tokens. Its output leaves out the thoughts.

use schema::{Time, Tokens, Usage};
use serde_json::Value;

use crate::json::Lenient;
use crate::usage::count;

pub fn of_reply(record: &Value, id: &str, at: Option<Time>) -> Usage {
    let [input, output, cached, thoughts, tool, total] =
        ["input", "output", "cached", "thoughts", "tool", "total"].map(|name| count(&record["tokens"][name]));
    let tokens = Tokens { input: input + tool, output: output + thoughts, cache_read: cached, cache_write: 0 };
    // The input usually includes the cached tokens. The total tells where it does not.
    let is_apart = total == tokens.prompt() + tokens.output;
    Usage::new(id, at, record["model"].string(), if is_apart { tokens } else { tokens.without_cached_input() })
}
