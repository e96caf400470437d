//! A goal is done only on evidence, and stalls when the project moves on without it.

use std::collections::HashMap;

use schema::{EventKind, Outcome, Status, Time};

use super::ledger::{Class, Ledger};
use crate::events::item::Role;
use crate::events::terms::Terms;
use crate::{dates, ids};

const STALLS_AFTER_DAYS: i64 = 7;
const DAY: i64 = 24 * 60 * 60 * 1000;

#[derive(Default)]
pub struct Goals {
    /// By session, the goal that it works on.
    pursuits: HashMap<String, Pursuit>,
    /// By goal, when it last made progress.
    progress: HashMap<usize, Time>,
    /// The goals that a later session can take up, oldest first.
    goals: Vec<usize>,
    /// When anything last happened in the project.
    latest: Time,
}

#[derive(Default)]
struct Pursuit {
    goal: usize,
    /// The commit and the test run that followed the last edit.
    commit: Option<String>,
    tests: Option<Outcome>,
    /// Whether the evidence here is what closed the goal, so that more work opens it again.
    closed_it: bool,
}

impl Goals {
    pub fn see(&mut self, ledger: &mut Ledger, session: &str, index: usize) {
        let event = &ledger.items[index].event;
        if event.kind == EventKind::Command {
            return;
        }
        self.latest = ledger.now;
        if event.kind == EventKind::Goal {
            return self.begin(ledger, session, index);
        }
        let Some(pursuit) = self.pursuits.get_mut(session) else { return };
        self.progress.insert(pursuit.goal, ledger.now);
        match event.kind {
            EventKind::Commit => {
                pursuit.commit = Some(event.detail.commit.as_deref().unwrap_or(ids::short(&event.id)).to_owned())
            }
            EventKind::TestResult => pursuit.tests = event.detail.outcome,
            EventKind::FileChange => {
                (pursuit.commit, pursuit.tests) = (None, None);
                if std::mem::take(&mut pursuit.closed_it) {
                    ledger.set(pursuit.goal, Some(Status::Current), None);
                }
            }
            _ => {}
        }
    }

    fn begin(&mut self, ledger: &mut Ledger, session: &str, goal: usize) {
        let restated =
            ledger.related_to_item(goal).into_iter().filter(|old| ledger.terms(goal).is_same_as(ledger.terms(*old)));
        let mut replaced: Vec<_> = restated.collect();
        if let Some(old) = self.pursuits.get(session).map(|pursuit| pursuit.goal).filter(|_| !session.is_empty()) {
            if ledger.items[goal].is_recorded() && ledger.items[old].owner == ledger.items[goal].owner {
                replaced.push(old);
            } else {
                self.end_turn(ledger, session);
            }
        }
        let cause = format!("restated as {}", ids::short(&ledger.items[goal].event.id));
        replaced.into_iter().for_each(|old| ledger.close(old, Status::Superseded, cause.clone()));
        self.goals.extend((ledger.items[goal].role != Role::Question).then_some(goal));
        self.pursue(session, goal, ledger.now);
    }

    /// "Continue" takes up the unfinished goal that it names, else the latest on its branch.
    pub fn resume(&mut self, ledger: &Ledger, session: &str, text: &str, branch: Option<&str>) {
        let on_branch = |goal: &usize| {
            branch.is_none() || ledger.items[*goal].branch.as_deref().is_none_or(|own| Some(own) == branch)
        };
        let named = ledger
            .related(Class::Goal, &Terms::of(text))
            .into_iter()
            .rfind(|goal| ledger.items[*goal].role != Role::Question);
        let latest = self.goals.iter().copied().rfind(on_branch).filter(|goal| ledger.items[*goal].stands());
        if let Some(goal) = named.or(latest) {
            self.pursue(session, goal, ledger.now);
        }
    }

    fn pursue(&mut self, session: &str, goal: usize, now: Time) {
        self.pursuits.insert(session.to_owned(), Pursuit { goal, ..Pursuit::default() });
        self.progress.insert(goal, now);
    }

    /// A person's verdict counts as progress, and later evidence in its session does not undo it.
    pub fn touch(&mut self, goal: usize, now: Time) {
        if let Some(progress) = self.progress.get_mut(&goal) {
            *progress = now;
            self.pursuits.retain(|_, pursuit| pursuit.goal != goal);
        }
    }

    pub fn end_turn(&mut self, ledger: &mut Ledger, session: &str) {
        let Some(pursuit) = self.pursuits.get_mut(session).filter(|pursuit| ledger.items[pursuit.goal].stands()) else {
            return;
        };
        self.progress.insert(pursuit.goal, ledger.now);
        let listed = || ledger.listed(session).iter().map(|index| &ledger.items[*index]);
        if pursuit.tests == Some(Outcome::Fail) || listed().any(|todo| todo.stands()) {
            return;
        }
        let cause = match &pursuit.commit {
            Some(commit) => format!("committed in {commit}"),
            None if ledger.items[pursuit.goal].role == Role::Question => "answered".to_owned(),
            None if pursuit.tests.is_some() && listed().any(|todo| todo.event.status == Some(Status::Done)) => {
                "its todo list was finished and the tests passed".to_owned()
            }
            None => return,
        };
        pursuit.closed_it = true;
        ledger.close(pursuit.goal, Status::Done, cause);
    }

    pub fn finish(mut self, ledger: &mut Ledger) {
        // A log may end between a commit and the reply that reports it.
        let committed = self.pursuits.iter().filter(|(_, pursuit)| pursuit.commit.is_some());
        let mut sessions: Vec<_> = committed.map(|(session, _)| session.clone()).collect();
        sessions.sort();
        let progress = self.progress.clone();
        sessions.iter().for_each(|session| self.end_turn(ledger, session));
        for (goal, last) in progress {
            if ledger.items[goal].stands() && self.latest.millis() - last.millis() > STALLS_AFTER_DAYS * DAY {
                let cause = format!("no progress since {}, while the project moved on", dates::day(last));
                ledger.set(goal, Some(Status::Stalled), Some(cause));
            }
        }
    }
}
