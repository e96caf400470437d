//! The files beside the events: the session's name, its todos and its artifacts.

use std::path::Path;

use schema::{Action, Header, Kind, ParsedMessage, TitleSource};
use serde_json::Value;

use crate::calls::{Call, todo_list};
use crate::rows::{Table, json_lines};
use crate::source::open_foreign;
use crate::text::hash;
use crate::{Log, Parsed, Store};

/// The model keeps its todos with SQL of its own writing, so only the table tells their state.
pub fn read_todos(path: &Path, log: &Log, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    let columns = ["id", "title", "description", "status", "created_at"];
    let Some(todos) = Table::find(&db, "todos", &columns)? else { return Ok(()) };
    let lines = json_lines(todos.rows("ORDER BY rowid", [])?);
    let token = hash(&lines);
    if store.wants(log, &token) { store.keep(log, &token, &lines) } else { Ok(()) }
}

pub fn todos(bytes: &[u8], out: &mut Parsed) {
    let mut rows = Vec::new();
    out.each_record(bytes, |_, row| rows.push(row));
    if rows.is_empty() {
        return;
    }
    let details: String = rows
        .iter()
        .filter_map(|row| Some(format!("\n{}: {}", row["title"].as_str()?, row["description"].as_str()?)))
        .collect();
    let list = Call { id: "", tool: "todos", at: None }.todos(todo_list(&Value::Array(rows)), false);
    let text = format!("{}\n{details}", list.text);
    out.push(ParsedMessage::new("todos", Kind::ToolResult, text.trim_end(), None).with(list.actions));
}

/// A binary file is listed, with no text.
pub fn artifact(name: &str, bytes: &[u8], out: &mut Parsed) {
    let text = std::str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).unwrap_or_default();
    out.push(
        ParsedMessage::new(format!("artifact:{name}"), Kind::ToolResult, text, None)
            .with([Action::Artifact(name.into())]),
    );
}

pub fn workspace(yaml: &str, header: &mut Header) {
    let source = if scalar(yaml, "user_named") == "true" { TitleSource::Person } else { TitleSource::Tool };
    header.set_title(TitleSource::Tool, &scalar(yaml, "summary"));
    header.set_title(source, &scalar(yaml, "name"));
    header.start_in(&scalar(yaml, "cwd"));
    // This file lags behind the events, so a branch from those wins.
    if header.branch.is_none() {
        header.set_branch(&scalar(yaml, "branch"));
    }
}

/// The value of a top-level key on one line, whether it is plain, quoted or a block. The file holds nothing deeper.
fn scalar(yaml: &str, key: &str) -> String {
    let opening = format!("{key}:");
    let mut lines = yaml.lines().skip_while(|line| !line.starts_with(&opening));
    let Some(first) = lines.next().map(|line| line[opening.len()..].trim()) else { return String::new() };
    let block = first.starts_with(['|', '>']);
    let more = lines.take_while(|line| line.is_empty() || line.starts_with(' ')).map(str::trim);
    let words: Vec<&str> = (!block).then_some(first).into_iter().chain(more).filter(|line| !line.is_empty()).collect();
    let value = words.join(" ");
    match value.as_bytes() {
        _ if block => value,
        [b'"', .., b'"'] => serde_json::from_str(&value).unwrap_or_else(|_| value[1..value.len() - 1].to_owned()),
        [b'\'', .., b'\''] => value[1..value.len() - 1].replace("''", "'"),
        b"null" | b"~" => String::new(),
        _ => value,
    }
}
