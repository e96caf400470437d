//! Reads the outcome of a test run from what its runner printed. An exit code would not do: a pipe hides it.

mod command;
mod rules;
pub(super) mod shell;
#[cfg(test)]
mod tests;

use std::sync::{LazyLock, OnceLock};

use command::Purpose;
use regex::{Captures, Regex};
use rules::{RUNNERS, Runner};
use schema::{Detail, Outcome};

use crate::text;

/// How many failing tests are named, and in how many characters each.
const MOST_NAMES: usize = 20;
const LONGEST_NAME: usize = 200;

/// Whether the command line asks for tests, directly or by a task with such a name.
pub fn is_test_command(command: &str) -> bool {
    command::purpose(command) == Purpose::Tests
}

/// The result of the tests that `command` ran, with all the summaries in `output` added up. Any task or script may run
/// tests, so this also reads some commands that `is_test_command` denies. `None` where no test is seen to have run.
pub fn read(command: &str, output: &str) -> Option<Detail> {
    let purpose = command::purpose(command);
    if purpose == Purpose::Other {
        return None;
    }
    let output = plain(output);
    let (mut result, mut quoted) = (Detail::default(), Vec::new());
    for (runner, patterns) in RUNNERS.iter().zip(&PATTERNS) {
        let is_trusted = !quoted.contains(&runner.name) && (purpose == Purpose::Tests || !runner.vague);
        if !is_trusted || !runner.markers.iter().any(|marker| output.contains(marker)) {
            continue;
        }
        let patterns = patterns.get_or_init(|| Patterns::of(runner));
        let summaries: Vec<_> = patterns.summary.captures_iter(&output).filter_map(|found| summary(&found)).collect();
        if summaries.iter().any(|summary| summary.outcome == Some(Outcome::Fail)) {
            add_names(&mut result.failing, &patterns.failing, &output);
        }
        quoted.extend(runner.quotes.filter(|_| !summaries.is_empty()));
        summaries.iter().for_each(|summary| add(&mut result, summary));
    }
    // One runner's counts must not pass for the whole, where another failed without counting.
    if result.outcome? == Outcome::Fail && result.failed == Some(0) {
        (result.passed, result.failed) = (None, None);
    }
    Some(result)
}

struct Patterns {
    summary: Regex,
    failing: Vec<Regex>,
}

/// Compiled on first use, as most imports meet only a few runners.
static PATTERNS: [OnceLock<Patterns>; RUNNERS.len()] = [const { OnceLock::new() }; RUNNERS.len()];

impl Patterns {
    fn of(runner: &Runner) -> Self {
        let by_line = |pattern: &str| Regex::new(&format!("(?m)^(?:{pattern})")).expect("the rules are tested");
        Self {
            summary: by_line(&runner.summaries.join("|")),
            failing: runner.failing.iter().map(|pattern| by_line(pattern)).collect(),
        }
    }
}

/// The output without colour, and without the labels that task runners put before each line.
fn plain(output: &str) -> String {
    const LABELS: &[&str] = &[
        r"(?:\[[^\]\n]+\]|[^ \n]+[-_][0-9]+) +\|(?: |$)", // act, docker compose
        r"\[[^\]\n]+\](?: |$)",                           // mise, concurrently, Maven's log level
        r"[@.a-z][^ \n]*[ :]test[^ \n]*: ?",              // pnpm, bun and turbo in a workspace
    ];
    static LABEL: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^(?:{})", LABELS.join("|"))).unwrap());
    let mut plain = String::with_capacity(output.len());
    for line in output.lines() {
        // A terminal shows only what follows the last carriage return.
        let line = text::printable(line.trim_end().rsplit('\r').next().unwrap_or_default());
        plain.push_str(line[LABEL.find(&line).map_or(0, |label| label.end())..].trim_end());
        plain.push('\n');
    }
    plain
}

/// `None` for a summary of no tests at all.
fn summary(found: &Captures) -> Option<Detail> {
    let number = |group: &str| found.name(group)?.as_str().parse::<u32>().ok();
    let failed = sum(number("failed"), number("errors"));
    let not_passed = sum(failed, number("skipped")).unwrap_or(0);
    let passed = number("passed").or_else(|| Some(number("total")?.saturating_sub(not_passed)));
    let outcome = if found.name("bad").is_some() || failed > Some(0) {
        Outcome::Fail
    } else if passed > Some(0) || found.name("good").is_some() {
        Outcome::Pass
    } else {
        return None;
    };
    let counted = sum(passed, failed).map(|_| 0);
    Some(Detail { outcome: Some(outcome), passed: passed.or(counted), failed: failed.or(counted), ..Detail::default() })
}

fn add(result: &mut Detail, summary: &Detail) {
    if result.outcome != Some(Outcome::Fail) {
        result.outcome = summary.outcome;
    }
    result.passed = sum(result.passed, summary.passed);
    result.failed = sum(result.failed, summary.failed);
}

fn sum(a: Option<u32>, b: Option<u32>) -> Option<u32> {
    a.into_iter().chain(b).reduce(u32::saturating_add)
}

/// Runners name a test in several places and forms, so only the first pattern that finds any is used.
fn add_names(names: &mut Vec<String>, patterns: &[Regex], output: &str) {
    let Some(pattern) = patterns.iter().find(|pattern| pattern.is_match(output)) else { return };
    for name in pattern.captures_iter(output).filter_map(|found| found.name("name")) {
        let name = text::clip(&text::one_line(name.as_str()), LONGEST_NAME);
        if names.len() == MOST_NAMES {
            break;
        } else if !names.contains(&name) {
            names.push(name);
        }
    }
}
