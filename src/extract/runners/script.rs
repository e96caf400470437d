//! What a script's shape says of its test runs: how often they run, where their output goes, and whose exit code it is.

use super::command::{Purpose, purpose};
use super::shell;

/// Commands that prepare a run, and do not fail where the tests would not.
const PREPARING: &[&str] = &["cd", "export", "set", "source", ".", "unset", "pushd"];

fn is_test_run(words: &[String]) -> bool {
    purpose(&words.join(" ")) == Purpose::Tests
}

/// How many times the script runs one and the same test command, as it does to compare two states of the code.
pub fn repeats(script: &str) -> usize {
    let without_redirection = |words: Vec<String>| words.into_iter().filter(|word| !word.contains('>')).collect();
    let runs = shell::commands(script).into_iter().filter(|words| is_test_run(words));
    let runs: Vec<Vec<_>> = runs.map(without_redirection).collect();
    if runs.iter().all(|run| *run == runs[0]) { runs.len() } else { 1 }
}

/// Whether the script's exit code is that of a test run: nothing follows the tests, and nothing else can fail first.
pub fn ends_with_tests(script: &str) -> bool {
    let commands = shell::commands(script);
    let prepares =
        |words: &Vec<String>| PREPARING.contains(&words[0].as_str()) || words.iter().all(|it| it.contains('='));
    let is_in_background = script.trim_end().ends_with('&');
    commands.split_last().is_some_and(|(last, before)| is_test_run(last) && before.iter().all(prepares))
        && !is_in_background
}

/// The file to which the script sends the output of its tests.
pub fn log_file(script: &str) -> Option<String> {
    if !script.contains('>') {
        return None;
    }
    let words = shell::commands(script).into_iter().rfind(|words| is_test_run(words))?;
    let at = words.iter().position(|word| word.trim_start_matches('1').starts_with('>') && !word.contains('&'))?;
    let attached = Some(words[at].trim_start_matches(['1', '>'])).filter(|path| !path.is_empty());
    attached.or(words.get(at + 1).map(String::as_str)).filter(|path| *path != "/dev/null").map(str::to_owned)
}
