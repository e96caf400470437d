//! TOML. Our tables go at the end of the text and are removed by their lines, since the parser's own editor may
//! reorder a person's dotted keys.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Item, Key};

use super::{Document, Format};
use crate::base::error::{Result, failure};

pub struct Toml;

impl Format for Toml {
    fn parse(&self, text: &str) -> Result<Value> {
        toml_edit::de::from_str(text).map_err(|error| {
            let line = 1 + line_at(text, error.span().map_or(0, |span| span.start));
            failure!("line {line} is not TOML: {}", error.message().trim())
        })
    }

    fn add(&self, document: &Document, parent: &[String], name: Option<&str>, value: &Value) -> Option<String> {
        with_table(&document.text, &[parent, &[name?.to_owned()]].concat(), value)
    }

    fn replace(&self, document: &Document, path: &[String], value: &Value) -> Option<String> {
        with_table(&self.remove(document, path)?, path, value)
    }

    fn remove(&self, document: &Document, path: &[String]) -> Option<String> {
        let text = document.text.as_str();
        let parsed = toml_edit::Document::parse(text).ok()?;
        let item = path.iter().try_fold(parsed.as_item(), |item, key| item.get(key))?;
        let lines: Vec<_> = text.split('\n').collect();
        let mut ours = BTreeSet::new();
        collect_lines(item, text, &mut ours);
        let blank_above = ours.first()?.checked_sub(1).filter(|&above| lines[above].is_empty());
        ours.extend(blank_above);
        let kept = lines.iter().enumerate().filter(|(number, _)| !ours.contains(number));
        Some(kept.map(|(_, line)| *line).collect::<Vec<_>>().join("\n"))
    }
}

fn with_table(text: &str, path: &[String], value: &Value) -> Option<String> {
    let members = value.as_object()?;
    // A table that only holds another needs no header.
    if let [(name, inner @ Value::Object(_))] = members.iter().collect::<Vec<_>>()[..] {
        return with_table(text, &[path, std::slice::from_ref(name)].concat(), inner);
    }
    let mut table = format!("[{}]", path.iter().map(|key| Key::new(key).to_string()).collect::<Vec<_>>().join("."));
    for (key, member) in members {
        table += &format!("\n{} = {}", Key::new(key), member.serialize(ValueSerializer::new()).ok()?);
    }
    Some(match text {
        "" => format!("{table}\n"),
        _ if text.ends_with('\n') => format!("{text}\n{table}\n"),
        _ => format!("{text}\n\n{table}"),
    })
}

/// The lines of an item's headers and values. A client may have added tables below ours, anywhere in the file.
fn collect_lines(item: &Item, text: &str, lines: &mut BTreeSet<usize>) {
    let Some(table) = item.as_table() else {
        return lines
            .extend(item.span().into_iter().flat_map(|span| line_at(text, span.start)..=line_at(text, span.end)));
    };
    if !table.is_implicit() && !table.is_dotted() {
        lines.extend(table.span().map(|span| line_at(text, span.start)));
    }
    table.iter().for_each(|(_, member)| collect_lines(member, text, lines));
}

/// The number of the line that `offset` is in, counted from 0.
fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
