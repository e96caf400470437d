//! Qwen Code's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde_json::Value;

use crate::calls::{Call, todo_list};
use crate::json::Lenient;
use crate::text::{inside, number_after};

const SHELL: &str = "run_shell_command";

pub fn call(function: &Value, at: Option<Time>) -> ParsedMessage {
    let (tool, arguments) = match (function["name"].string(), &function["args"]) {
        // Tools that are not offered from the start, such as a server's, are called through this one.
        ("tool_call", inner) if inner["name"].is_string() => (inner["name"].string(), &inner["arguments"]),
        direct => direct,
    };
    let (call, path) = (Call { id: function["id"].string(), tool, at }, arguments["file_path"].string());
    match tool {
        SHELL => call.command(arguments["command"].string()),
        "write_file" => call.write(path, arguments["content"].string()),
        "edit" | "replace" => {
            let (old, new) = (arguments["old_string"].string(), arguments["new_string"].string());
            call.edit(path, if old.is_empty() { Change::Created } else { Change::Changed }, [(old, new)])
        }
        "todo_write" if arguments["todos"].is_array() => call.todos(todo_list(&arguments["todos"]), false),
        "ask_user_question" => call.other(arguments).with([Action::Ask]),
        "exit_plan_mode" => call.message(arguments["plan"].string()).with([Action::Plan]),
        _ => call.other(arguments),
    }
}

pub fn results(record: &Value, at: Option<Time>) -> impl Iterator<Item = ParsedMessage> {
    let responses = record["message"]["parts"].items().iter().filter_map(|part| part.get("functionResponse"));
    responses.map(move |function| {
        let (response, details) = (&function["response"], &record["toolCallResult"]);
        let report = response.first_of(&["error", "output"]).unwrap_or_default();
        let display = &details["resultDisplay"];
        // The person is shown more of a long output than the model.
        let text = display.first_of(&["output"]).unwrap_or(report);
        let ended = if details["status"] == "cancelled" || report.starts_with("[Operation Cancelled]") {
            Some(Action::Rejected(None))
        } else if function["name"] == SHELL {
            shell_outcome(report, display)
        } else {
            None
        };
        let outcome = ended.or(response.get("error").map(|_| Action::Failed));
        ParsedMessage::result(function["id"].string(), text, at).with(outcome).with(answers(display))
    })
}

fn shell_outcome(report: &str, display: &Value) -> Option<Action> {
    if let Some(rest) = report.strip_prefix("Background shell started.\nid: ") {
        return rest.lines().next().map(|handle| Action::Running(handle.to_owned()));
    }
    // Subagents and earlier versions record only the report, whose labelled lines follow the output.
    let reported = || number_after(&report[report.rfind("\nExit Code: ")?..], "Exit Code: ");
    display["exitCode"].exit_code().or_else(reported).map(Action::Exit)
}

fn answers(display: &Value) -> impl Iterator<Item = Action> {
    display["answers"]
        .items()
        .iter()
        .map(|given| Action::Answer { question: given["question"].string().to_owned(), answer: given["answer"].text() })
}

/// The result of a command in the background, if `text` is the notice that one has ended.
pub fn background_result(text: &str, key: &str, at: Option<Time>) -> Option<ParsedMessage> {
    let first = |tag| inside(text.split_inclusive(&format!("</{tag}>")).next()?, tag);
    if !text.starts_with("<task-notification>") || first("kind")? != "shell" {
        return None;
    }
    let code = first("exit-code").and_then(|code| code.parse().ok());
    let code = code.or_else(|| number_after(first("result")?, "exited with code "));
    let tail = || text.split_once("<output-tail")?.1.split_once('>')?.1.split("</output-tail>").next();
    let output = unescaped(tail().or(first("summary")).unwrap_or_default());
    let actions = [Action::Poll(first("task-id")?.to_owned()), code.map_or(Action::Failed, Action::Exit)];
    Some(ParsedMessage::result(key, output, at).with(actions))
}

fn unescaped(xml: &str) -> String {
    const ENTITIES: [(&str, &str); 5] =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    ENTITIES.iter().fold(xml.to_owned(), |text, (entity, character)| text.replace(entity, character))
}
