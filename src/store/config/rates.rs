//! What a model costs, as the built-in table and `[[prices]]` in `config.toml` both say it.

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, de};

pub const KEYS: &[&str] = &[
    "model",
    "since",
    "above",
    "fast",
    "input",
    "output",
    "cache_read",
    "cache_write",
    "cache_write_1h",
    "web_search",
];

/// Prices are in US dollars for a million tokens.
#[derive(Clone, Deserialize)]
pub struct Rate {
    /// In `config.toml`: the model's name, as `usage --by model` prints it.
    #[serde(default)]
    pub model: String,
    /// The first day, in UTC, on which it applies.
    #[serde(default, deserialize_with = "day")]
    pub since: Option<Date>,
    /// It applies only to a prompt of more tokens than this.
    pub above: Option<u64>,
    /// It applies only from and until these minutes of the day, in UTC.
    pub minutes: Option<(i64, i64)>,
    /// Whether it is that of the fast mode.
    #[serde(default)]
    pub fast: bool,
    pub input: Dollars,
    pub output: Dollars,
    /// Without a price of their own, cached tokens cost as much as input.
    pub cache_read: Option<Dollars>,
    pub cache_write: Option<Dollars>,
    pub cache_write_1h: Option<Dollars>,
    /// For one search.
    pub web_search: Option<Dollars>,
}

#[derive(Clone, Copy)]
pub struct Dollars(pub f64);

impl<'de> Deserialize<'de> for Dollars {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let dollars = Some(f64::deserialize(deserializer)?).filter(|dollars| (0.0..1e9).contains(dollars));
        dollars.map(Self).ok_or_else(|| de::Error::custom("expected a price in dollars, such as 2.5"))
    }
}

/// Takes a string, or TOML's own type for dates.
fn day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Datetime(date) => date.to_string(),
        _ => String::new(),
    };
    text.parse().map(Some).map_err(|_| de::Error::custom("expected a date, such as 2026-03-01"))
}
