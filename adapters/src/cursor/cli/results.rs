//! How a call of the CLI ended.

use schema::Action;
use serde_json::Value;

use crate::calls::describe;
use crate::cursor::tools;
use crate::json::Lenient;
use crate::text::number_after;

/// The text and the outcome of a `tool-result` part. `outcome` is the typed one beside it, which chats of 2025 lack.
pub fn read(part: &Value, outcome: &Value, is_edit: bool) -> (String, Option<Action>) {
    let (tool, result) = (part["toolName"].string(), &part["result"]);
    let mut text = result.text();
    if result.is_object() {
        describe("", result, &mut text);
    }
    if outcome.is_null() {
        let failed = part["isError"] == true || result["success"] == false || is_edit && reports_failure(&text);
        let exit = exit_code(&text).filter(|_| tools::is_command(tool)).map(Action::Exit);
        return (text, exit.or(failed.then_some(Action::Failed)));
    }
    if let Some(rejected) = outcome.get("rejected") {
        return (text, Some(Action::Rejected(rejected.first_of(&["reason"]).map(str::to_owned))));
    }
    let succeeded = outcome.get("success");
    match succeeded.or(outcome.get("failure")).filter(|_| tools::is_command(tool)) {
        Some(run) => {
            // A code of zero is left out, as is that of a command which still runs in the background.
            let zero = succeeded.is_some() && outcome["isBackground"] != true;
            let exit = run["exitCode"].exit_code().or(zero.then_some(0)).map(Action::Exit);
            let output = run.first_of(&["interleavedOutput"]).map_or(text, str::to_owned);
            (output, exit.or(succeeded.is_none().then_some(Action::Failed)))
        }
        None => {
            let failed = succeeded.is_none() && outcome.as_object().is_some_and(|outcome| !outcome.is_empty());
            (text, failed.then_some(Action::Failed))
        }
    }
}

fn exit_code(text: &str) -> Option<i32> {
    let label = ["Finished with exit code ", "Exit code: "].into_iter().find(|label| text.starts_with(label))?;
    number_after(text, label)
}

/// Whether the first line of an edit's result says that it failed. A success may name a file called `errors.py`.
fn reports_failure(text: &str) -> bool {
    const OPENINGS: [&str; 7] = ["error", "failed", "could not", "cannot", "unable to", "invalid", "no changes"];
    const PHRASES: [&str; 7] =
        [" not found", " not unique", " not applied", " does not exist", " failed", " rejected", " found multiple"];
    let first_line = text.trim_start().lines().next().unwrap_or_default().to_lowercase();
    OPENINGS.iter().any(|opening| first_line.starts_with(opening)) || PHRASES.iter().any(|it| first_line.contains(it))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn without_a_typed_outcome_the_text_tells() {
        for (tool, text, outcome) in [
            ("Shell", "Finished with exit code 2.\n\nstdout: ", Some(Action::Exit(2))),
            ("Shell", "Exit code: 0\n\nCommand output:", Some(Action::Exit(0))),
            ("Shell", "Still running. Exit code: 1 so far", None),
            ("ApplyPatch", "Failed to apply the patch", Some(Action::Failed)),
            ("StrReplace", "The string to replace was not found in the file.", Some(Action::Failed)),
            ("StrReplace", "The file errors.py has been updated.", None),
        ] {
            assert_eq!(
                read(&json!({"toolName": tool, "result": text}), &Value::Null, tool != "Shell").1,
                outcome,
                "{text}"
            );
        }
    }
}
