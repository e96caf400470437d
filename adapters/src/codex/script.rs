//! Reads the tool calls in "code mode" JavaScript, for the cases where Codex logs no record of their own.

use std::sync::LazyLock;

use regex::Regex;
use schema::{Action, Todo};

use crate::calls::{patch_edits, todo_state};

const LITERAL: &str = r#"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\(?s:.))*`)"#;

fn field(names: &str) -> Regex {
    Regex::new(&format!(r#"(?-u:\b)(?:{names})["']?\s*:\s*{LITERAL}"#)).unwrap()
}

/// The last todo list that the script sets.
pub fn plan(script: &str) -> Option<Action> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| field("step"));
    static STATUS: LazyLock<Regex> = LazyLock::new(|| field("status"));
    let (_, arguments) = script.rsplit_once("tools.update_plan(")?;
    let items = STEP.captures_iter(arguments).zip(STATUS.captures_iter(arguments));
    let todos: Vec<_> = items
        .map(|(step, status)| Todo { id: None, text: unquote(&step[1]), state: todo_state(&unquote(&status[1])) })
        .collect();
    (!todos.is_empty()).then_some(Action::SetTodos(todos))
}

/// The commands that the script runs, the process that it polls and the files that it patches, where it spells them out.
pub fn actions(script: &str) -> Vec<Action> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| field("cmd"));
    static STRING: LazyLock<Regex> = LazyLock::new(|| Regex::new(LITERAL).unwrap());
    static POLL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"write_stdin\(\{\s*"?session_id"?\s*:\s*([0-9]+)"#).unwrap());
    let mut actions: Vec<_> = COMMAND.captures_iter(script).map(|command| Action::Run(unquote(&command[1]))).collect();
    actions.extend(POLL.captures(script).map(|poll| Action::Poll(poll[1].to_owned())));
    if script.contains("tools.apply_patch(") {
        actions.extend(STRING.find_iter(script).flat_map(|literal| patch_edits(&unquote(literal.as_str()))));
    }
    actions
}

/// The script with its escaped line breaks made real, so that the words after them can be found.
pub fn readable(script: &str) -> String {
    script.replace("\\n", "\n").replace("\\t", "\t")
}

fn unquote(literal: &str) -> String {
    let mut text = String::new();
    let mut characters = literal[1..literal.len() - 1].chars();
    while let Some(character) = characters.next() {
        text.push(match (character, (character == '\\').then(|| characters.next()).flatten()) {
            (_, Some('n')) => '\n',
            (_, Some('t')) => '\t',
            (_, Some(escaped)) => escaped,
            (plain, None) => plain,
        });
    }
    text
}
