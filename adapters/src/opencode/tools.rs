//! OpenCode's tools, under their names in both generations, as neutral actions.

use schema::{Action, Change, Entry, Time};
use serde_json::Value;

use crate::calls::{Call, todo_list};
use crate::json::Lenient;

/// The call that a tool part holds, and its result once there is one.
pub fn entries(message: &str, part: &Value, at: Option<Time>) -> impl Iterator<Item = Entry> {
    // Some providers number the calls of every reply from zero.
    let id = format!("{message}:{}", part.first_of(&["callID", "id"]).unwrap_or_default());
    let state = &part["state"];
    // MCP tools are called from a script, which takes the name of the first that it calls.
    let mcp =
        state["metadata"]["toolCalls"][0]["tool"].as_str().map(|name| format!("mcp__{}", name.replace('.', "__")));
    let tool = mcp.as_deref().or(part.first_of(&["tool", "name"])).unwrap_or_default();
    [call(&Call { id: &id, tool, at }, state)].into_iter().chain(result(&id, state, at))
}

fn call(call: &Call, state: &Value) -> Entry {
    let input = &state["input"];
    let path = input.first_of(&["filePath", "path"]).unwrap_or_default();
    match call.tool {
        // The arguments are still arriving.
        _ if matches!(state["status"].string(), "pending" | "streaming") => call.other(input),
        "bash" | "shell" => call.command(input["command"].string()),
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

fn result(id: &str, state: &Value, at: Option<Time>) -> Option<Entry> {
    let at = state["time"]["end"].as_i64().and_then(Time::from_millis).or(at);
    match state["status"].string() {
        "completed" => {
            let output = state["output"].as_str().map_or_else(|| state["content"].text(), str::to_owned);
            let exit = state["metadata"]["exit"].exit_code().map(Action::Exit);
            Some(Entry::result(id, output, at).with(exit).with(answers(state)))
        }
        "error" => {
            let error = state["error"].as_str().unwrap_or(state["error"]["message"].string());
            let reason = error.split_once("following feedback: ").map(|(_, reason)| reason.trim().to_owned());
            let outcome = if error.contains("The user rejected") { Action::Rejected(reason) } else { Action::Failed };
            Some(Entry::result(id, error, at).with([outcome]))
        }
        _ => None,
    }
}

fn answers(state: &Value) -> impl Iterator<Item = Action> {
    let pairs = state["input"]["questions"].items().iter().zip(state["metadata"]["answers"].items());
    pairs.map(|(asked, answer)| Action::Answer {
        question: asked["question"].string().to_owned(),
        answer: answer.text(),
    })
}
