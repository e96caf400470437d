//! Lenient access to JSON whose shape is another program's to change.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

pub fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
}

/// A field that was left unparsed at first because it is large and seldom needed. Absent, it is null.
pub fn parse_raw(raw: Option<&RawValue>) -> serde_json::Result<Value> {
    raw.map_or(Ok(Value::Null), |raw| parse(raw.get()))
}

/// A string field of a typed record, borrowed from the line where it has no escapes. Any other type reads as empty.
#[derive(Default, Deserialize)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    pub fn get(&self) -> Cow<'a, str> {
        let raw = self.0.map_or("", RawValue::get);
        match raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default() {
            inside if inside.contains('\\') => serde_json::from_str(raw).map(Cow::Owned).unwrap_or_default(),
            inside => Cow::Borrowed(inside),
        }
    }

    pub fn is_true(&self) -> bool {
        self.0.is_some_and(|raw| raw.get() == "true")
    }
}

pub trait Lenient {
    /// The string, or an empty one.
    fn string(&self) -> &str;
    /// The first of `keys` that holds a string which is not empty.
    fn first_of(&self, keys: &[&str]) -> Option<&str>;
    /// The array's items, or none.
    fn items(&self) -> &[Value];
    /// A string itself, or the `text` of each part of an array. Images and the like are left out.
    fn text(&self) -> String;
    /// The value, or the JSON inside it where it is a string that holds some.
    fn unwrapped(&self) -> Cow<'_, Value>;
    fn exit_code(&self) -> Option<i32>;
}

impl Lenient for Value {
    fn string(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn first_of(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().map(|key| self[key].string()).find(|text| !text.is_empty())
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn text(&self) -> String {
        match self {
            Value::String(text) => text.clone(),
            parts => {
                let texts = parts.items().iter().filter_map(|part| part.as_str().or(part["text"].as_str()));
                texts.collect::<Vec<_>>().join("\n")
            }
        }
    }

    fn unwrapped(&self) -> Cow<'_, Value> {
        let inner = self.as_str().filter(|text| text.starts_with(['{', '['])).and_then(|text| parse(text).ok());
        inner.map_or(Cow::Borrowed(self), Cow::Owned)
    }

    fn exit_code(&self) -> Option<i32> {
        // Windows reports codes such as 0xC0000005 unsigned.
        self.as_i64().map(|code| code as i32)
    }
}
