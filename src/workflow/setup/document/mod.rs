//! A config file as text and as a value. An edit changes as little text as it can, and counts only if the new text
//! parses to the value that was meant, so a layout that an editor misjudges is refused and never damaged.

mod json;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use std::path::Path;

use serde_json::{Value, json};

use crate::base::error::{Context, Result, bail, ensure};

/// The largest config that is edited, in bytes.
const LARGEST: usize = 64 << 20;

/// Edits text with `\n` line ends. A path is made of keys, and of positions in lists. `None` means that the text is
/// laid out in a way that the editor does not follow.
trait Format {
    /// `Null` for a text without a value.
    fn parse(&self, text: &str) -> Result<Value>;

    /// Adds a map's member or, without a name, a list's item at the end of `parent`.
    fn add(&self, document: &Document, parent: &[String], name: Option<&str>, value: &Value) -> Option<String>;

    fn replace(&self, document: &Document, path: &[String], value: &Value) -> Option<String>;

    /// Undoes `add` byte for byte.
    fn remove(&self, document: &Document, path: &[String]) -> Option<String>;

    /// Undoes what `add` did to a text without a value, given that the value is empty again.
    fn remove_root(&self, text: &str) -> String {
        text.to_owned()
    }
}

pub struct Document {
    pub text: String,
    value: Value,
    format: &'static dyn Format,
}

impl Document {
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        ensure!(text.len() <= LARGEST, "it is over {} MiB", LARGEST >> 20);
        let format: &dyn Format = match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => &toml::Toml,
            // A `.yaml` file can hold plain JSON, which is then edited as JSON.
            Some("yaml") if serde_json::from_str::<Value>(text).is_err() => &yaml::Yaml,
            _ => &json::Json,
        };
        Ok(Self { text: text.to_owned(), value: format.parse(text)?, format })
    }

    pub fn has(&self, path: &[String]) -> bool {
        self.value.pointer(&pointer(path)).is_some()
    }

    /// `Null` where there is nothing.
    pub fn get(&self, path: &[String]) -> &Value {
        self.value.pointer(&pointer(path)).unwrap_or(&Value::Null)
    }

    /// How many members or items are there.
    pub fn count(&self, path: &[String]) -> usize {
        match self.get(path) {
            Value::Array(items) => items.len(),
            Value::Object(members) => members.len(),
            _ => 0,
        }
    }

    pub fn add(&mut self, parent: &[String], name: Option<&str>, value: &Value) -> Result<()> {
        let text = self.format.add(self, parent, name, value);
        self.accept(text, parent, |holder| {
            match (holder, name) {
                (holder @ Value::Null, None) => *holder = json!([value]),
                (Value::Array(items), None) => items.push(value.clone()),
                (holder @ (Value::Null | Value::Object(_)), Some(name)) => holder[name] = value.clone(),
                (_, None) => bail!("{} is not a list", named(parent)),
                (_, Some(_)) => bail!("{} is not a map", named(parent)),
            }
            Ok(())
        })
    }

    pub fn replace(&mut self, path: &[String], value: &Value) -> Result<()> {
        if self.get(path) == value {
            return Ok(());
        }
        self.accept(self.format.replace(self, path, value), path, |old| {
            *old = value.clone();
            Ok(())
        })
    }

    pub fn remove(&mut self, path: &[String]) -> Result<()> {
        let (last, parent) = path.split_last().context("the top level cannot be removed")?;
        self.accept(self.format.remove(self, path), parent, |holder| {
            match holder {
                Value::Array(items) => drop(items.remove(last.parse()?)),
                Value::Object(members) => drop(members.shift_remove(last)),
                _ => {}
            }
            Ok(())
        })
    }

    pub fn remove_root(&mut self) -> Result<()> {
        self.accept(Some(self.format.remove_root(&self.text)), &[], |_| Ok(()))
    }

    /// Takes `text` if its value is this one with `change` made at `path`.
    fn accept(
        &mut self,
        text: Option<String>,
        path: &[String],
        change: impl FnOnce(&mut Value) -> Result<()>,
    ) -> Result<()> {
        let mut meant = self.value.clone();
        change(meant.pointer_mut(&pointer(path)).with_context(|| format!("{} is missing", named(path)))?)?;
        let edited = text.and_then(|text| Some((self.format.parse(&text).ok()?, text)));
        (self.value, self.text) = edited.filter(|(value, _)| essence(value) == essence(&meant)).with_context(|| {
            format!("{} is written in a way that cannot be edited safely; give each of its members a line", named(path))
        })?;
        Ok(())
    }
}

pub fn is_empty(value: &Value) -> bool {
    value.is_null() || *value == json!({}) || *value == json!([])
}

/// A value without its empty members, which TOML and YAML may spell as nothing at all.
fn essence(value: &Value) -> Value {
    let value: Value = match value {
        Value::Array(items) => items.iter().map(essence).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key, essence(member))).filter(|(_, member)| !member.is_null()).collect()
        }
        other => other.clone(),
    };
    if is_empty(&value) { Value::Null } else { value }
}

/// The JSON pointer to `path`. No key of ours has a `/` or `~` in it, so nothing is escaped.
fn pointer(path: &[String]) -> String {
    path.iter().map(|key| format!("/{key}")).collect()
}

fn named(path: &[String]) -> String {
    if path.is_empty() { "the top level".to_owned() } else { format!("`{}`", path.join(".")) }
}
