//! Reads the outcome of a test run from what its runner printed. The exit code comes second, since a pipe hides it.

mod command;
mod rules;
mod script;
pub(super) mod shell;
#[cfg(test)]
mod tests;

use std::sync::{LazyLock, OnceLock};

use command::Purpose;
use regex::{Captures, Regex};
use rules::{NO_RUN, RUNNERS, Runner};
use schema::{Detail, Outcome};
pub use script::log_file;

use crate::base::text;

/// How many failing tests are named, and in how many characters each.
const MOST_NAMES: usize = 20;
const LONGEST_NAME: usize = 200;

/// From this exit code on, the shell could not start the runner, or a signal or a time limit stopped it.
const FIRST_SHELL_EXIT_CODE: i32 = 124;

/// Whether the command line asks for tests, directly or by a task with such a name.
pub fn is_test_command(command: &str) -> bool {
    command::purpose(command) == Purpose::Tests
}

/// The result of the tests that `command` ran, with all the summaries in `output` added up. Any program or script may
/// run tests, so this also reads commands that `is_test_command` denies. `None` where no test is seen to have run.
pub fn read(command: &str, output: &str, exit_code: Option<i32>) -> Option<Detail> {
    let purpose = command::purpose(command);
    if purpose == Purpose::Other {
        return None;
    }
    let asks_for_tests = purpose == Purpose::Tests;
    let mut result = summarized(output, asks_for_tests, if asks_for_tests { script::repeats(command) } else { 1 });
    let own_code = exit_code.filter(|code| (0..FIRST_SHELL_EXIT_CODE).contains(code) && asks_for_tests);
    match own_code.filter(|_| script::ends_with_tests(command)) {
        _ if result.outcome.is_none() && NO_RUN.iter().any(|words| output.contains(words)) => {}
        // The run died before its summary, or missed a threshold after it.
        Some(1..) => result.outcome = Some(Outcome::Fail),
        // `pytest -qq` prints no summary, only its progress up to `[100%]`.
        Some(_) if result.outcome.is_none() && output.contains("[100%]") => result.outcome = Some(Outcome::Pass),
        _ => {}
    }
    // A failure with "0 failed" means that something failed which gave no counts, so these are not the whole run's.
    if result.outcome? == Outcome::Fail && result.failed == Some(0) {
        (result.passed, result.failed) = (None, None);
    }
    Some(result)
}

/// What the summaries say. Of several `runs` of the same tests, only the last counts.
fn summarized(output: &str, asks_for_tests: bool, runs: usize) -> Detail {
    // `already_counted` names the runners whose summaries an earlier runner has repeated.
    let (mut result, mut already_counted) = (Detail::default(), Vec::new());
    // Most commands run no tests, and their output is not worth cleaning.
    if !asks_for_tests && !HINTS.iter().any(|hint| output.contains(hint)) {
        return result;
    }
    let output = plain(output);
    for (runner, patterns) in RUNNERS.iter().zip(&PATTERNS) {
        let is_trusted = !already_counted.contains(&runner.name) && (asks_for_tests || !runner.needs_test_command);
        if !is_trusted || !runner.markers.iter().any(|marker| output.contains(marker)) {
            continue;
        }
        let patterns = patterns.get_or_init(|| Patterns::of(runner));
        let output = last_run(&output, &patterns.summary, runs);
        let summaries: Vec<_> = patterns.summary.captures_iter(output).filter_map(|found| summary(&found)).collect();
        if summaries.iter().any(|summary| summary.outcome == Some(Outcome::Fail)) {
            add_names(&mut result.failing, &patterns.failing, output);
        }
        already_counted.extend(runner.repeats.filter(|_| !summaries.is_empty()));
        summaries.iter().for_each(|summary| add(&mut result, summary));
    }
    result
}

/// Every runner's output holds one of these, whatever its colours.
const HINTS: &[&str] = &["pass", "Pass", "PASS", "fail", "Fail", "FAIL", "ok ", "OK", "error"];

/// The part of the output that the last of several equal runs printed. Each prints equally many closing lines.
fn last_run<'a>(output: &'a str, pattern: &Regex, runs: usize) -> &'a str {
    if runs < 2 {
        return output;
    }
    let closes = |found: &Captures| ["passed", "failed", "total", "package"].iter().any(|it| found.name(it).is_some());
    let ends: Vec<_> = pattern
        .captures_iter(output)
        .filter(closes)
        .filter(|found| summary(found).is_some())
        .map(|found| found.get_match().end())
        .collect();
    if ends.len() < runs {
        return output;
    }
    let mut rest = &output[ends[ends.len() - ends.len() / runs - 1]..];
    // Go and Cargo repeat their verdict after the summary.
    while let Some((_, after)) = rest.split_once('\n') {
        rest = after;
        if !["\n", "FAIL\n", "error: test failed"].iter().any(|verdict| rest.starts_with(verdict)) {
            break;
        }
    }
    rest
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
        r"\[[^\]\n-][^\]\n]*\](?: |$)",                   // mise, concurrently, Maven's log level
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

/// Reads one match of `Runner::summaries`, which explains the groups. `None` for a summary of no tests at all.
fn summary(found: &Captures) -> Option<Detail> {
    let number = |group: &str| found.name(group)?.as_str().parse::<u32>().ok();
    let one = |group: &str| found.name(group).map(|_| 1);
    let failed = sum(number("failed"), number("errors")).or(one("one_failed"));
    let not_passed = sum(failed, number("skipped")).unwrap_or(0);
    let passed = number("passed").or(one("one_passed")).or_else(|| Some(number("total")?.saturating_sub(not_passed)));
    let outcome = if one("bad").or(one("bad_package")).is_some() || failed > Some(0) {
        Outcome::Fail
    } else if passed > Some(0) || one("good").or(one("package")).is_some() {
        Outcome::Pass
    } else {
        return None;
    };
    // Where only one of the two counts is printed, the other is 0.
    let missing = sum(passed, failed).map(|_| 0);
    Some(Detail { outcome: Some(outcome), passed: passed.or(missing), failed: failed.or(missing), ..Detail::default() })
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
