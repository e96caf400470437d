//! Kiro's tools, under their names in the editor and in the CLI, as neutral actions.

use schema::{Action, Change, ParsedMessage, Todo, TodoState};
use serde_json::Value;

use crate::calls::Call;
use crate::json::Lenient;

pub fn call(call: &Call, input: &Value) -> ParsedMessage {
    let text = |names: &[&str]| input.first_of(names).unwrap_or_default();
    let path = text(&["path", "targetFile"]);
    let (old, new) = (text(&["oldStr", "old_str"]), text(&["newStr", "new_str", "content", "text", "file_text"]));
    match call.tool {
        "shell" | "execute_bash" | "execute_pwsh" => call.command(text(&["command"])),
        "write" | "fs_write" if matches!(text(&["command"]), "" | "create") => call.write(path, new),
        "write" | "fs_write" | "fs_append" | "str_replace" => call.edit(path, Change::Changed, [(old, new)]),
        "delete_file" => call.edit(path, Change::Removed, []),
        _ => call.other(input),
    }
}

/// The whole todo list, if this is the result of a change to it.
pub fn todos(result: &Value) -> Option<Action> {
    let todo = |task: &Value| {
        let state = if task["completed"] == true { TodoState::Done } else { TodoState::Pending };
        Some(Todo {
            id: task["id"].as_str().map(str::to_owned),
            text: task["task_description"].as_str()?.to_owned(),
            state,
        })
    };
    let tasks = result["tasks"].as_array().filter(|_| result["modified_files"].is_array())?;
    tasks.iter().map(todo).collect::<Option<_>>().map(Action::SetTodos)
}
