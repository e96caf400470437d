//! How events are worded, in the summary and in files alike. These are plain lines, which `markdown` makes safe.

use schema::{Event, EventKind, Outcome};

use super::markdown;
use super::work::Work;
use crate::base::{dates, ids, text};
use crate::store::catalog::Session;

pub const STALLED: &str = "[STALLED]";
const NEEDS_HUMAN: &str = "[NEEDS HUMAN]";

/// The most characters of an event that are quoted.
const QUOTED: usize = 200;

/// An event's text, with the question that it answers.
pub fn said(event: &Event) -> String {
    let quote = |words: &str| text::clip(&text::one_line(words), QUOTED);
    let tag = if event.detail.needs_person { format!("{NEEDS_HUMAN} ") } else { String::new() };
    match &event.detail.question {
        Some(question) => format!("{tag}{} → {}", quote(question), quote(&event.text)),
        None => tag + &quote(&event.text),
    }
}

/// An event's text with its date and source, and for work or a goal the id that `resolve` takes.
pub fn cited(event: &Event) -> String {
    if let Some(file) = &event.detail.source {
        return format!("{} ({file})", said(event));
    }
    let can_be_resolved = event.kind.is_work() || event.kind == EventKind::Goal;
    let id = if can_be_resolved { format!(", {}", ids::short(&event.id)) } else { String::new() };
    format!("{} ({}, {}{id})", said(event), event.tool.as_deref().unwrap_or("recorded"), dates::day(event.at))
}

/// A kind as a label, such as `Next action`.
pub fn label(kind: EventKind) -> String {
    let name = kind.name().replace('_', " ");
    name[..1].to_uppercase() + &name[1..]
}

/// Where work was done, such as `Codex, on main, session 1a2b3c4d`.
pub fn origin(session: &Session) -> String {
    let tool = adapters::by_id(&session.tool).map_or(session.tool.as_str(), |adapter| adapter.name());
    let branch = session.branch.as_ref().map(|branch| format!(", on {branch}")).unwrap_or_default();
    format!("{tool}{branch}, session {}", ids::short(&session.id))
}

pub fn last_words(work: &Work) -> Option<String> {
    let words = work.last_words.as_ref().filter(|words| !words.is_empty())?;
    Some(if work.unanswered { format!("This request got no answer: {words}") } else { words.clone() })
}

/// The list items for what a session did. Of finished steps and of each kind of file, `most` are named.
pub fn achievements(work: &Work, most: usize) -> String {
    let mut list = String::new();
    for event in &work.done[work.done.len().saturating_sub(most)..] {
        let label = if event.kind == EventKind::Commit { "Committed" } else { "Finished" };
        list += &markdown::item(&format!("{label}: {}", said(event)));
    }
    for (label, files) in [("Created", &work.created), ("Changed", &work.changed), ("Removed", &work.removed)] {
        list += &markdown::listing(label, files.iter().map(|file| markdown::code(file)).collect(), most);
    }
    list += &markdown::listing("Pull requests opened", work.pull_requests.clone(), most);
    list + &work.tests.as_ref().map(|run| markdown::item(&test_run(run))).unwrap_or_default()
}

fn test_run(run: &Event) -> String {
    let counts = [(run.detail.passed, "passed"), (run.detail.failed.filter(|failed| *failed > 0), "failed")];
    let counts: Vec<_> = counts.iter().filter_map(|(count, word)| Some(format!("{} {word}", (*count)?))).collect();
    let outcome = if run.detail.outcome == Some(Outcome::Fail) { "failed" } else { "passed" };
    let is_told = counts.iter().any(|count| count.ends_with(outcome));
    format!("Last test run: {}", if is_told { counts.join(", ") } else { outcome.to_owned() })
}
