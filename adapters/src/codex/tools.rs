//! Codex's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde_json::Value;

use super::script;
use crate::calls::{Call, describe, todo_list};
use crate::json::{Lenient, parse};
use crate::text::number_after;

/// A call as the model made it. With `itemized`, the calls inside a script have records of their own.
pub fn call(call: &Call, arguments: &Value, itemized: bool) -> ParsedMessage {
    match (call.tool, arguments) {
        ("exec", Value::String(source)) => {
            let actions = if itemized { Vec::new() } else { script::actions(source) };
            call.message(script::readable(source)).with(actions).with(script::plan(source))
        }
        ("apply_patch", _) => call.patch(arguments.as_str().unwrap_or(arguments["input"].string())),
        ("shell" | "container.exec", _) if arguments["command"][0] == "apply_patch" => {
            call.patch(arguments["command"][1].string())
        }
        ("shell" | "container.exec" | "shell_command", _) => call.command(&command_line(&arguments["command"])),
        ("exec_command", _) => call.command(arguments["cmd"].string()),
        ("write_stdin", _) => call.other(arguments).with([Action::Poll(arguments["session_id"].to_string())]),
        ("wait", _) => call.other(arguments).with([Action::Poll(format!("cell {}", arguments["cell_id"].string()))]),
        ("update_plan", _) => call.todos(todo_list(&arguments["plan"]), false),
        ("request_user_input" | "request_user_input_async", _) => call.other(arguments).with([Action::Ask]),
        _ => call.other(arguments),
    }
}

/// What a shell was asked to run, given a string or an argument vector.
pub fn command_line(command: &Value) -> String {
    match command.items() {
        [_, .., flag, script] if matches!(flag.string(), "-lc" | "-c" | "-Command") => script.string().to_owned(),
        [] => command.string().to_owned(),
        words => words.iter().map(Lenient::string).collect::<Vec<_>>().join(" "),
    }
}

/// The output of a call, without the wrapping that each version puts around it.
pub fn result(id: &str, output: &Value, at: Option<Time>) -> ParsedMessage {
    let mut actions = Vec::new();
    let text = match output {
        Value::String(text) => unwrap(text, &mut actions),
        Value::Array(parts) => {
            let texts: Vec<_> = parts.iter().map(|part| unwrap(part["text"].string(), &mut actions)).collect();
            texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
        }
        other => other["content"].text(),
    };
    if text.starts_with("apply_patch verification failed") || text.starts_with("Script error:") {
        actions.push(Action::Failed);
    } else if text.lines().next().is_some_and(|line| line.len() < 200 && line.contains("rejected by user")) {
        actions.push(Action::Rejected(None));
    }
    ParsedMessage::result(id, text, at).with(actions)
}

fn unwrap(text: &str, actions: &mut Vec<Action>) -> String {
    const HEADINGS: [&str; 5] = ["Chunk ID: ", "Command: ", "Exit code: ", "Wall time", "Script "];
    if text.starts_with("{\"")
        && let Ok(wrapped) = parse(text)
    {
        let answers = wrapped["answers"].as_object().into_iter().flatten();
        actions.extend(
            answers.map(|(id, chosen)| Action::Answer {
                question: id.replace('_', " "),
                answer: chosen["answers"].text(),
            }),
        );
        if let Some(output) = wrapped["output"].as_str() {
            actions.extend(
                wrapped["exit_code"].exit_code().or(wrapped["metadata"]["exit_code"].exit_code()).map(Action::Exit),
            );
            actions.extend(wrapped["session_id"].as_i64().map(|process| Action::Running(process.to_string())));
            return output.to_owned();
        }
    }
    let headed = HEADINGS.iter().any(|heading| text.starts_with(heading));
    let Some((head, output)) = text.split_once("\nOutput:\n").filter(|_| headed) else { return text.to_owned() };
    actions.extend(
        number_after(head, "exited with code ").or_else(|| number_after(head, "Exit code: ")).map(Action::Exit),
    );
    actions.extend(number_after(head, "running with session ID ").map(|process| Action::Running(process.to_string())));
    actions.extend(number_after(head, "running with cell ID ").map(|cell| Action::Running(format!("cell {cell}"))));
    output.to_owned()
}

/// The call and the result that a finished command, edit or MCP call stands for.
pub fn completed(item: &Value, at: Option<Time>) -> Option<[ParsedMessage; 2]> {
    let id = item["id"].string();
    let outcome = match item["status"].string() {
        "declined" => Some(Action::Rejected(None)),
        "failed" => Some(Action::Failed),
        _ => None,
    };
    Some(match item["type"].string() {
        "CommandExecution" => [
            Call { id, tool: "exec_command", at }.command(&command_line(&item["command"])),
            ParsedMessage::result(id, item["aggregated_output"].string(), at)
                .with(item["exit_code"].exit_code().map(Action::Exit).or(outcome)),
        ],
        "FileChange" => [
            file_changes(&Call { id, tool: "apply_patch", at }, &item["changes"]),
            ParsedMessage::result(id, item["stdout"].string(), at).with(outcome),
        ],
        "McpToolCall" => {
            let tool = format!("mcp__{}__{}", item["server"].string(), item["tool"].string());
            let mut output = item["result"]["content"].text();
            describe("error", &item["error"], &mut output);
            [
                Call { id, tool: &tool, at }.other(&item["arguments"]),
                ParsedMessage::result(id, output, at).with(outcome),
            ]
        }
        _ => return None,
    })
}

fn file_changes(call: &Call, changes: &Value) -> ParsedMessage {
    let (mut texts, mut edits) = (Vec::new(), Vec::new());
    for (path, file) in changes.as_object().into_iter().flatten() {
        let (change, text) = match file["type"].string() {
            "add" => (Change::Created, call.write(path, file["content"].string()).text),
            "delete" => (Change::Removed, path.clone()),
            _ => (Change::Changed, format!("{path}\n{}", file["unified_diff"].string())),
        };
        texts.push(text);
        edits.push(Action::Edit { path: path.clone(), change });
    }
    call.message(texts.join("\n")).with(edits)
}
