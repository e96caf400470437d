//! Claude Code's tools, as neutral actions.

use schema::{Action, Change, Entry, Time, Todo, TodoState};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::calls::{Call, todo_list, todo_state};
use crate::json::Lenient;
use crate::text::number_after;

/// A call whose result says more than its text.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Awaited {
    Command,
    NewTask,
    Answers,
}

pub fn call(call: &Call, input: &Value) -> (Entry, Option<Awaited>) {
    let path = input.first_of(&["file_path", "notebook_path"]).unwrap_or_default();
    let entry = match call.tool {
        "Bash" | "PowerShell" => return (call.command(input["command"].string()), Some(Awaited::Command)),
        "TaskCreate" => return (call.other(input), Some(Awaited::NewTask)),
        "AskUserQuestion" => return (call.other(input).with([Action::Ask]), Some(Awaited::Answers)),
        "Write" => call.write(path, input["content"].string()),
        "Edit" => call.edit(path, Change::Changed, [replacement(input)]),
        "MultiEdit" => call.edit(path, Change::Changed, input["edits"].items().iter().map(replacement)),
        "NotebookEdit" => call.edit(path, Change::Changed, [("", input["new_source"].string())]),
        "TodoWrite" => call.todos(todo_list(&input["todos"]), false),
        "TaskUpdate" if input["status"].is_string() => {
            let id = input["taskId"].as_str().map_or_else(|| input["taskId"].to_string(), str::to_owned);
            let state = todo_state(input["status"].string());
            let todo = Todo { id: Some(id), text: input["subject"].string().to_owned(), state };
            call.other(input).with([Action::MergeTodos(vec![todo])])
        }
        "ExitPlanMode" if input["plan"].is_string() => call.entry(input["plan"].string()).with([Action::Plan]),
        "BashOutput" | "TaskOutput" => call
            .other(input)
            .with(input.first_of(&["bash_id", "task_id"]).map(|handle| Action::Poll(handle.to_owned()))),
        _ => call.other(input),
    };
    (entry, None)
}

fn replacement(edit: &Value) -> (&str, &str) {
    (edit["old_string"].string(), edit["new_string"].string())
}

/// `details` is the record's `toolUseResult`, which is parsed only for the calls that need it.
pub fn result(block: &Value, awaited: Option<Awaited>, details: &Value, at: Option<Time>) -> Entry {
    let mut entry = Entry::result(block["tool_use_id"].string(), block["content"].text(), at);
    let text = entry.text.as_str();
    if text.starts_with("<persisted-output>") {
        let path = text.split_once("saved to: ").and_then(|(_, rest)| rest.lines().next());
        entry.side_file = path.and_then(|path| path.trim().rsplit(['/', '\\']).next()).map(str::to_owned);
    }
    let actions = match (block["is_error"] == true, awaited) {
        (true, _) if text.starts_with("The user doesn't want to") => {
            let reason = text.split_once("the user said:").map(|(_, reason)| reason);
            let reason = reason.map(|reason| reason.split("\n\nNote: ").next().unwrap_or(reason).trim().to_owned());
            vec![Action::Rejected(reason)]
        }
        // Early versions give no code, and the text of a failed command is its output.
        (true, Some(Awaited::Command)) if !text.starts_with("<tool_use_error>") => {
            vec![
                number_after(text.lines().next().unwrap_or_default(), "Exit code ")
                    .map_or(Action::Failed, Action::Exit),
            ]
        }
        (true, _) => vec![Action::Failed],
        (false, Some(Awaited::Command)) => match text.strip_prefix("Command running in background with ID: ") {
            Some(rest) => vec![Action::Running(rest.split(['.', ' ', '\n']).next().unwrap_or(rest).to_owned())],
            None => vec![Action::Exit(0)],
        },
        (false, Some(Awaited::NewTask)) => new_task(text).into_iter().collect(),
        (false, Some(Awaited::Answers)) => answers(details),
        (false, None) => Vec::new(),
    };
    entry.with(actions)
}

/// Reads `Task #3 created successfully: subject`.
fn new_task(text: &str) -> Option<Action> {
    let id = number_after(text, "Task #")?.to_string();
    let (_, subject) = text.split_once(": ")?;
    Some(Action::MergeTodos(vec![Todo { id: Some(id), text: subject.trim().to_owned(), state: TodoState::Pending }]))
}

fn answers(details: &Value) -> Vec<Action> {
    let answers = details["answers"].as_object().into_iter().flatten();
    answers.map(|(question, answer)| Action::Answer { question: question.clone(), answer: answer.text() }).collect()
}
