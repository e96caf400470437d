//! The tools of Zed's agent, as neutral actions.

use schema::{Action, Change, ParsedMessage};
use serde_json::Value;

use crate::calls::Call;
use crate::json::Lenient;
use crate::text::number_after;

const SHELL: &str = "terminal";

/// A call, and its result unless that is null.
pub fn messages(id: &str, used: &Value, result: &Value, folders: &[&str]) -> Vec<ParsedMessage> {
    let call = Call { id, tool: used["name"].string(), at: None };
    // Later versions wrap the input, to tell JSON from plain text.
    let input = used["input"].get("value").filter(|_| used["input"]["type"].is_string()).unwrap_or(&used["input"]);
    if result.is_null() && call.tool != SHELL {
        return vec![call.other(input)];
    }
    let mut messages = vec![request(&call, input, &result["output"], folders)];
    messages.extend((!result.is_null()).then(|| outcome(&call, input, result)));
    messages
}

fn request(call: &Call, input: &Value, output: &Value, folders: &[&str]) -> ParsedMessage {
    let path = &absolute(input["path"].string(), folders);
    match call.tool {
        SHELL => call.command(input["command"].string()),
        "delete_path" => call.edit(path, Change::Removed, []),
        // In earlier versions a second model made the edit, so only the result tells what changed.
        "edit_file" | "write_file" if output["new_text"].is_string() => {
            call.rewrite(path, output["old_text"].string(), output["new_text"].string())
        }
        "create_file" | "write_file" => call.write(path, input.first_of(&["content", "contents"]).unwrap_or_default()),
        "edit_file" => {
            let edits =
                input["edits"].items().iter().map(|edit| (edit["old_text"].string(), edit["new_text"].string()));
            call.edit(path, Change::Changed, edits)
        }
        _ => call.other(input),
    }
}

/// The agent's paths start with the name of one of the open folders.
fn absolute(path: &str, folders: &[&str]) -> String {
    let joined = |folder: &&str| {
        let rest = path.strip_prefix(folder.rsplit(['/', '\\']).next()?)?;
        rest.starts_with(['/', '\\']).then(|| format!("{folder}{rest}"))
    };
    folders.iter().find_map(joined).unwrap_or_else(|| path.to_owned())
}

fn outcome(call: &Call, input: &Value, result: &Value) -> ParsedMessage {
    let content = &result["content"];
    let pieces = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let texts: Vec<_> = pieces.iter().filter_map(|piece| piece.as_str().or(piece["Text"].as_str())).collect();
    let text = texts.join("\n");
    let outcome = match result["is_error"] == true {
        true if text.contains("denied by user") || text.contains("canceled by user") => Some(Action::Rejected(None)),
        true => Some(Action::Failed),
        false if call.tool == SHELL => shell_outcome(input["command"].string(), &text),
        false => None,
    };
    ParsedMessage::result(call.id, text, None).with(outcome)
}

/// A command that succeeded is answered with its output alone. Any other end is told in a sentence before it.
fn shell_outcome(command: &str, text: &str) -> Option<Action> {
    let opens_with = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    if let Some(status) = text.strip_prefix(&format!("Command \"{command}\" ")) {
        let status = status.lines().next().unwrap_or_default();
        Some(number_after(status, "failed with exit code ").map_or(Action::Failed, Action::Exit))
    } else if opens_with(&["```", "Command executed successfully", "Command output too long"]) {
        Some(Action::Exit(0))
    } else {
        opens_with(&["The user stopped", "Command terminated", "Command cancelled"]).then_some(Action::Failed)
    }
}
