//! What later edits and commits make of an item: they close it, or it gets a caveat.

use std::collections::{HashMap, HashSet};

use schema::{EventKind, Status, Time};

use super::Repository;
use super::focus::Focus;
use crate::base::git::history::{self, Commit};
use crate::extract::is_plan_file;
use crate::recall::events::{Item, Role, Terms};

/// The caveat of a closing reply that edits or commits followed in its session.
pub const OVERTAKEN: &str = "work went on after this";

/// For how many failing tests git is asked whether they were deleted.
const MOST_TESTS: usize = 2;

/// Closes the derived items that the repository shows to be settled.
pub fn close_by_repository(items: &mut [Item], focus: &Focus, now: &Repository) {
    let subjects: Vec<_> = now.commits.iter().map(|commit| (commit, Terms::of(commit.subject()))).collect();
    let mut last_edits = HashMap::new();
    for item in items.iter().filter(|item| item.event.kind == EventKind::FileChange && !is_plan_file(&item.event.text))
    {
        last_edits
            .extend(item.goal.clone().map(|goal| (goal, (item.event.at, file_name(&item.event.text).to_owned()))));
    }
    let unfinished: HashSet<_> = items
        .iter()
        .filter(|it| it.stands() && it.event.kind.is_work())
        .filter(|it| it.role == Role::Listed || it.event.kind == EventKind::Bug)
        .filter_map(|it| it.goal.clone())
        .collect();
    let (mut tests_asked, is_clean) = (0, now.knows_uncommitted && now.total_uncommitted == 0);
    for item in items.iter_mut().rev().filter(|item| item.stands() && !item.is_recorded() && focus.is_here(item)) {
        let event = &item.event;
        let committed = |commit: &Commit| format!("committed in {}", commit.short_hash);
        let cause = if event.kind == EventKind::Goal {
            let edit = last_edits.get(&event.id).filter(|_| !unfinished.contains(&event.id));
            edit.and_then(|(at, name)| now.commits.iter().rfind(|it| it.at >= *at && touches(it, name))).map(committed)
        } else if !event.kind.is_work() {
            None
        } else if item.role == Role::AwaitsCommit && is_clean && asks_only_for_commit(&event.text) {
            Some("nothing is uncommitted".to_owned())
        } else if let Some(test) = event.detail.failing.first().filter(|_| tests_asked < MOST_TESTS) {
            tests_asked += 1;
            let has_later_commit = now.commits.first().is_some_and(|commit| commit.at > event.at);
            let is_deleted = |test: &String| history::was_removed(&now.checkout, test_name(test), event.at);
            (has_later_commit
                && event.detail.failing.len() <= MOST_TESTS
                && event.detail.failing.iter().all(is_deleted))
            .then(|| format!("{test} was deleted"))
        } else {
            let mut later = subjects.iter().filter(|(commit, _)| commit.at > event.at).peekable();
            let terms = later.peek().map(|_| Terms::of(&event.text)).unwrap_or_default();
            later.find(|(_, subject)| terms.is_named_by(subject)).map(|(commit, _)| committed(commit))
        };
        if cause.is_some() {
            (item.event.status, item.event.cause) = (Some(Status::Done), cause);
        }
    }
}

/// Fills in `elsewhere` and `caveats`.
pub fn annotate(items: &mut [Item], focus: &Focus, repository: Option<&Repository>) {
    // By the name of a file, when it last changed; by session, when it last changed a file or committed.
    let (mut changed, mut last_work, mut last_edit) = (HashMap::<String, Time>::new(), HashMap::new(), None);
    let mut note_change = |path: &str, at: Time| {
        let latest = changed.entry(file_name(path).to_owned()).or_default();
        *latest = at.max(*latest);
    };
    for item in items.iter().filter(|item| matches!(item.event.kind, EventKind::FileChange | EventKind::Commit)) {
        let is_edit = item.event.kind == EventKind::FileChange;
        if is_edit && focus.is_here(item) && !is_plan_file(&item.event.text) {
            note_change(&item.event.text, item.event.at);
            last_edit = Some(item.event.at);
        }
        last_work.extend(item.owner.clone().map(|owner| (owner, item.event.at)));
    }
    for commit in repository.iter().flat_map(|now| &now.commits) {
        commit.files.iter().for_each(|file| note_change(file, commit.at));
    }
    let gone = repository.map_or(&[][..], |now| &now.gone);
    let has_later_commits = repository.is_some_and(|now| now.total_commits_since > 0);
    for item in items {
        let (event, at) = (&item.event, item.event.at);
        let is_changed = |word: &str| changed.get(word.trim_end_matches('.')) > Some(&at);
        let mut words = event.text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        let caveat = match event.kind {
            EventKind::TestResult if last_edit > Some(at) => Some("files changed since"),
            EventKind::TestResult => has_later_commits.then_some("commits followed"),
            EventKind::FileChange | EventKind::Commit => None,
            _ if gone.iter().any(|file| event.text.contains(file)) => Some("names a file that is gone"),
            _ if item.is_report() => None,
            EventKind::Checkpoint if !item.event.detail.guessed && !item.is_recorded() => {
                let last_work = item.owner.as_ref().and_then(|owner| last_work.get(owner));
                (last_work > Some(&at)).then_some(OVERTAKEN)
            }
            EventKind::Bug => words.any(is_changed).then_some("its file changed since"),
            _ => None,
        };
        item.event.detail.elsewhere = focus.elsewhere(item).filter(|_| item.event.kind != EventKind::Rule);
        item.event.detail.caveats.extend(caveat.map(str::to_owned));
    }
}

fn asks_only_for_commit(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("commit") && !text.contains("push")
}

fn touches(commit: &Commit, name: &str) -> bool {
    commit.files.iter().any(|file| file_name(file) == name)
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The part of a test's full name that its source holds.
fn test_name(test: &str) -> &str {
    let test = test.split('[').next().unwrap_or(test);
    ["::", " > ", " › "].iter().fold(test, |name, separator| name.rsplit(separator).next().unwrap_or(name))
}
