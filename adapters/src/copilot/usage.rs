//! A session's tokens. Later versions log each call. Earlier ones log only running totals, at each shutdown.

use std::collections::BTreeMap;

use schema::{Time, Tokens, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Parsed;
use crate::json::Lenient;
use crate::usage::{CAMEL_CASE, tokens};

pub const EVENTS: [&str; 2] = ["session.usage_record", "session.shutdown"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    /// By model, at the last shutdown.
    totals: BTreeMap<String, Tokens>,
    logs_calls: bool,
}

impl Meter {
    /// Takes one of `EVENTS`. A fork copies its id.
    pub fn observe(&mut self, id: &str, at: Option<Time>, data: &Value, out: &mut Parsed) {
        let read = |holder: &Value| tokens(&holder["usage"], CAMEL_CASE).without_cached_input();
        if data["usage"].is_object() {
            self.logs_calls = true;
            let key = data["usage"].first_of(&["apiCallId"]).unwrap_or(id);
            out.spend(Usage::new(key, at, data["usage"]["model"].string(), read(data)));
        }
        for (model, metrics) in data["modelMetrics"].as_object().into_iter().flatten().filter(|_| !self.logs_calls) {
            let before = self.totals.insert(model.clone(), read(metrics)).unwrap_or_default();
            out.spend(Usage::new(format!("{id}:{model}"), at, model, read(metrics).since(before)).summed());
        }
    }
}
