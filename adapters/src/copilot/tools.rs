//! Copilot CLI's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::calls::Call;
use crate::json::Lenient;
use crate::text::number_after;

/// What a result needs to know of its call.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Awaited {
    /// The provider's id, which need not be unique in the session.
    pub native: String,
    /// Our id for the call, which is unique.
    pub id: String,
    pub shell: bool,
    /// Whether the arguments told which files change.
    pub edits: bool,
    pub question: Option<String>,
}

pub fn call(call: &Call, native: &str, arguments: &Value) -> (ParsedMessage, Awaited) {
    let path = arguments["path"].string();
    // Early versions have one tool for files, with a command.
    let tool = if call.tool == "str_replace_editor" { arguments["command"].string() } else { call.tool };
    let mut message = match tool {
        "bash" | "powershell" | "local_shell" => call.command(arguments["command"].string()),
        "read_bash" | "write_bash" | "read_powershell" | "write_powershell" => {
            call.other(arguments).with(arguments.first_of(&["shellId", "sessionId"]).map(|id| Action::Poll(id.into())))
        }
        "create" => call.write(path, arguments["file_text"].string()),
        "edit" | "str_replace" | "insert" => {
            call.edit(path, Change::Changed, [(arguments["old_str"].string(), arguments["new_str"].string())])
        }
        "apply_patch" => call.patch(arguments.as_str().or(arguments.first_of(&["input", "patch"])).unwrap_or_default()),
        "ask_user" => call.other(arguments).with([Action::Ask]),
        _ => call.other(arguments),
    };
    message.actions.retain(|action| !matches!(action, Action::Edit { path, .. } if is_artifact(path)));
    let awaited = Awaited {
        native: native.to_owned(),
        id: call.id.to_owned(),
        shell: message.actions.iter().any(|action| matches!(action, Action::Run(_) | Action::Poll(_))),
        edits: message.actions.iter().any(|action| matches!(action, Action::Edit { .. })),
        question: arguments.first_of(&["question", "message"]).filter(|_| tool == "ask_user").map(str::to_owned),
    };
    (message, awaited)
}

pub fn result(call: Awaited, data: &Value, at: Option<Time>) -> ParsedMessage {
    let content = data["result"].as_str().unwrap_or(data["result"]["content"].string());
    if data["success"] == false {
        let error = data["error"].as_str().or(data["error"]["message"].as_str()).unwrap_or(content);
        let reason = error.split_once("feedback: ").map(|(_, reason)| reason.trim().to_owned());
        let outcome = if data["error"]["code"] == "rejected" { Action::Rejected(reason) } else { Action::Failed };
        return ParsedMessage::result(&call.id, error, at).with([outcome]);
    }
    let (output, status) = if call.shell { shell_status(content) } else { (content, None) };
    let status = data["shellExecution"]["exitCode"].exit_code().map(Action::Exit).or(status);
    let answer = ["User responded: ", "User selected: "].iter().find_map(|label| content.strip_prefix(label));
    let answer = call.question.zip(answer).map(|(question, answer)| Action::Answer { question, answer: answer.into() });
    let edits = data["fileEdits"].items().iter().filter(|_| !call.edits).filter_map(edit);
    ParsedMessage::result(&call.id, output, at).with(status).with(answer).with(edits)
}

/// Splits off the last line of a command's output, which says how it ended. Older versions say so nowhere else.
fn shell_status(content: &str) -> (&str, Option<Action>) {
    let (output, last) = content.trim_end().rsplit_once('\n').unwrap_or(("", content));
    if let Some(code) = number_after(last, " with exit code ").filter(|_| last.starts_with('<')) {
        return (output, Some(Action::Exit(code)));
    }
    let running = last.strip_prefix("<command ").and_then(|rest| rest.split_once("Id: "));
    (
        content,
        running.and_then(|(_, rest)| rest.split([' ', '>']).next()).map(|shell| Action::Running(shell.to_owned())),
    )
}

fn edit(file: &Value) -> Option<Action> {
    let path = file.first_of(&["path"]).filter(|path| !is_artifact(path))?;
    let change = match file["kind"].string() {
        "create" => Change::Created,
        "delete" => Change::Removed,
        _ => Change::Changed,
    };
    Some(Action::Edit { path: path.to_owned(), change })
}

/// Whether a file is in a session's own folder, and so no change to the project.
fn is_artifact(path: &str) -> bool {
    let below: Vec<&str> = path.split(['/', '\\']).skip_while(|name| *name != super::SESSIONS).collect();
    matches!(below[..], [_, _, "plan.md"] | [_, _, "files", _, ..])
}
