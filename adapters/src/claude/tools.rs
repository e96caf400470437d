//! Claude Code's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time, Todo, TodoState};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::background;
use crate::calls::{Call, todo_list, todo_state};
use crate::json::{Lenient, parse_raw};
use crate::recent::Recent;
use crate::text::number_after;

/// A call whose result says more than its text.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Awaited {
    Command,
    /// A tool reads this task's output.
    TaskOutput(String),
    /// A shell command reads a task's output. Its exit code must not be taken for the task's.
    TaskOutputByShell,
    NewTask,
    Answers,
    Worktree,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tools {
    /// By the id of the call.
    awaited: Recent<(String, Awaited)>,
    /// The ids of the commands that went to the background.
    tasks: Recent<String>,
}

impl Tools {
    pub fn call(&mut self, call: &Call, input: &Value) -> ParsedMessage {
        let task = match call.tool {
            "Bash" | "PowerShell" => background::task_named_in(input["command"].string()),
            "Read" => background::task_named_in(input["file_path"].string()),
            "BashOutput" | "TaskOutput" => input.first_of(&["bash_id", "task_id"]),
            _ => None,
        };
        let task = task.filter(|task| self.has_task(task));
        let awaited = match (call.tool, task) {
            ("Bash" | "PowerShell", None) => Some(Awaited::Command),
            ("Bash" | "PowerShell", Some(_)) => Some(Awaited::TaskOutputByShell),
            (_, Some(task)) => Some(Awaited::TaskOutput(task.to_owned())),
            ("TaskCreate", _) => Some(Awaited::NewTask),
            ("AskUserQuestion", _) => Some(Awaited::Answers),
            ("EnterWorktree" | "ExitWorktree", _) => Some(Awaited::Worktree),
            _ => None,
        };
        if let Some(awaited) = awaited {
            self.awaited.push((call.id.to_owned(), awaited));
        }
        request(call, input).with(task.map(|task| Action::Poll(task.to_owned())))
    }

    /// `details` is the record's `toolUseResult`, which is parsed only for the calls that need it.
    pub fn result(&mut self, block: &Value, details: Option<&RawValue>, at: Option<Time>) -> ParsedMessage {
        let id = block["tool_use_id"].string();
        let awaited = self.awaited.take(|(call, _)| call == id).map(|(_, awaited)| awaited);
        let mut message = ParsedMessage::result(id, block["content"].text(), at);
        message.side_file = side_file(&message.text);
        let text = message.text.as_str();
        let started = background::started_task(text).filter(|_| awaited == Some(Awaited::Command));
        message.actions = match (awaited, started) {
            (_, Some(task)) => {
                self.tasks.push(task.to_owned());
                vec![Action::Running(task.to_owned())]
            }
            (awaited, _) if block["is_error"] == true => vec![failure(text, awaited == Some(Awaited::Command))],
            (Some(Awaited::Command), _) => vec![Action::Exit(0)],
            (Some(Awaited::TaskOutput(task)), _) => {
                message.text = background::without_line_numbers(text);
                let exit = background::exit_code(&message.text).map(Action::Exit);
                exit.into_iter().chain([Action::Running(task)]).collect()
            }
            (Some(Awaited::NewTask), _) => new_task(text).into_iter().collect(),
            (Some(Awaited::Answers), _) => answers(&parse_raw(details).unwrap_or_default()),
            (Some(Awaited::TaskOutputByShell | Awaited::Worktree) | None, _) => Vec::new(),
        };
        message
    }

    /// The result that `text` stands for, if it is the notice that a background command has ended.
    pub fn task_end(&self, text: &str, at: Option<Time>) -> Option<ParsedMessage> {
        background::ended_task(text).filter(|task| self.has_task(task)).map(|task| background::end(task, text, at))
    }

    pub fn is_changing_worktree(&self) -> bool {
        self.awaited.find(|(_, awaited)| *awaited == Awaited::Worktree).is_some()
    }

    fn has_task(&self, task: &str) -> bool {
        self.tasks.find(|known| known == task).is_some()
    }
}

fn request(call: &Call, input: &Value) -> ParsedMessage {
    let path = input.first_of(&["file_path", "notebook_path"]).unwrap_or_default();
    match call.tool {
        "Bash" | "PowerShell" => call.command(input["command"].string()),
        "AskUserQuestion" => call.other(input).with([Action::Ask]),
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
        "ExitPlanMode" if input["plan"].is_string() => call.message(input["plan"].string()).with([Action::Plan]),
        _ => call.other(input),
    }
}

fn replacement(edit: &Value) -> (&str, &str) {
    (edit["old_string"].string(), edit["new_string"].string())
}

/// The name of the file that holds an output which was too large for the transcript.
fn side_file(result: &str) -> Option<String> {
    let (_, rest) = result.strip_prefix("<persisted-output>")?.split_once("saved to: ")?;
    rest.lines().next()?.trim().rsplit(['/', '\\']).next().map(str::to_owned)
}

fn failure(text: &str, is_command: bool) -> Action {
    if text.starts_with("The user doesn't want to") {
        let reason = text.split_once("the user said:").map(|(_, reason)| reason);
        return Action::Rejected(reason.map(|it| it.split("\n\nNote: ").next().unwrap_or(it).trim().to_owned()));
    }
    // Early versions give no code, and the text of a failed command is its output.
    let first_line = text.lines().next().filter(|line| is_command && !line.starts_with("<tool_use_error>"));
    number_after(first_line.unwrap_or_default(), "Exit code ").map_or(Action::Failed, Action::Exit)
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
