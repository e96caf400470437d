//! Commands that run in the background. The call's result names a task, a later notice gives its exit code, and the
//! agent reads its output from `tasks/<task>.output`.

use std::sync::LazyLock;

use regex::Regex;
use schema::{Action, ParsedMessage, Time};

use crate::text::{inside, number_after};

/// The id of the background task that a command's result names. A command goes to the background when the agent asks
/// for that, when it runs past its time-out, and when the person sends it there.
pub fn started_task(result: &str) -> Option<&str> {
    static OPENING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\ACommand [^\n]{0,120}?background[^\n]{0,80}?ID: ([A-Za-z0-9_-]+)").unwrap());
    Some(OPENING.captures(result)?.get(1)?.as_str())
}

/// The task whose output file a path or a command line names.
pub fn task_named_in(text: &str) -> Option<&str> {
    static FILE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[/\\]tasks[/\\]([A-Za-z0-9_-]+)\.output").unwrap());
    Some(FILE.captures(text)?.get(1)?.as_str())
}

/// The task whose end a notice tells of.
pub fn ended_task(notice: &str) -> Option<&str> {
    let is_notice =
        ["<task-notification>", "<bash-notification>"].iter().any(|tag| notice.trim_start().starts_with(tag));
    let has_ended = is_notice && inside(notice, "status").is_some_and(|status| status != "running");
    has_ended.then(|| inside(notice, "task-id").or_else(|| inside(notice, "shell-id")))?
}

/// A notice as a result of its task. Up to three records carry one notice, and all get the same key.
pub fn end(task: &str, notice: &str, at: Option<Time>) -> ParsedMessage {
    let summary = inside(notice, "summary").unwrap_or(notice);
    // The summary quotes the command before it gives the code.
    let verdict = summary.rsplit('"').next().unwrap_or(summary);
    let outcome = match number_after(verdict, "exit code ") {
        Some(code) => Some(Action::Exit(code)),
        None => (inside(notice, "status") != Some("completed")).then_some(Action::Failed),
    };
    let result = ParsedMessage::result(&format!("task:{task}"), summary, at);
    result.with([Action::Poll(task.to_owned())]).with(outcome).with([Action::Running(task.to_owned())])
}

/// A task's output without the line numbers that `Read` adds, which would hide a test runner's summary.
pub fn without_line_numbers(output: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ *[0-9]+[\t→]").unwrap());
    NUMBER.replace_all(output, "").into_owned()
}

/// The exit code that closes a task's output file, or that `TaskOutput` gives before the output.
pub fn exit_code(output: &str) -> Option<i32> {
    let last_line = output.trim_end().lines().next_back().filter(|line| line.starts_with("[exited with code "));
    let head = output.split("<output>").next().filter(|head| head.starts_with('<'));
    number_after(last_line.unwrap_or_default(), "code ").or_else(|| number_after(head?, "<exit_code>"))
}
