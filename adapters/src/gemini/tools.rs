//! Gemini CLI's tools, as neutral actions.

use schema::{Action, Change, ParsedMessage, Time};
use serde_json::Value;

use crate::calls::{Call, describe, todo_list};
use crate::json::Lenient;
use crate::text::inside;

const SHELL: &str = "run_shell_command";

/// A call, and its result once there is one.
pub fn messages(message: &str, record: &Value, at: Option<Time>) -> impl Iterator<Item = ParsedMessage> {
    let id = format!("{message}:{}", record["id"].string());
    let at = Time::parse(record["timestamp"].string()).or(at);
    let call = Call { id: &id, tool: record["name"].string(), at };
    [request(&call, record)].into_iter().chain(result(&call, record))
}

fn request(call: &Call, record: &Value) -> ParsedMessage {
    let (arguments, display) = (&record["args"], &record["resultDisplay"]);
    let path = display.first_of(&["filePath"]).unwrap_or(arguments["file_path"].string());
    match call.tool {
        SHELL => call.command(arguments["command"].string()),
        "write_file" if display["isNewFile"] == false => {
            call.edit(path, Change::Changed, [("", arguments["content"].string())])
        }
        "write_file" => call.write(path, arguments["content"].string()),
        "replace" => {
            call.edit(path, Change::Changed, [(arguments["old_string"].string(), arguments["new_string"].string())])
        }
        "write_todos" if arguments["todos"].is_array() => call.todos(todo_list(&arguments["todos"]), false),
        "ask_user" => call.other(arguments).with([Action::Ask]),
        _ => call.other(arguments),
    }
}

fn result(call: &Call, record: &Value) -> Option<ParsedMessage> {
    let told = output(record);
    let cut = CutOutput::of(&told);
    let text = cut.as_ref().map_or(told.as_str(), |cut| unwrapped(cut.shortened));
    let (text, actions) = match record["status"].string() {
        "error" => (text, vec![Action::Failed]),
        "cancelled" => (text, vec![Action::Rejected(None)]),
        "success" if call.tool == SHELL => shell_output(text),
        "success" if call.tool == "ask_user" => (text, answers(&record["args"]["questions"], text)),
        "success" => (text, Vec::new()),
        _ => return None,
    };
    let whole = record.first_of(&["resultDisplay"]).filter(|_| cut.is_some() && call.tool == SHELL);
    let side_file = cut.and_then(|cut| cut.file).map(str::to_owned);
    Some(ParsedMessage { side_file, ..ParsedMessage::result(call.id, whole.unwrap_or(text), call.at).with(actions) })
}

/// An output whose middle the model was not shown. The person was shown all of it, and a file holds it too.
struct CutOutput<'a> {
    shortened: &'a str,
    /// The name of the file.
    file: Option<&'a str>,
}

impl<'a> CutOutput<'a> {
    fn of(told: &'a str) -> Option<Self> {
        let (notice, shortened) = told.strip_prefix("Output too large.")?.split_once('\n')?;
        let path = notice.split_once("For full output see: ").map(|(_, path)| path.trim());
        Some(Self { shortened, file: path.and_then(|path| path.rsplit(['/', '\\']).next()) })
    }
}

/// What the model was told, or else what the person was shown.
fn output(record: &Value) -> String {
    let mut text = String::new();
    for part in record["result"].items() {
        describe("", &part["text"], &mut text);
        for value in part["functionResponse"]["response"].as_object().into_iter().flat_map(|fields| fields.values()) {
            describe("", value, &mut text);
        }
    }
    unwrapped(text.strip_prefix('\n').unwrap_or(record["resultDisplay"].string())).to_owned()
}

fn unwrapped(text: &str) -> &str {
    let wrapped = inside(text, "untrusted_context").filter(|_| text.starts_with("<untrusted_context>"));
    wrapped.map_or(text, |inner| inner.trim_matches('\n'))
}

/// Takes the output out of the labelled lines around it. Newer versions name the exit code only where it is not 0.
fn shell_output(report: &str) -> (&str, Vec<Action>) {
    let labelled = report.strip_prefix("Output: ").or_else(|| {
        report.strip_prefix("Command: ").and_then(|rest| rest.split_once("\nOutput: ")).map(|(_, output)| output)
    });
    let Some(mut output) = labelled else { return (report, Vec::new()) };
    let mut take = |label: &str| {
        let (before, last) = output.rsplit_once('\n')?;
        let value = last.strip_prefix(label)?;
        output = before;
        Some(value)
    };
    let [_, _, signal, code, _] =
        ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"].map(&mut take);
    let killed = signal.is_some_and(|signal| !matches!(signal, "0" | "(none)"));
    let outcome = match code.map_or(Ok(0), str::parse) {
        Ok(code) if code != 0 || !killed => Action::Exit(code),
        _ => Action::Failed,
    };
    (output, vec![outcome])
}

/// The answers are JSON, under the numbers of their questions.
fn answers(questions: &Value, output: &str) -> Vec<Action> {
    let given = crate::json::parse(output).unwrap_or_default();
    let answer = |(n, asked): (usize, &Value)| {
        let answer = given["answers"][n.to_string()].as_str()?.to_owned();
        Some(Action::Answer { question: asked["question"].string().to_owned(), answer })
    };
    questions.items().iter().enumerate().filter_map(answer).collect()
}
