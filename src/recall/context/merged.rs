//! Finds the branches that were merged, rebased or squashed into the one that is checked out.

use schema::{EventKind, Time};

use super::Repository;
use crate::base::git::history::{self, Commit};
use crate::recall::events::Item;
use crate::store::catalog::Session;

/// How many of the latest sessions' branches are looked for, among how many commits.
const MOST_SESSIONS: usize = 32;
const MOST_COMMITS: usize = 2000;

/// For how many of those branches git compares contents, which takes up to four more runs each.
const MOST_COMPARED: usize = 4;

/// A shorter subject, such as "Fix tests", is on many branches.
const SHORTEST_SUBJECT: usize = 16;

/// `sessions` are newest first, and `items` oldest first.
pub fn branches(sessions: &[&Session], items: &[Item], now: &Repository) -> Vec<String> {
    // The other branches, each with the start of its latest session. An earlier merge says nothing of that session's
    // work.
    let mut others = Vec::<(&str, Time)>::new();
    for session in sessions.iter().filter(|session| !session.automated).take(MOST_SESSIONS) {
        let Some(branch) = session.branch.as_deref().filter(|branch| now.branch.as_deref() != Some(branch)) else {
            continue;
        };
        if others.iter().all(|(other, _)| *other != branch) {
            others.push((branch, session.started_at));
        }
    }
    let Some(oldest) = others.iter().map(|(_, start)| *start).min().filter(|_| now.branch.is_some()) else {
        return Vec::new();
    };
    // Git's times have only whole seconds.
    let slack = |time: Time| Time::from_millis(time.millis() - 1000).unwrap_or_default();
    let commits = history::commits_after(&now.checkout, slack(oldest), MOST_COMMITS, false);
    let is_merged = |(number, (branch, start)): &(usize, (&str, Time))| {
        let mut later = commits.iter().filter(|commit| commit.at >= slack(*start)).peekable();
        later.peek().is_some()
            && (is_named(branch, items, later)
                || *number < MOST_COMPARED && history::has_changes_of(&now.checkout, branch, slack(*start)))
    };
    others.into_iter().enumerate().filter(is_merged).map(|(_, (branch, _))| branch.to_owned()).collect()
}

/// Whether one of the commits is the branch's last, has its subject, or merges the branch or its pull request.
fn is_named<'a>(branch: &str, items: &[Item], mut commits: impl Iterator<Item = &'a Commit>) -> bool {
    let on_branch = || items.iter().filter(|item| item.branch.as_deref() == Some(branch)).map(|item| &item.event);
    let last = on_branch().rfind(|event| event.kind == EventKind::Commit);
    let hash = last.and_then(|last| last.detail.commit.as_deref());
    let subject = last.map(|last| last.text.as_str()).filter(|subject| subject.len() >= SHORTEST_SUBJECT);
    let url = on_branch().rev().find_map(|event| event.detail.url.as_deref());
    let pull_request = url.and_then(|url| url.rsplit('/').next()).map(|number| format!("(#{number})"));
    commits.any(|commit| {
        let (merged, _) = commit.subject().split_once(" into ").unwrap_or((commit.subject(), ""));
        let names_branch = merged.ends_with(&format!("/{branch}")) || merged.contains(&format!("'{branch}'"));
        hash.is_some_and(|hash| commit.hash.starts_with(hash))
            || subject.is_some_and(|subject| commit.message.contains(subject))
            || pull_request.as_ref().is_some_and(|number| commit.subject().ends_with(number))
            || merged.starts_with("Merge") && names_branch
    })
}
