//! Prices a call at the rates of its day. `scripts/prices.py` makes `prices.jsonl` from Pydantic's genai-prices, whose
//! licence is in `prices.LICENSE`.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::store::config::rates::{Dollars, Rate};
use crate::store::usage::UsageRow;

const MINUTES_PER_DAY: i64 = 24 * 60;

/// The first line names the source.
static TABLE: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let lines = include_str!("prices.jsonl").lines().skip(1);
    lines.map(|line| serde_json::from_str(line).expect("a test reads the table")).collect()
});

#[derive(Deserialize)]
struct Model {
    names: Names,
    rates: Vec<Rate>,
}

/// A condition on a model's name in lower case.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Names {
    Equals(String),
    StartsWith(String),
    EndsWith(String),
    Contains(String),
    Regex(String),
    Or(Vec<Names>),
    And(Vec<Names>),
}

impl Names {
    fn admit(&self, name: &str) -> bool {
        match self {
            Self::Equals(text) => name == text,
            Self::StartsWith(text) => name.starts_with(text),
            Self::EndsWith(text) => name.ends_with(text),
            Self::Contains(text) => name.contains(text),
            Self::Regex(pattern) => regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(name)),
            Self::Or(all) => all.iter().any(|names| names.admit(name)),
            Self::And(all) => all.iter().all(|names| names.admit(name)),
        }
    }
}

pub struct Prices<'a> {
    configured: &'a [Rate],
    /// By a model's name. Of the rates that apply, the last counts.
    found: HashMap<String, Vec<&'a Rate>>,
}

impl<'a> Prices<'a> {
    pub fn new(configured: &'a [Rate]) -> Self {
        Self { configured, found: HashMap::new() }
    }

    /// In US dollars. `None` if no rate is known.
    pub fn cost(&mut self, call: &UsageRow) -> Option<f64> {
        let model = call.model.as_deref()?;
        if !self.found.contains_key(model) {
            let configured = self.configured.iter().filter(|rate| rate.model.trim().eq_ignore_ascii_case(model));
            let mut configured: Vec<_> = configured.collect();
            configured.sort_by_key(|rate| (rate.since, rate.above));
            self.found.insert(model.to_owned(), built_in(model).iter().chain(configured).collect());
        }
        let rate = self.found[model].iter().rfind(|rate| applies(rate, call))?;
        let price = |price: Option<Dollars>| price.unwrap_or(rate.input).0;
        let for_an_hour = call.cache_write_1h.min(call.tokens.cache_write);
        let parts = [
            (call.tokens.input, rate.input.0),
            (call.tokens.output, rate.output.0),
            (call.tokens.cache_read, price(rate.cache_read)),
            (call.tokens.cache_write - for_an_hour, price(rate.cache_write)),
            (for_an_hour, price(rate.cache_write_1h.or(rate.cache_write))),
        ];
        let searches = call.web_searches as f64 * rate.web_search.map_or(0.0, |price| price.0);
        Some(parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6 + searches)
    }
}

fn built_in(model: &str) -> &'static [Rate] {
    // Routers and clouds put their own names first, as in `openrouter/openai/gpt-5` and `us.anthropic.claude-…`.
    // A suffix such as `[1m]` or `@20250514` does not change the price.
    let model = model.to_lowercase();
    let name = model.rsplit('/').next().and_then(|name| name.rsplit("anthropic.").next()?.split(['[', '@']).next());
    TABLE.iter().find(|known| known.names.admit(name.unwrap_or_default())).map_or(&[], |known| &known.rates)
}

fn applies(rate: &Rate, call: &UsageRow) -> bool {
    let minute = call.at.millis() / 60_000 % MINUTES_PER_DAY;
    rate.fast == call.is_fast
        && rate.since.is_none_or(|since| call.at.timestamp().to_zoned_datetime(TimeZone::UTC).date() >= since)
        && rate.above.is_none_or(|above| !call.is_sum && call.tokens.prompt() > above)
        && rate.minutes.is_none_or(|(from, until)| {
            (minute - from).rem_euclid(MINUTES_PER_DAY) < (until - from).rem_euclid(MINUTES_PER_DAY)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_found_under_the_names_that_tools_give_it() {
        let input = |model| built_in(model).first().map(|rate| rate.input.0);
        let names = [
            "claude-sonnet-4-5-20250929",
            "Claude-Sonnet-4.5",
            "openrouter/anthropic/claude-sonnet-4.5",
            "claude-sonnet-4-5[1m]",
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        ];
        assert_eq!(names.map(input), [Some(3.0); 5]);
        assert_eq!(
            ["gpt-5-codex", "gemini-2.5-pro", "my-local-model", ""].map(input),
            [Some(1.25), Some(1.25), None, None]
        );
    }

    #[test]
    fn every_pattern_of_the_table_compiles() {
        fn compiles(names: &Names) -> bool {
            match names {
                Names::Regex(pattern) => regex::Regex::new(pattern).is_ok(),
                Names::Or(all) | Names::And(all) => all.iter().all(compiles),
                _ => true,
            }
        }
        assert!(TABLE.iter().all(|model| compiles(&model.names)));
    }
}
