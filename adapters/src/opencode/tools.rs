//! OpenCode's tools, under their names in both generations, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde_json::Value;

use crate::calls::{Call, todo_list};
use crate::json::Lenient;

/// Kilo's tool that starts a command in the background, and later asks about it.
const BACKGROUND: &str = "background_process";

/// The call that a tool part holds, and its result once there is one.
pub fn messages(message: &str, part: &Value, at: Option<Time>) -> impl Iterator<Item = ParsedMessage> {
    // Some providers number the calls of every reply from zero.
    let id = format!("{message}:{}", part.first_of(&["callID", "id"]).unwrap_or_default());
    let state = &part["state"];
    // MCP tools are called from a script, which takes the name of the first that it calls.
    let mcp =
        state["metadata"]["toolCalls"][0]["tool"].as_str().map(|name| format!("mcp__{}", name.replace('.', "__")));
    let tool = mcp.as_deref().or(part.first_of(&["tool", "name"])).unwrap_or_default();
    [call(&Call { id: &id, tool, at }, state)].into_iter().chain(result(&id, state, at))
}

fn call(call: &Call, state: &Value) -> ParsedMessage {
    let input = &state["input"];
    let path = input.first_of(&["filePath", "path"]).unwrap_or_default();
    match call.tool {
        // The arguments are still arriving.
        _ if matches!(state["status"].string(), "pending" | "streaming") => call.other(input),
        "bash" | "shell" => call.command(input["command"].string()),
        BACKGROUND if input["command"].is_string() => call.command(input["command"].string()),
        BACKGROUND => call.other(input).with(input.first_of(&["id"]).map(|id| Action::Poll(id.to_owned()))),
        "write" if state["metadata"]["exists"] == true => {
            call.edit(path, Change::Changed, [("", input["content"].string())])
        }
        "write" => call.write(path, input["content"].string()),
        "edit" => call.edit(path, Change::Changed, [replacement(input)]),
        "multiedit" => call.edit(path, Change::Changed, input["edits"].items().iter().map(replacement)),
        "patch" | "apply_patch" => call.patch(input["patchText"].string()),
        "todowrite" if input["todos"].is_array() => call.todos(todo_list(&input["todos"]), false),
        "question" => call.other(input).with([Action::Ask]),
        _ => call.other(input),
    }
}

fn replacement(edit: &Value) -> (&str, &str) {
    (edit["oldString"].string(), edit["newString"].string())
}

fn result(id: &str, state: &Value, at: Option<Time>) -> Option<ParsedMessage> {
    let at = state["time"]["end"].as_i64().and_then(Time::from_millis).or(at);
    match state["status"].string() {
        "completed" => {
            let output = state["output"].as_str().map_or_else(|| state["content"].text(), str::to_owned);
            let outcome = command_outcome(&state["metadata"]);
            Some(ParsedMessage::result(id, output, at).with(outcome).with(answers(state)))
        }
        "error" => {
            let error = state["error"].as_str().unwrap_or(state["error"]["message"].string());
            let reason = error.split_once("following feedback: ").map(|(_, reason)| reason.trim().to_owned());
            let outcome = if error.contains("The user rejected") { Action::Rejected(reason) } else { Action::Failed };
            Some(ParsedMessage::result(id, error, at).with([outcome]))
        }
        _ => None,
    }
}

fn command_outcome(metadata: &Value) -> Option<Action> {
    if let Some(process) = metadata.first_of(&["processID"]) {
        // Kilo records no exit code, and the output can still be read after the command has ended.
        return Some(Action::Running(process.to_owned()));
    }
    // The code is null where the command timed out or was aborted.
    metadata.get("exit").map(|exit| exit.exit_code().map_or(Action::Failed, Action::Exit))
}

fn answers(state: &Value) -> impl Iterator<Item = Action> {
    let pairs = state["input"]["questions"].items().iter().zip(state["metadata"]["answers"].items());
    pairs.map(|(asked, answer)| Action::Answer {
        question: asked["question"].string().to_owned(),
        answer: answer.text(),
    })
}
