//! Copilot Chat's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde_json::Value;

use crate::calls::{Call, todo_list};
use crate::json::Lenient;

/// The values of `isConfirmed.type` for a call that the person denied or skipped.
const REFUSED: [u64; 2] = [0, 5];

const EDITS: [&str; 5] =
    ["apply_patch", "create_file", "insert_edit_into_file", "multi_replace_string_in_file", "replace_string_in_file"];

/// The openings of the result of an edit that changed nothing.
const EDIT_FAILURES: [&str; 3] = ["ERROR", "String replacement failed", "Applying patch failed"];

pub fn call(call: &Call, arguments: &Value) -> ParsedMessage {
    let path = arguments["filePath"].string();
    match call.tool {
        "run_in_terminal" => call.command(arguments["command"].string()),
        "create_file" => call.write(path, arguments["content"].string()),
        "insert_edit_into_file" => call.edit(path, Change::Changed, [("", arguments["code"].string())]),
        "replace_string_in_file" => replacement(call, arguments),
        "multi_replace_string_in_file" => {
            let edits: Vec<_> = arguments["replacements"].items().iter().map(|edit| replacement(call, edit)).collect();
            let texts: Vec<_> = edits.iter().map(|edit| edit.text.as_str()).collect();
            call.message(texts.join("\n")).with(edits.into_iter().flat_map(|edit| edit.actions))
        }
        "apply_patch" => call.patch(arguments["input"].string()),
        "manage_todo_list" if arguments["todoList"].is_array() => {
            let mut items = arguments["todoList"].items().to_vec();
            for status in items.iter_mut().filter_map(|item| item.get_mut("status")) {
                *status = status.string().replace('-', "_").into();
            }
            call.todos(todo_list(&items.into()), false)
        }
        _ => call.other(arguments),
    }
}

fn replacement(call: &Call, edit: &Value) -> ParsedMessage {
    call.edit(edit["filePath"].string(), Change::Changed, [(edit["oldString"].string(), edit["newString"].string())])
}

/// Whether `part` shows this call. Earlier versions give a part an id of its own, so a command is matched by its text.
pub fn shows(part: &Value, id: &str, arguments: &Value) -> bool {
    let is_same = |shown: &str| id.split("__vscode-").next() == shown.split("__vscode-").next();
    is_same(part["toolCallId"].string()) || command_of(part).is_some_and(|command| arguments["command"] == command)
}

fn command_of(part: &Value) -> Option<&str> {
    let terminal = &part["toolSpecificData"];
    terminal["commandLine"].first_of(&["original"]).or(terminal.first_of(&["command"]))
}

/// A call's result, from what the model was `sent` and the `part` that showed the call, either of which may be null.
pub fn result(call: &Call, sent: &Value, part: &Value) -> Option<ParsedMessage> {
    let (terminal, mut text) = (&part["toolSpecificData"], String::new());
    write_text(&sent["content"], &mut text);
    if text.is_empty() {
        text = terminal["terminalCommandOutput"]["text"].string().to_owned();
        write_text(&part["resultDetails"]["output"], &mut text);
    }
    let confirmation = &part["isConfirmed"];
    let outcome = if confirmation == false || confirmation["type"].as_u64().is_some_and(|kind| REFUSED.contains(&kind))
    {
        Some(Action::Rejected(None))
    } else if part["resultDetails"]["isError"] == true || is_failed_edit(call.tool, &text) {
        Some(Action::Failed)
    } else {
        terminal["terminalCommandState"]["exitCode"].exit_code().map(Action::Exit)
    };
    (!sent.is_null() || !text.is_empty() || outcome.is_some())
        .then(|| ParsedMessage::result(call.id, text, call.at).with(outcome))
}

fn is_failed_edit(tool: &str, result: &str) -> bool {
    EDITS.contains(&tool) && EDIT_FAILURES.iter().any(|opening| result.starts_with(opening))
}

/// A result is a list of strings, or of trees whose leaves hold the text.
fn write_text(node: &Value, text: &mut String) {
    match node {
        Value::String(leaf) => text.push_str(leaf),
        Value::Array(items) => items.iter().for_each(|item| write_text(item, text)),
        _ if node["isText"] == false => {}
        _ => {
            if node["lineBreakBefore"] == true && !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            let inner = ["text", "value", "node", "children"].iter().find_map(|name| node.get(name));
            inner.into_iter().for_each(|inner| write_text(inner, text));
        }
    }
}

/// The call and result that a part shows, for a request that has no rounds.
pub fn from_part(id: &str, part: &Value, at: Option<Time>) -> Vec<ParsedMessage> {
    match part["kind"].string() {
        "textEditGroup" => {
            let edits = part["edits"].items().iter().flat_map(Value::items).map(|edit| ("", edit["text"].string()));
            vec![Call { id, tool: "edit", at }.edit(path_of(&part["uri"]), Change::Changed, edits)]
        }
        "toolInvocationSerialized" => {
            let (call, label) = (Call { id, tool: part["toolId"].string(), at }, &part["invocationMessage"]);
            let request = match command_of(part) {
                Some(command) => call.command(command),
                None => call.message(label.as_str().unwrap_or(label["value"].string())),
            };
            [request].into_iter().chain(result(&call, &Value::Null, part)).collect()
        }
        _ => Vec::new(),
    }
}

/// The path of a URI that is saved as an object. A remote file's `fsPath` has the separators of the wrong machine.
pub fn path_of(uri: &Value) -> &str {
    uri.first_of(if uri["scheme"] == "file" { &["fsPath", "path"] } else { &["path"] }).unwrap_or_default()
}
