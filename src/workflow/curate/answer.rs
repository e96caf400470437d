//! Reads a model's answer out of whatever it printed.

use serde::Deserialize;
use serde_json::Value;

use crate::base::error::{Error, Result};

/// The longest answer that is read, in bytes.
pub const LONGEST_ANSWER: usize = 1 << 20;

/// Entries are read one by one, so that a malformed one costs only itself.
#[derive(Deserialize)]
pub struct Answer {
    pub request: String,
    pub keep: Vec<Value>,
    #[serde(default)]
    pub close: Vec<Value>,
}

#[derive(Deserialize)]
pub struct Keep {
    pub message: String,
    pub kind: String,
    pub quote: String,
    #[serde(default)]
    pub importance: Value,
}

#[derive(Deserialize)]
pub struct Close {
    pub item: String,
    #[serde(rename = "as")]
    pub how: String,
    pub message: String,
}

/// The last whole answer in `output`, which may also hold prose, a code fence or a model's drafts.
pub fn find(output: &str) -> Result<Answer> {
    let object_at = |start: usize| serde_json::Deserializer::from_str(&output[start..]).into_iter().next()?.ok();
    output.rmatch_indices('{').find_map(|(start, _)| object_at(start)).ok_or_else(|| {
        Error::invalid("answer", "the answer holds no whole JSON object with `request` and `keep`, so nothing changed")
    })
}

impl Keep {
    /// From 1 to 3, and 2 where none is given.
    pub fn importance(&self) -> u8 {
        let number = self.importance.as_f64().or_else(|| self.importance.as_str()?.trim().parse().ok());
        number.map_or(2, |number| number.clamp(1.0, 3.0) as u8)
    }
}
