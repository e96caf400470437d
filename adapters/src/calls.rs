//! Builds the messages for the kinds of tool call that every agent has, so that they read alike in all of them.

use std::fmt::Write;

use schema::{Action, Change, ParsedMessage, Time, Todo, TodoState};
use serde_json::Value;

use crate::json::Lenient;

/// A tool call's id, name and time. Each method builds its message as one kind of call.
pub struct Call<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    pub at: Option<Time>,
}

impl Call<'_> {
    pub fn message(&self, text: impl Into<String>) -> ParsedMessage {
        ParsedMessage::call(self.id, self.tool, text, self.at)
    }

    /// A shell command. Its text is the command line.
    pub fn command(&self, command: &str) -> ParsedMessage {
        self.message(command).with([Action::Run(command.to_owned())]).with(patch_edits(command))
    }

    /// Replacements of old by new text in one file. Its text is the path, then a diff.
    pub fn edit<'t>(
        &self,
        path: &str,
        change: Change,
        replacements: impl IntoIterator<Item = (&'t str, &'t str)>,
    ) -> ParsedMessage {
        let mut text = path.to_owned();
        for (old, new) in replacements {
            for (sign, line) in old.lines().map(|line| ("\n-", line)).chain(new.lines().map(|line| ("\n+", line))) {
                text.push_str(sign);
                text.push_str(line);
            }
        }
        self.message(text).with((!path.is_empty()).then(|| Action::Edit { path: path.to_owned(), change }))
    }

    /// A file written whole. Logs seldom tell whether it was there before, so it counts as created.
    pub fn write(&self, path: &str, content: &str) -> ParsedMessage {
        self.edit(path, Change::Created, [("", content)])
    }

    /// An edit known by the whole file before and after it. Lines that the two share at their start or end are left
    /// out.
    pub fn rewrite(&self, path: &str, before: &str, after: &str) -> ParsedMessage {
        let (old, new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
        let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
        let [old, new] = [old, new].map(|lines| lines[start..lines.len() - end].join("\n"));
        self.edit(path, if before.is_empty() { Change::Created } else { Change::Changed }, [(&*old, &*new)])
    }

    /// A patch in the `*** Begin Patch` format.
    pub fn patch(&self, patch: &str) -> ParsedMessage {
        self.message(patch).with(patch_edits(patch))
    }

    /// A whole todo list, or with `merge` a change to it.
    pub fn todos(&self, todos: Vec<Todo>, merge: bool) -> ParsedMessage {
        let mut text = self.tool.to_owned();
        for todo in &todos {
            let _ = write!(text, "\n[{}] {}", if todo.state == TodoState::Done { 'x' } else { ' ' }, todo.text);
        }
        self.message(text).with([if merge { Action::MergeTodos(todos) } else { Action::SetTodos(todos) }])
    }

    /// Any other call. Its text is the tool's name, then each argument on a line.
    pub fn other(&self, arguments: &Value) -> ParsedMessage {
        let mut text = self.tool.to_owned();
        describe("", arguments, &mut text);
        self.message(text)
    }
}

/// Writes each string and number in `value` as `name: value`, without JSON's escapes, which would hide words.
pub fn describe(name: &str, value: &Value, text: &mut String) {
    let separator = if name.is_empty() { "" } else { ": " };
    match value {
        Value::Null => {}
        Value::Object(fields) => fields.iter().for_each(|(name, value)| describe(name, value, text)),
        Value::Array(items) => items.iter().for_each(|value| describe(name, value, text)),
        Value::String(string) => text.extend(["\n", name, separator, string]),
        other => text.extend(["\n", name, separator, &other.to_string()]),
    }
}

/// The files that a `*** Begin Patch` anywhere in `text` changes.
pub fn patch_edits(text: &str) -> Vec<Action> {
    const HEADINGS: [(&str, Change); 4] = [
        ("*** Add File: ", Change::Created),
        ("*** Update File: ", Change::Changed),
        ("*** Move to: ", Change::Created),
        ("*** Delete File: ", Change::Removed),
    ];
    let patch = text.split_once("*** Begin Patch").map_or("", |(_, patch)| patch);
    let edit = |line: &str| {
        let (path, change) =
            HEADINGS.iter().find_map(|(heading, change)| Some((line.strip_prefix(heading)?, *change)))?;
        Some(Action::Edit { path: path.trim().to_owned(), change })
    };
    patch.lines().filter_map(edit).collect()
}

/// Reads an array of todo items, under the field names that agents use for them.
pub fn todo_list(items: &Value) -> Vec<Todo> {
    let todo = |item: &Value| Todo {
        id: item["id"].as_str().map(str::to_owned).or_else(|| item["id"].as_i64().map(|id| id.to_string())),
        text: item.first_of(&["content", "step", "title", "description"]).unwrap_or_default().to_owned(),
        state: todo_state(item["status"].string()),
    };
    items.items().iter().map(todo).collect()
}

pub fn todo_state(status: &str) -> TodoState {
    match status.to_ascii_lowercase().trim_start_matches("todo_status_") {
        "in_progress" => TodoState::InProgress,
        "blocked" => TodoState::Blocked,
        "completed" | "done" => TodoState::Done,
        "cancelled" | "canceled" | "deleted" => TodoState::Cancelled,
        _ => TodoState::Pending,
    }
}
