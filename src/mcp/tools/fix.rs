//! Tells how a pasted error went away, above the results of a search.

use crate::app::{Fix, FixChange};
use crate::base::{dates, ids, text};
use crate::mcp::page::cut;

/// The most bytes of the list of changes, and of one line. They leave room for the first search result.
const CHANGES: usize = 900;
const LINE: usize = 200;

pub fn describe(fix: &Fix) -> String {
    let line = |text: &str| cut(&text::one_line(text), LINE);
    let change = |change: &FixChange| match &change.path {
        Some(path) => format!("- edited {path}\n{}\n", change.text),
        None => format!("- ran {}\n", line(&change.text)),
    };
    let changes = match cut(fix.changes.iter().map(change).collect::<String>().trim_end(), CHANGES) {
        none if none.is_empty() => "- the session changed nothing".to_owned(),
        some if fix.more_changes > 0 => format!("{some}\n- and {} more", fix.more_changes),
        all => all,
    };
    let said =
        fix.reason.as_ref().map(|reason| format!("- the agent said: {}\n", line(&reason.text))).unwrap_or_default();
    format!(
        "\nThis error went away in session {} ({}). `{}` printed it in message {}, and passed in {}. In between:\n{said}{changes}",
        ids::short(&fix.session),
        dates::day(fix.passed.at),
        line(&fix.failed.command),
        ids::short(&fix.failed.message),
        ids::short(&fix.passed.message),
    )
}
