//! Cursor's tools, as neutral actions. The editor's names are in snake case; the CLI's and the transcripts' are not.

use schema::{Action, Change, Header, ParsedMessage};
use serde_json::Value;

use crate::calls::{Call, patch_edits, todo_list};
use crate::json::Lenient;
use crate::text::hash;

pub fn is_command(tool: &str) -> bool {
    matches!(tool, "Shell" | "run_terminal_cmd" | "run_terminal_command_v2")
}

pub fn path(arguments: &Value) -> &str {
    arguments.first_of(&["path", "file_path", "target_file", "relativeWorkspacePath", "target_notebook"]).unwrap_or("")
}

/// The message for a call. A prompt that it gives to a subagent is noted in `header`.
pub fn call(call: &Call, arguments: &Value, header: &mut Header) -> ParsedMessage {
    let Some(inner) = arguments["toolName"].as_str().filter(|_| matches!(call.tool, "CallMcpTool" | "CallDynamicTool"))
    else {
        return direct(call, arguments, header);
    };
    let tool = match arguments.first_of(&["server", "namespace"]).unwrap_or_default() {
        "cursor" => inner.to_owned(),
        server => format!("mcp__{server}__{inner}"),
    };
    direct(&Call { tool: &tool, ..*call }, &arguments["arguments"].unwrapped(), header)
}

fn direct(call: &Call, arguments: &Value, header: &mut Header) -> ParsedMessage {
    let text = |names: &[&str]| arguments.first_of(names).unwrap_or_default();
    let path = path(arguments);
    match call.tool {
        tool if is_command(tool) => call.command(text(&["command"])),
        "Write" | "write" => call.write(path, text(&["contents", "content"])),
        "StrReplace" | "search_replace" | "EditNotebook" | "edit_notebook" => {
            call.edit(path, Change::Changed, [replacement(arguments)])
        }
        "MultiStrReplace" | "MultiEdit" => {
            call.edit(path, Change::Changed, arguments["edits"].items().iter().map(replacement))
        }
        "edit_file" | "edit_file_v2" => {
            call.edit(path, Change::Changed, [("", text(&["code_edit", "streamingContent"]))])
        }
        "Delete" | "delete_file" => call.edit(path, Change::Removed, []),
        "ApplyPatch" | "apply_patch" => {
            match arguments.as_str().unwrap_or(text(&["patch", "patch_content", "input"])) {
                patch if patch_edits(patch).is_empty() => call.edit(path, Change::Changed, [("", patch)]),
                patch => call.patch(patch),
            }
        }
        "TodoWrite" | "todo_write" if arguments["todos"].unwrapped().is_array() => {
            let merge = arguments["merge"] == true || arguments["merge"] == "true";
            call.todos(todo_list(&arguments["todos"].unwrapped()), merge)
        }
        "CreatePlan" | "create_plan" if arguments["plan"].is_string() => {
            call.message(text(&["plan"])).with([Action::Plan])
        }
        "AskQuestion" | "ask_question" => call.other(arguments).with([Action::Ask]),
        "Task" | "Subagent" | "task_v2" => {
            let mark = hash(text(&["prompt"]).trim().as_bytes());
            if !header.delegated.contains(&mark) {
                header.delegated.push(mark);
            }
            call.other(arguments)
        }
        _ => call.other(arguments),
    }
}

fn replacement(edit: &Value) -> (&str, &str) {
    (edit["old_string"].string(), edit["new_string"].string())
}
