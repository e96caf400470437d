//! The tokens that a model was paid for, counted alike for every tool.

use serde::{Deserialize, Serialize};

use crate::Time;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    /// Without those read from or written to the cache.
    pub input: u64,
    /// With reasoning.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Tokens {
    /// For a tool whose `input` includes the cached tokens.
    pub fn without_cached_input(self) -> Self {
        Self { input: self.input.saturating_sub(self.cache_read + self.cache_write), ..self }
    }

    /// What a running total has grown by since `earlier`. One that has shrunk has started again from zero.
    pub fn since(self, earlier: Self) -> Self {
        if self.prompt() < earlier.prompt() || self.output < earlier.output {
            return self;
        }
        Self {
            input: self.input.saturating_sub(earlier.input),
            output: self.output - earlier.output,
            cache_read: self.cache_read.saturating_sub(earlier.cache_read),
            cache_write: self.cache_write.saturating_sub(earlier.cache_write),
        }
    }

    /// All that the model was sent.
    pub fn prompt(self) -> u64 {
        self.input + self.cache_read + self.cache_write
    }
}

/// One call of a model, or several where a tool logs only their sum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    /// Equal in every repeat of the call, in its session or in a fork's copy. Of the repeats, the largest counts.
    pub key: String,
    pub at: Option<Time>,
    pub model: Option<String>,
    pub tokens: Tokens,
    /// The part of `cache_write` that is kept for an hour, at a higher price.
    pub cache_write_1h: u64,
    pub web_searches: u64,
    /// Whether it ran in a faster mode, at a higher price.
    pub is_fast: bool,
    /// Whether it is a sum, which does not tell how long any one prompt was.
    pub is_sum: bool,
    /// The subagent that made the call, where its messages sit inline in the parent's log.
    pub subagent: Option<String>,
}

impl Usage {
    /// An empty `model` is unknown.
    pub fn new(key: impl Into<String>, at: Option<Time>, model: &str, tokens: Tokens) -> Self {
        let model = (!model.is_empty()).then(|| model.to_owned());
        Self { key: key.into(), at, model, tokens, ..Self::default() }
    }

    pub fn summed(self) -> Self {
        Self { is_sum: true, ..self }
    }
}
