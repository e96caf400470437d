//! Cline's tools, as neutral actions.

use schema::{Action, Change, Kind, ParsedMessage, Time};
use serde_json::Value;

use crate::calls::{Call, describe};
use crate::json::Lenient;
use crate::text::number_after;

/// Takes a list of commands. Each becomes a call of its own, as each has its own outcome.
const SHELL: &str = "run_commands";
/// Ends an unattended run. Its argument is the final answer.
const SUBMIT: &str = "submit_and_exit";

pub fn calls(block: &Value, at: Option<Time>) -> Vec<ParsedMessage> {
    let (call, input) = (Call { id: block["id"].string(), tool: block["name"].string(), at }, &block["input"]);
    let (path, new) = (input["path"].string(), input["new_text"].string());
    vec![match call.tool {
        SHELL => {
            let part =
                |(place, command): (usize, String)| Call { id: &part_id(call.id, place), ..call }.command(&command);
            return commands(input).into_iter().enumerate().map(part).collect();
        }
        SUBMIT => ParsedMessage::new(call.id, Kind::Assistant, input["summary"].string(), at),
        "editor" if input["old_text"].is_null() && input["insert_line"].is_null() => call.write(path, new),
        "editor" => call.edit(path, Change::Changed, [(input["old_text"].string(), new)]),
        "apply_patch" => call.patch(input.as_str().unwrap_or(input["input"].string())),
        "ask_question" => call.other(input).with([Action::Ask]),
        _ => call.other(input),
    }]
}

pub fn results(call: &Value, block: &Value, at: Option<Time>) -> Vec<ParsedMessage> {
    let (id, content) = (block["tool_use_id"].string(), block["content"].unwrapped());
    let is_error = block["is_error"] == true;
    match call["name"].string() {
        SUBMIT => Vec::new(),
        SHELL => {
            let result = |place| {
                // A call that was refused has one answer for all of its commands.
                let part = content.get(place).unwrap_or(&content);
                let outcome = exit_code(part).map(Action::Exit).or_else(|| failure(part, is_error));
                ParsedMessage::result(&part_id(id, place), text(part), at).with(outcome)
            };
            (0..commands(&call["input"]).len()).map(result).collect()
        }
        tool => {
            let (text, question) = (text(&content), call["input"]["question"].string().to_owned());
            let answer = (tool == "ask_question").then(|| Action::Answer { question, answer: text.clone() });
            vec![ParsedMessage::result(id, text, at).with(failure(&content, is_error).or(answer))]
        }
    }
}

fn part_id(call: &str, place: usize) -> String {
    format!("{call}:{place}")
}

/// Cline takes one command or a list, each as a line or as a program with `args`.
fn commands(input: &Value) -> Vec<String> {
    let line = |command: &Value| match command.first_of(&["command", "cmd"]) {
        Some(program) => {
            [program].into_iter().chain(command["args"].items().iter().map(Value::string)).collect::<Vec<_>>().join(" ")
        }
        None => command.string().to_owned(),
    };
    let commands = input.get("commands").unwrap_or(input).unwrapped();
    commands.as_array().map_or_else(|| vec![line(&commands)], |commands| commands.iter().map(line).collect())
}

fn exit_code(result: &Value) -> Option<i32> {
    // The person can let the agent go on without waiting, which counts as a success too.
    let has_ended = || !result["result"].string().contains("still running");
    let succeeded = (result["success"] == true && has_ended()).then_some(0);
    succeeded.or_else(|| number_after(result["error"].string(), "exited with code "))
}

fn failure(result: &Value, is_error: bool) -> Option<Action> {
    let is_refused = is_error && text(result).contains("denied by user");
    if is_refused {
        Some(Action::Rejected(None))
    } else {
        (is_error || result["success"] == false).then_some(Action::Failed)
    }
}

fn text(result: &Value) -> String {
    // Cline's own tools answer in `result`, and a server's in `content`.
    let inner = result.get("result").filter(|inner| *inner != "").or(result.get("error")).or(result.get("content"));
    match (result, inner.or(result.get("text"))) {
        (Value::String(text), _) => text.clone(),
        (Value::Array(items), _) => items.iter().map(text).collect::<Vec<_>>().join("\n"),
        (_, Some(inner)) => text(inner),
        _ if result["type"] == "image" || result["result"] == "" => String::new(),
        _ => {
            let mut described = String::new();
            describe("", result, &mut described);
            described.trim_start().to_owned()
        }
    }
}
