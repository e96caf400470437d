//! Commands and edits, and what their results make of them: exit codes, test results and commits.

use std::collections::VecDeque;

use schema::{Action, Author, Detail, Kind, Outcome};
use serde::{Deserialize, Serialize};

use super::facts::{Evidence, Fact, FactKey, Facts};
use super::{Seen, commits, runners};
use crate::text;

/// How many facts may await the result of their call.
const AWAITING: usize = 64;

/// How much of a command is remembered until its result comes, and how much of each word of a longer one.
const LONGEST_COMMAND: usize = 4000;
const LONGEST_WORD: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Calls {
    /// Oldest first.
    awaiting: VecDeque<Awaiting>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Awaiting {
    /// The call whose result comes next: the first, or one that polls a command in the background.
    call: String,
    handle: Option<String>,
    key: FactKey,
    fact: Fact,
    /// Empty for an edit.
    command: String,
    /// What a command in the background has shown of its tests so far.
    tests: Option<(FactKey, Detail)>,
    failure: Option<FactKey>,
}

impl Calls {
    pub fn observe(&mut self, seen: &Seen, facts: &mut Facts) {
        let call = seen.entry.call.as_deref().unwrap_or_default();
        for action in &seen.entry.actions {
            match action {
                Action::Run(command) => {
                    self.begin(seen, seen.fact(Evidence::Command, Author::Agent, command), shortened(command), facts)
                }
                Action::Edit { path, change } => {
                    let detail = Detail { change: Some(*change), ..Detail::default() };
                    let fact = Fact { detail, ..seen.fact(Evidence::FileChange, Author::Agent, path) };
                    self.begin(seen, fact, String::new(), facts);
                }
                Action::Poll(handle) => {
                    let polled = self.awaiting.iter_mut().filter(|awaiting| awaiting.handle.as_ref() == Some(handle));
                    polled.for_each(|awaiting| call.clone_into(&mut awaiting.call));
                }
                _ => {}
            }
        }
        if seen.entry.kind == Kind::ToolResult {
            self.awaiting.retain_mut(|awaiting| awaiting.call != call || awaiting.settle(seen, facts));
        }
    }

    fn begin(&mut self, seen: &Seen, fact: Fact, command: String, facts: &mut Facts) {
        let key = facts.add(seen.position, fact.clone());
        let Some(call) = seen.entry.call.clone() else { return };
        if self.awaiting.len() == AWAITING {
            self.awaiting.pop_front();
        }
        self.awaiting.push_back(Awaiting { call, handle: None, key, fact, command, tests: None, failure: None });
    }
}

impl Awaiting {
    /// Returns whether more results are to come.
    fn settle(&mut self, result: &Seen, facts: &mut Facts) -> bool {
        let (mut exit_code, mut handle, mut failed) = (None, None, false);
        for action in &result.entry.actions {
            match action {
                Action::Exit(code) => exit_code = Some(*code),
                Action::Running(running) => handle = Some(running.clone()),
                Action::Failed | Action::Rejected(_) => failed = true,
                _ => {}
            }
        }
        let succeeded = !failed && exit_code.is_none_or(|code| code == 0);
        // A refused command stays, because logs show one that was interrupted in the same way.
        if self.fact.evidence == Evidence::FileChange {
            if !succeeded {
                facts.withdraw(self.key);
            }
            return false;
        }
        self.fact.detail.exit_code = exit_code.or(self.fact.detail.exit_code);
        self.fact.detail.url = commits::pull_request(&self.command, &result.entry.text).or(self.fact.detail.url.take());
        facts.amend(self.key, self.fact.clone());
        self.read_tests(result, facts);
        for (subject, detail) in commits::made(&self.command, &result.entry.text, succeeded && exit_code.is_some()) {
            let message = if detail.commit.is_some() { result.id } else { self.fact.message };
            let fact = Fact { message, detail, ..result.fact(Evidence::Commit, Author::Agent, &subject) };
            facts.add(result.position, fact);
        }
        self.handle = handle.or(self.handle.take());
        self.handle.is_some() && exit_code.is_none()
    }

    /// A run has one result, however many polls its output is spread over.
    fn read_tests(&mut self, result: &Seen, facts: &mut Facts) {
        let Some(mut detail) = runners::read(&self.command, &result.entry.text) else { return };
        if let Some((key, earlier)) = self.tests.take() {
            facts.withdraw(key);
            if earlier.outcome == Some(Outcome::Fail) && detail.outcome == Some(Outcome::Pass) {
                detail = earlier;
            }
        }
        if let Some(name) = detail.failing.first().filter(|_| self.failure.is_none()) {
            let fact = Fact { detail: detail.clone(), ..result.fact(Evidence::Failure, Author::Tool, name) };
            self.failure = Some(facts.add(result.position, fact));
        }
        let fact = result.fact(Evidence::TestResult, Author::Tool, &self.fact.text);
        let key = facts.add(result.position, Fact { message: self.fact.message, detail: detail.clone(), ..fact });
        self.tests = Some((key, detail));
    }
}

/// A long script is mostly here-documents and quoted text. Without them, the tests at its end still fit.
fn shortened(command: &str) -> String {
    if command.len() <= LONGEST_COMMAND {
        return command.to_owned();
    }
    let quoted = |word: &String| format!("'{}'", text::clip(word, LONGEST_WORD).replace('\'', ""));
    let commands = runners::shell::commands(command);
    let lines = commands.iter().map(|words| words.iter().map(quoted).collect::<Vec<_>>().join(" "));
    text::clip(&lines.collect::<Vec<_>>().join("\n"), LONGEST_COMMAND)
}
