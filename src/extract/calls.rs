//! Commands and edits, and what their results make of them: exit codes, test results and commits.

use std::collections::VecDeque;

use schema::{Action, Author, Detail, Kind, Outcome};
use serde::{Deserialize, Serialize};

use super::facts::{Evidence, Fact, FactKey, Facts};
use super::{Seen, commits, runners};
use crate::base::text;

/// The most facts that await the result of their call, and the most handles that each keeps.
const AWAITING: usize = 64;
const MOST_HANDLES: usize = 4;

/// A shorter handle could be in any call's text by chance.
const SHORTEST_NAMED_HANDLE: usize = 6;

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
    /// The call whose result comes next: the first, or one that asks for more of the command's output.
    call: String,
    /// The names by which a later call can ask for more output: a background process's id, or a log file's path.
    handles: Vec<String>,
    key: FactKey,
    fact: Fact,
    /// Empty for an edit.
    command: String,
    runs_tests: bool,
    /// What the command has shown of its tests so far.
    tests: Option<(FactKey, Detail)>,
    /// The `Failure` fact, once a test of this run has failed.
    failure: Option<FactKey>,
}

/// What a result says of the process behind it.
#[derive(Default)]
struct Ending {
    exit_code: Option<i32>,
    handles: Vec<String>,
    failed: bool,
}

impl Calls {
    pub fn observe(&mut self, seen: &Seen, facts: &mut Facts) {
        let call = seen.message.call.as_deref().unwrap_or_default();
        if seen.message.kind == Kind::ToolCall {
            self.follow_named_output(seen, call);
        }
        for action in &seen.message.actions {
            match action {
                Action::Run(command) if !seen.message.rewound => {
                    self.begin(seen, seen.fact(Evidence::Command, Author::Agent, command), shortened(command), facts)
                }
                Action::Edit { path, change } => {
                    let detail = Detail { change: Some(*change), ..Detail::default() };
                    let evidence = if seen.message.rewound { Evidence::RewoundChange } else { Evidence::FileChange };
                    let fact = Fact { detail, ..seen.fact(evidence, Author::Agent, path) };
                    self.begin(seen, fact, String::new(), facts);
                }
                Action::Poll(handle) => self.poll(handle, call),
                _ => {}
            }
        }
        if seen.message.kind == Kind::ToolResult {
            self.settle(call, seen, facts);
        }
    }

    fn begin(&mut self, seen: &Seen, fact: Fact, command: String, facts: &mut Facts) {
        let key = facts.add(seen.position, fact.clone());
        let Some(call) = seen.message.call.clone() else { return };
        let runs_tests = runners::is_test_command(&command);
        let handles = Vec::from_iter(runs_tests.then(|| runners::log_file(&command)).flatten());
        // A new run overwrites the log of an earlier one.
        self.awaiting.retain(|earlier| handles.iter().all(|log| !earlier.handles.contains(log)));
        if self.awaiting.len() == AWAITING {
            self.awaiting.pop_front();
        }
        self.awaiting.push_back(Awaiting { call, handles, key, fact, command, runs_tests, tests: None, failure: None });
    }

    /// Notes that `call` asks for more output of `handle`. A script can print a handle in a form of its own, so an
    /// unknown one is taken for that of the last unfinished run.
    fn poll(&mut self, handle: &String, call: &str) {
        let is_known = self.awaiting.iter().any(|awaiting| awaiting.handles.contains(handle));
        if !is_known && let Some(run) = self.awaiting.iter_mut().rfind(|it| it.lacks_summary() && it.handles.is_empty())
        {
            run.handles.push(handle.clone());
        }
        let polled = self.awaiting.iter_mut().filter(|awaiting| awaiting.handles.contains(handle));
        polled.for_each(|awaiting| call.clone_into(&mut awaiting.call));
    }

    /// A call that names a test run's handle or log file reads that run's output.
    fn follow_named_output(&mut self, seen: &Seen, call: &str) {
        let is_named = |handle: &String| handle.len() >= SHORTEST_NAMED_HANDLE && seen.message.text.contains(handle);
        let runs = self.awaiting.iter_mut().filter(|run| run.lacks_summary() && run.handles.iter().any(is_named));
        runs.for_each(|run| call.clone_into(&mut run.call));
    }

