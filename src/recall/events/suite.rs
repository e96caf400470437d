//! Whether one test run took in the tests of another.

use schema::Event;

use crate::extract::{runners, shell_commands};

/// Programs that run a project's tests whatever they are written in.
const TASK_RUNNERS: &[&str] = &["make", "just", "mise", "task"];

/// Words that choose no tests: they launch a runner, or mean all of them.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "run", "exec", "test", "tests", "uv", "poetry", "npx", "bunx", "bundle", "python", "python3", "env", "time",
    "timeout", "nextest", ".", "./...", "tests/",
];

/// Flags that change which tests run. Any other only changes how they run or report.
const SELECTING: &[&str] =
    &["--lib", "--doc", "--bins", "--lf", "--last-failed", "-short", "--changed", "--onlyChanged"];

/// Whether the run `later` included every test of `earlier`, as far as their commands and counts tell.
pub fn covers(later: &Event, earlier: &Event) -> bool {
    if later.text == earlier.text {
        return true;
    }
    let (wide, narrow) = (selection(&later.text), selection(&earlier.text));
    let total = |run: &Event| Some(run.detail.passed?.saturating_add(run.detail.failed.unwrap_or(0)));
    let is_smaller = total(later).zip(total(earlier)).is_some_and(|(later, earlier)| later < earlier);
    let includes = |word: &String| {
        narrow
            .iter()
            .any(|chosen| chosen == word || word.contains('/') && chosen.starts_with(word.trim_end_matches("...")))
    };
    let runs_all = matches!(&wide[..], [program] if TASK_RUNNERS.contains(&program.as_str()));
    let names_failures = !earlier.detail.failing.is_empty()
        && earlier.detail.failing.iter().all(|name| later.text.contains(name.rsplit("::").next().unwrap_or(name)));
    names_failures || !wide.is_empty() && (wide == narrow || !is_smaller && (runs_all || wide.iter().all(includes)))
}

/// The runner of a script's tests, and the arguments that narrow them down.
fn selection(script: &str) -> Vec<String> {
    let selects = |word: &String| {
        let is_setting =
            word.starts_with('-') || word.contains(['=', '>']) || word.starts_with(|c: char| c.is_ascii_digit());
        SELECTING.contains(&word.as_str()) || word.contains("run=") || !(is_setting || NEUTRAL.contains(&word.as_str()))
    };
    test_commands(script).flatten().filter(selects).collect()
}

/// The part of a script that runs tests, where that can be told.
pub fn test_command(script: &str) -> String {
    let without_redirection =
        |words: Vec<String>| words.into_iter().filter(|word| !word.contains('>')).collect::<Vec<_>>().join(" ");
    let commands: Vec<_> = test_commands(script).map(without_redirection).collect();
    if commands.is_empty() { script.to_owned() } else { commands.join("; ") }
}

fn test_commands(script: &str) -> impl Iterator<Item = Vec<String>> {
    shell_commands(script).into_iter().filter(|words| runners::is_test_command(&words.join(" ")))
}
