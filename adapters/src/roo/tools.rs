//! The tools of a task, as neutral actions.

use schema::{Action, Change, Kind, ParsedMessage, Time, Todo, TodoState};
use serde_json::Value;

use super::xml::typed_part;
use crate::calls::Call;
use crate::json::{self, Lenient};
use crate::text::number_after;

const SHELL: &str = "execute_command";
const QUESTION: &str = "ask_followup_question";

/// The openings of a failed call's result, in the versions that do not answer in JSON.
const FAILURES: [&str; 6] = [
    "The tool execution failed",
    "Missing value for required parameter",
    "Unable to apply diff",
    "<error_details>",
    "File does not exist",
    "The command was terminated",
];

pub struct Request {
    pub id: String,
    pub tool: String,
    pub input: Value,
}

impl Request {
    /// Whether the call only shows the person a reply. Its result is then their next prompt, if any.
    pub fn is_reply(&self) -> bool {
        matches!(self.tool.as_str(), "attempt_completion" | "plan_mode_respond")
    }
}

pub fn call(request: &Request, at: Option<Time>) -> ParsedMessage {
    let (call, input) = (Call { id: &request.id, tool: &request.tool, at }, &request.input);
    let text = |names: &[&str]| input.first_of(names).unwrap_or_default();
    let path = text(&["path", "file_path", "absolutePath", "target_file"]);
    match call.tool {
        _ if request.is_reply() => ParsedMessage::new(call.id, Kind::Assistant, text(&["result", "response"]), at),
        SHELL => call.command(text(&["command"])),
        "write_to_file" => call.write(path, text(&["content"])),
        // A diff for several files names them inside `args`.
        "apply_diff" if path.is_empty() => {
            let paths = text(&["args"]).split("<path>").skip(1).filter_map(|rest| rest.split_once("</path>"));
            call.other(input)
                .with(paths.map(|(path, _)| Action::Edit { path: path.to_owned(), change: Change::Changed }))
        }
        "apply_diff" | "replace_in_file" => call.edit(path, Change::Changed, replacements(text(&["diff"]))),
        "edit" | "edit_file" | "insert_content" | "search_and_replace" | "search_replace" => {
            let replacement =
                (text(&["old_string", "search"]), text(&["new_string", "replace", "content", "code_edit"]));
            call.edit(path, Change::Changed, [replacement])
        }
        "apply_patch" => call.patch(text(&["patch", "input"])),
        "update_todo_list" => call.todos(checklist(text(&["todos"])), false),
        QUESTION => call.other(input).with([Action::Ask]),
        "use_mcp_tool" => {
            let tool = format!("mcp__{}__{}", text(&["server_name"]), text(&["tool_name"]));
            Call { tool: &tool, ..call }.other(&input["arguments"].unwrapped())
        }
        _ => call.other(input),
    }
}

/// The old and new text of each block of `<<<<<<< SEARCH`, `=======` and `>>>>>>> REPLACE`. Cline has other markers
/// around the same words.
fn replacements(diff: &str) -> impl Iterator<Item = (&str, &str)> {
    diff.split(" SEARCH\n").skip(1).filter_map(|block| {
        let (old, rest) = block.split_once("=======\n")?;
        let old = old.split_once("-------\n").filter(|_| old.starts_with(":start_line:")).map_or(old, |(_, old)| old);
        Some((old, rest.split_once(" REPLACE")?.0.trim_end_matches(['>', '+'])))
    })
}

fn checklist(markdown: &str) -> Vec<Todo> {
    let todo = |line: &str| {
        let (mark, text) = line.trim().trim_start_matches("- ").strip_prefix('[')?.split_once(']')?;
        let state = match mark {
            "x" | "X" => TodoState::Done,
            "-" | "~" => TodoState::InProgress,
            _ => TodoState::Pending,
        };
        Some(Todo { id: None, text: text.trim().to_owned(), state })
    };
    markdown.lines().filter_map(todo).collect()
}

/// The result, and what the person remarked on approving the call or while it ran.
pub fn result(request: &Request, text: &str, is_error: bool, at: Option<Time>) -> (ParsedMessage, String) {
    let (first, rest) = text.split_once("\n\n").unwrap_or((text, ""));
    let status = json::parse(first).unwrap_or_default();
    let typed = || status["feedback"].as_str().map(str::to_owned).or_else(|| Some(typed_part(text)?.typed));
    let is_approval = status["status"] == "approved" && status["feedback"].is_string();
    let output = if is_approval { rest } else { text };
    let is_interrupted = text.starts_with("Command is still running") && text.ends_with("</user_message>");
    let has_remark = is_approval || is_interrupted || text.starts_with("The user approved this operation");
    let outcome = if status["status"] == "denied" || text.starts_with("The user denied this operation") {
        Some(Action::Rejected(typed()))
    } else if is_error || is_failure(output) {
        Some(Action::Failed)
    } else if request.tool == QUESTION {
        typed().map(|answer| Action::Answer { question: request.input["question"].string().to_owned(), answer })
    } else {
        exit_code(output).filter(|_| request.tool == SHELL).map(Action::Exit)
    };
    let remark = if has_remark { typed().unwrap_or_default() } else { String::new() };
    (ParsedMessage::result(&request.id, output, at).with(outcome), remark)
}

fn is_failure(output: &str) -> bool {
    output.starts_with(r#"{"status":"error""#) || FAILURES.iter().any(|opening| output.starts_with(opening))
}

/// The code is on one of the two lines before the output.
fn exit_code(output: &str) -> Option<i32> {
    let report = output.strip_prefix("Command executed")?.lines().take(2);
    report.take_while(|line| !line.starts_with("Output")).find_map(|line| number_after(line, "Exit code: "))
}