    /// The commands of one script share its output, so only the likeliest to have run tests is given the summaries.
    fn settle(&mut self, call: &str, result: &Seen, facts: &mut Facts) {
        let ending = Ending::of(result);
        let commands = || self.awaiting.iter().filter(|it| it.call == call && it.fact.evidence == Evidence::Command);
        let is_alone = commands().count() == 1;
        let any_tests = commands().any(|it| it.runs_tests);
        let readers: Vec<_> = commands().filter(|it| it.runs_tests == any_tests).collect();
        let script = readers.iter().map(|it| it.command.as_str()).collect::<Vec<_>>().join("\n");
        let reader = readers.last().map(|it| it.key);
        self.awaiting.retain_mut(|awaiting| {
            if awaiting.call != call {
                return true;
            }
            if awaiting.fact.evidence != Evidence::Command {
                if !ending.succeeded() {
                    facts.withdraw(awaiting.key);
                }
                return false;
            }
            if Some(awaiting.key) == reader {
                awaiting.read_tests(&script, result, ending.exit_code.filter(|_| is_alone), facts);
            }
            awaiting.read_command(result, &ending, facts);
            let has_log = runners::log_file(&awaiting.command).is_some();
            let is_running = !ending.handles.is_empty() || ending.exit_code.is_none() && !awaiting.handles.is_empty();
            is_running || awaiting.lacks_summary() && !ending.failed && (has_log || ending.exit_code.is_none())
        });
    }
}

impl Ending {
    fn of(result: &Seen) -> Self {
        let mut ending = Self::default();
        for action in &result.message.actions {
            match action {
                Action::Exit(code) => ending.exit_code = Some(*code),
                Action::Running(handle) => ending.handles.push(handle.clone()),
                Action::Failed | Action::Rejected(_) => ending.failed = true,
                _ => {}
            }
        }
        ending
    }

    fn succeeded(&self) -> bool {
        !self.failed && self.exit_code.is_none_or(|code| code == 0)
    }
}

impl Awaiting {
    fn lacks_summary(&self) -> bool {
        self.runs_tests && self.tests.as_ref().is_none_or(|(_, run)| run.passed.is_none())
    }

    /// Adds what a result says of the command. A refused command keeps its fact, because logs do not tell it from an
    /// interrupted one.
    fn read_command(&mut self, result: &Seen, ending: &Ending, facts: &mut Facts) {
        let (output, detail) = (&result.message.text, &mut self.fact.detail);
        detail.exit_code = detail.exit_code.or(ending.exit_code);
        if let Some(url) = commits::pull_request(&self.command, output) {
            facts.add(result.position, result.fact(Evidence::PullRequest, Author::Tool, &url));
            detail.url = Some(url);
        }
        facts.amend(self.key, self.fact.clone());
        for (subject, detail) in commits::made(&self.command, output, ending.succeeded() && ending.exit_code.is_some())
        {
            let message = if detail.commit.is_some() { result.id } else { self.fact.message };
            let fact = Fact { message, detail, ..result.fact(Evidence::Commit, Author::Agent, &subject) };
            facts.add(result.position, fact);
        }
        let new: Vec<_> = ending.handles.iter().filter(|handle| !self.handles.contains(handle)).cloned().collect();
        self.handles.extend(new);
        // The first handle is the process's. Later ones are those of the scripts that polled it.
        while self.handles.len() > MOST_HANDLES {
            self.handles.remove(1);
        }
    }

    /// A run has one result, however many polls its output is spread over.
    fn read_tests(&mut self, script: &str, result: &Seen, exit_code: Option<i32>, facts: &mut Facts) {
        let exit_code = self.fact.detail.exit_code.or(exit_code);
        let Some(mut detail) = runners::read(script, &result.message.text, exit_code) else { return };
        if let Some((key, earlier)) = self.tests.take() {
            facts.withdraw(key);
            let says_less = detail.passed.is_none() && detail.failing.is_empty() && detail.outcome == earlier.outcome;
            if says_less || earlier.outcome == Some(Outcome::Fail) && detail.outcome == Some(Outcome::Pass) {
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
