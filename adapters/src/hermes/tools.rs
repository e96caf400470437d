//! Hermes's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage};
use serde_json::Value;

use crate::calls::{Call, describe, todo_list};
use crate::json::Lenient;

pub fn call(call: &Call, arguments: &Value) -> ParsedMessage {
    let path = arguments["path"].string();
    match call.tool {
        "terminal" => call.command(arguments["command"].string()),
        "process" => call.other(arguments).with(arguments.first_of(&["session_id"]).map(|id| Action::Poll(id.into()))),
        "write_file" => call.write(path, arguments["content"].string()),
        "patch" if arguments["mode"] == "patch" => call.patch(arguments["patch"].string()),
        "patch" => {
            call.edit(path, Change::Changed, [(arguments["old_string"].string(), arguments["new_string"].string())])
        }
        "clarify" => call.other(arguments).with([Action::Ask]),
        _ => call.other(arguments),
    }
}

pub fn result(call: &Call, content: &str) -> ParsedMessage {
    let content = without_wrapper(content);
    // Hints for the model can follow the JSON.
    let mut values = serde_json::Deserializer::from_str(content).into_iter::<Value>();
    let Some(Ok(result @ Value::Object(_))) = values.next() else {
        return ParsedMessage::result(call.id, content, call.at);
    };
    // A `todo` call can be a partial update, so the whole todo list is taken from its result.
    if call.tool == "todo" && result["todos"].is_array() {
        let merge = false;
        let list = call.todos(todo_list(&result["todos"]), merge);
        return ParsedMessage::result(call.id, list.text, call.at).with(list.actions);
    }
    let mut text = result.first_of(&["output", "content", "result"]).unwrap_or_default().to_owned();
    if text.is_empty() && !result["output"].is_string() {
        // There is no main text, so all fields of the result are written out, under no label.
        describe("", &result, &mut text);
    } else {
        describe("error", &result["error"], &mut text);
    }
    text.push_str(&content[values.byte_offset()..]);
    ParsedMessage::result(call.id, text.trim_start_matches('\n'), call.at).with(outcome(call.tool, &result))
}

fn outcome(tool: &str, result: &Value) -> Option<Action> {
    let error = result["error"].string();
    // A command that never ran has the code -1.
    let exit = result["exit_code"].exit_code().filter(|code| *code != -1);
    if let ("terminal", Some(handle)) = (tool, result.first_of(&["session_id"])) {
        Some(Action::Running(handle.to_owned()))
    } else if let Some(answer) = result.first_of(&["user_response"]) {
        Some(Action::Answer { question: result["question"].string().to_owned(), answer: answer.to_owned() })
    } else if error.starts_with("BLOCKED: User denied") {
        Some(Action::Rejected(None))
    } else {
        exit.map(Action::Exit).or((result["success"] == false || !error.is_empty()).then_some(Action::Failed))
    }
}

/// Output from outside comes in a tag, after a paragraph that warns the model of it.
fn without_wrapper(content: &str) -> &str {
    let wrapped = content.strip_prefix("<untrusted_tool_result").and_then(|rest| rest.split_once("\n\n"));
    wrapped.map_or(content, |(_, rest)| rest.trim_end().trim_end_matches("</untrusted_tool_result>").trim_end())
}
