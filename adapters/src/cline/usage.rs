//! A reply's tokens. Its input includes the cached ones.

use schema::{Time, Usage};
use serde_json::Value;

use crate::json::Lenient;
use crate::usage::{CAMEL_CASE, tokens};

pub fn of_reply(message: &Value, id: &str, at: Option<Time>) -> Usage {
    Usage::new(
        id,
        at,
        message["modelInfo"]["id"].string(),
        tokens(&message["metrics"], CAMEL_CASE).without_cached_input(),
    )
}
