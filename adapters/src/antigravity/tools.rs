//! Antigravity's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde_json::Value;

use crate::calls::Call;
use crate::json::Lenient;
use crate::paths::Paths;
use crate::text::number_after;

const SHELL: &str = "run_command";
const QUESTION: &str = "ask_question";

pub fn call(call: &Call, arguments: &Value) -> ParsedMessage {
    let (path, content) = (arguments["TargetFile"].string(), arguments["CodeContent"].string());
    match call.tool {
        SHELL => call.command(arguments["CommandLine"].string()),
        // Plans and task lists are written to the conversation's own folder.
        _ if is_own(path) => call.other(arguments),
        "write_to_file" => call.write(path, content),
        "replace_file_content" | "multi_replace_file_content" => {
            let chunks = arguments["ReplacementChunks"].items().iter().chain([arguments]);
            call.edit(
                path,
                Change::Changed,
                chunks.map(|chunk| (chunk["TargetContent"].string(), chunk["ReplacementContent"].string())),
            )
        }
        QUESTION => call.other(arguments).with([Action::Ask]),
        _ => match (arguments.first_of(&["ServerName"]), arguments.first_of(&["ToolName"])) {
            (Some(server), Some(tool)) => Call { tool: &format!("mcp__{server}__{tool}"), ..*call }.other(arguments),
            _ => call.other(arguments),
        },
    }
}

pub fn result(call: &Call, arguments: &Value, step: &Value) -> ParsedMessage {
    let is_time = |line: &&str| line.starts_with("Created At: ") || line.starts_with("Completed At: ");
    let lines: Vec<_> = step["content"].string().lines().skip_while(is_time).collect();
    let text = lines.join("\n");
    let text = text.trim_start();
    let actions = match call.tool {
        _ if step["status"] == "ERROR" || step["type"] == "ERROR_MESSAGE" => vec![Action::Failed],
        SHELL => Vec::from_iter(shell_outcome(text)),
        QUESTION => answers(&arguments["questions"], text),
        _ => Vec::new(),
    };
    let text = if call.tool == SHELL { unindented(text) } else { text.to_owned() };
    ParsedMessage::result(call.id, text, call.at).with(actions)
}

/// The result of a command in the background, if `notice` tells that one has ended.
pub fn background_result(notice: &str, key: &str, at: Option<Time>) -> Option<ParsedMessage> {
    let (_, message) = notice.split_once(" content=")?;
    let (task, report) = message.strip_prefix("Task id \"")?.split_once("\" finished with result:")?;
    let report = report.trim().trim_end_matches("</SYSTEM_MESSAGE>");
    let actions = [Action::Poll(task.to_owned()), shell_outcome(report)?];
    Some(ParsedMessage::result(key, unindented(report), at).with(actions))
}

/// The labels of a command's report are indented, and with them the first line of its output.
fn unindented(report: &str) -> String {
    report.replace("\n\t\t\t\t", "\n").replace("\n\t\t\t", "\n")
}

fn shell_outcome(report: &str) -> Option<Action> {
    let status = report.lines().next()?;
    if let Some(task) = status.strip_prefix("Tool is running as a background task with task id: ") {
        return Some(Action::Running(task.trim_end_matches('.').to_owned()));
    }
    let code = ["failed with exit code: ", "exited with code "].iter().find_map(|label| number_after(status, label));
    code.or(status.starts_with("The command completed successfully").then_some(0)).map(Action::Exit)
}

/// The answer to each question is on a line `A<number>: …`.
fn answers(questions: &Value, text: &str) -> Vec<Action> {
    let answer = |(number, asked): (usize, &Value)| {
        let answer = text.lines().find_map(|line| line.strip_prefix(&format!("A{number}: ")))?.to_owned();
        Some(Action::Answer { question: asked["question"].string().to_owned(), answer })
    };
    (1..).zip(questions.items()).filter_map(answer).collect()
}

pub fn note_paths(arguments: &Value, paths: &mut Paths) {
    let named =
        |names: [&'static str; 2]| names.map(|name| arguments[name].string()).into_iter().filter(|path| !is_own(path));
    named(["AbsolutePath", "TargetFile"]).for_each(|file| paths.note(file));
    named(["Cwd", "DirectoryPath"]).for_each(|folder| paths.note_folder(folder));
}

/// Whether a file is in a conversation's own folder, and so no part of the project.
fn is_own(path: &str) -> bool {
    let path = path.replace('\\', "/");
    path.contains("/.gemini/antigravity") && path.contains("/brain/")
}
