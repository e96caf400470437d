//! Shows how a pasted error went away, above the results of a search.

use super::output::{self, BAD, BOLD, DIM, GOOD, ID, PLAIN, paint};
use super::table::fit;
use crate::app::Fix;
use crate::base::{dates, ids, text};

pub fn lines(fix: &Fix) -> Vec<String> {
    let room = output::width().unwrap_or(usize::MAX).saturating_sub(10);
    let line = |label: &str, style, text: &str| {
        format!("{}  {}", paint(DIM, format!("{label:>8}")), paint(style, fit(text, room)))
    };
    let (session, day) = (ids::short(&fix.session), dates::day(fix.passed.at));
    let mut lines = vec![
        format!("{}  {}", paint(ID, session), paint(BOLD, format!("This error went away on {day}"))),
        line("failed", PLAIN, &text::one_line(&fix.failed.command)),
        line("", BAD, &fix.error),
    ];
    lines.extend(fix.reason.iter().map(|reason| line("agent", PLAIN, &reason.text)));
    for change in &fix.changes {
        let Some(path) = &change.path else {
            lines.push(line("ran", PLAIN, &text::one_line(&change.text)));
            continue;
        };
        lines.push(line("edited", PLAIN, path));
        lines.extend(change.text.lines().map(|diff| {
            line("", if diff.starts_with('+') { GOOD } else { BAD.effects(anstyle::Effects::new()) }, diff)
        }));
    }
    lines.extend(fix.changes.is_empty().then(|| line("", DIM, "The session changed nothing in between.")));
    lines.extend(
        (fix.more_changes > 0).then(|| line("", DIM, &format!("and {}", text::count(fix.more_changes, "more change")))),
    );
    lines.push(line("passed", PLAIN, &text::one_line(&fix.passed.command)));
    lines.push(line(
        "read",
        DIM,
        &format!("session-memory show {session} --around {}", ids::short(&fix.failed.message)),
    ));
    lines.push(String::new());
    lines
}
