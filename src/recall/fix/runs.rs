//! A session's commands with their results, and which of them repeat each other.

use std::collections::HashMap;

use schema::{Kind, Outcome, Time};

use crate::base::error::Result;
use crate::extract::facts::{Evidence, Fact};
use crate::extract::shell_commands;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::Session;
use crate::store::messages;

/// Programs that only show things or set up the shell. An error in their output is quoted, and did not happen.
const PASSIVE: &[&str] = &[
    "awk", "cat", "cd", "cut", "diff", "echo", "export", "find", "grep", "head", "jq", "less", "ls", "nl", "printf",
    "pwd", "rg", "sed", "set", "sleep", "sort", "source", "tail", "tee", "tr", "true", "uniq", "wc", "which",
];
const PASSIVE_GIT: &[&str] = &["blame", "branch", "diff", "grep", "log", "show", "status"];

pub struct Run<'a> {
    pub position: u32,
    pub command: &'a Fact,
    pub result: MessageRowId,
    pub result_id: String,
    pub ended_at: Time,
    /// Whether neither its exit code nor a test runner's summary tells of a failure.
    pub succeeded: bool,
    /// The words of each program that it runs, apart from passive ones.
    programs: Vec<Vec<String>>,
}

/// The commands that have a result and do more than show things, in order.
pub fn of_session<'a>(archive: &Archive, session: &Session, facts: &'a [(u32, Fact)]) -> Result<Vec<Run<'a>>> {
    let messages = messages::without_text(&archive.db, MessageRowId::span(session.number, 1))?;
    let calls: HashMap<_, _> = messages.iter().map(|(row_id, message)| (row_id.position(), &message.call)).collect();
    let results = messages.iter().filter(|(_, message)| message.kind == Kind::ToolResult);
    let results: HashMap<_, _> = results.map(|result| (&result.1.call, result)).collect();
    let failed_tests: Vec<_> = facts
        .iter()
        .filter(|(_, fact)| fact.detail.outcome == Some(Outcome::Fail))
        .map(|(_, fact)| fact.message)
        .collect();
    let run = |(position, command): &'a (u32, Fact)| {
        let (result, message) = results.get(calls.get(position)?)?;
        let is_refused = matches!(message.action.as_deref(), Some("failed" | "rejected"));
        let succeeded = command.detail.exit_code.is_none_or(|code| code == 0)
            && !is_refused
            && !failed_tests.contains(&command.message);
        let (result_id, programs) = (message.id.clone(), programs(&command.text));
        Some(Run {
            position: *position,
            command,
            result: *result,
            result_id,
            ended_at: message.at,
            succeeded,
            programs,
        })
    };
    let commands = facts.iter().filter(|(_, fact)| fact.evidence == Evidence::Command);
    Ok(commands.filter_map(run).filter(|run| !run.programs.is_empty()).collect())
}

fn programs(script: &str) -> Vec<Vec<String>> {
    let program = |words: Vec<String>| {
        let words = words.into_iter().skip_while(|word| word.contains('='));
        let words: Vec<_> = words.take_while(|word| !word.trim_start_matches(['1', '2']).starts_with('>')).collect();
        let is_passive = PASSIVE.contains(&&**words.first()?)
            || words[0] == "git" && words.get(1).is_some_and(|verb| PASSIVE_GIT.contains(&&**verb));
        (!is_passive).then_some(words)
    };
    shell_commands(script).into_iter().filter_map(program).collect()
}

impl Run<'_> {
    /// Whether this runs the last program of `earlier` again, with the same arguments or with the last of them left
    /// out, as when a run of all tests follows a run of one.
    pub fn repeats(&self, earlier: &Run) -> bool {
        let Some(failed) = earlier.programs.last() else { return false };
        let is_broader =
            |words: &Vec<String>| failed.starts_with(words) && (words.len() > 1 || !is_launcher(&words[0]));
        self.programs.iter().any(|words| words == failed || is_broader(words))
    }
}

/// Whether the program does nothing of note without arguments.
fn is_launcher(program: &str) -> bool {
    ["bash", "cargo", "git", "go", "node", "npm", "python", "python3", "sh"].contains(&program)
}
