//! Pi's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde_json::Value;

use crate::calls::Call;
use crate::json::Lenient;
use crate::text::number_after;

const SHELLS: [&str; 2] = ["bash", "powershell"];

pub fn call(call: &Call, arguments: &Value) -> ParsedMessage {
    let path = arguments["path"].string();
    match call.tool {
        shell if SHELLS.contains(&shell) => call.command(arguments["command"].string()),
        "write" => call.write(path, arguments["content"].string()),
        "edit" => {
            // Earlier versions take one replacement, beside the path.
            let listed = arguments["edits"].unwrapped();
            let edits = listed.items().iter().chain([arguments]);
            call.edit(path, Change::Changed, edits.map(|edit| (edit["oldText"].string(), edit["newText"].string())))
        }
        _ => call.other(arguments),
    }
}

pub fn result(message: &Value, at: Option<Time>) -> ParsedMessage {
    let text = message["content"].text();
    let outcome = match (SHELLS.contains(&message["toolName"].string()), message["isError"] == true) {
        (true, true) => {
            let status = text.lines().next_back().unwrap_or_default();
            Some(number_after(status, "Command exited with code ").map_or(Action::Failed, Action::Exit))
        }
        // Any other code makes the result an error.
        (true, false) => Some(Action::Exit(0)),
        (false, is_error) => is_error.then_some(Action::Failed),
    };
    ParsedMessage::result(message["toolCallId"].string(), text, at).with(outcome)
}

/// A command that the person ran with `!`, and its result. One that they cancelled has no exit code.
pub fn persons_command(message: &Value, id: &str, at: Option<Time>) -> [ParsedMessage; 2] {
    let outcome = message["exitCode"].exit_code().map_or(Action::Failed, Action::Exit);
    [
        Call { id, tool: "bash", at }.command(message["command"].string()),
        ParsedMessage::result(id, message["output"].string(), at).with([outcome]),
    ]
}
