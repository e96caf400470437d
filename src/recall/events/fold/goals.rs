//! A goal is done once its work is committed, or has ended and the person moves on. It stalls if it was cut off.

use std::collections::HashMap;

use schema::{EventKind, Outcome, Status, Time};

use super::index::{Class, ItemIndex};
use crate::base::{dates, ids};
use crate::extract::is_plan_file;
use crate::extract::terms::Terms;
use crate::recall::events::item::{REPORTED_DONE, Role};

const STALLS_AFTER_DAYS: i64 = 7;
const DAY: i64 = 24 * 60 * 60 * 1000;

#[derive(Default)]
pub struct Goals {
    /// By session, the goal that it works on.
    pursuits: HashMap<String, Pursuit>,
    /// The sessions whose turn has ended since the last goal was set.
    at_rest: Vec<String>,
    /// By goal, when it last made progress.
    progress: HashMap<usize, Time>,
    /// The goals that a later session can take up, oldest first.
    goals: Vec<usize>,
    /// When anything last happened in the project.
    latest: Time,
}

/// One session's work on one goal. Here and below, a `usize` is an index into `ItemIndex::items`.
#[derive(Default)]
struct Pursuit {
    goal: usize,
    /// The commit and the test run that followed the last edit.
    commit: Option<String>,
    tests: Option<Outcome>,
    /// Whether it has changed a plan, and any other file.
    planned: bool,
    edited: bool,
    /// Whether a turn has ended since the last edit, with no failing tests and nothing left on its todo list.
    has_ended: bool,
    /// Whether that turn's reply said that the work is done.
    is_reported_done: bool,
    /// Whether the evidence here is what closed the goal, so that more work opens it again.
    closed_it: bool,
}

impl Goals {
    pub fn see(&mut self, index: &mut ItemIndex, session: &str, item: usize) {
        let event = &index.items[item].event;
        if event.kind == EventKind::Command {
            return;
        }
        self.latest = index.now;
        if event.kind == EventKind::Goal {
            return self.begin(index, session, item);
        }
        let Some(pursuit) = self.pursuits.get_mut(session) else { return };
        self.progress.insert(pursuit.goal, index.now);
        match event.kind {
            EventKind::Commit => {
                pursuit.commit = Some(event.detail.commit.as_deref().unwrap_or(ids::short(&event.id)).to_owned())
            }
            EventKind::TestResult => pursuit.tests = event.detail.outcome,
            EventKind::FileChange if is_plan_file(&event.text) => pursuit.planned = true,
            EventKind::FileChange => {
                (pursuit.commit, pursuit.tests, pursuit.edited, pursuit.has_ended) = (None, None, true, false);
                if std::mem::take(&mut pursuit.closed_it) {
                    index.set(pursuit.goal, Some(Status::Current), None);
                }
            }
            _ => {}
        }
        index.items[item].goal = Some(index.items[pursuit.goal].event.id.clone());
    }

    fn begin(&mut self, index: &mut ItemIndex, session: &str, goal: usize) {
        let mut replaced = index.related_to_item(goal);
        replaced.retain(|old| index.is_restated(*old, &index.items[goal].event.text, index.terms(goal)));
        if let Some(old) = self.pursuits.get(session).map(|pursuit| pursuit.goal).filter(|_| !session.is_empty()) {
            if index.items[goal].is_recorded() && index.items[old].owner == index.items[goal].owner {
                replaced.push(old);
            } else {
                self.end_turn(index, session);
            }
        }
        let cause = format!("restated as {}", ids::short(&index.items[goal].event.id));
        replaced.into_iter().for_each(|old| index.close(old, Status::Superseded, cause.clone()));
        if index.items[goal].role != Role::Question {
            self.move_on(index);
            self.goals.push(goal);
        }
        self.pursue(session, goal, index.now);
    }

    /// The person asks for other work, and so accepts what had ended. What they recorded is theirs to close.
    fn move_on(&mut self, index: &mut ItemIndex) {
        for session in self.at_rest.drain(..) {
            let Some(pursuit) = self.pursuits.get_mut(&session).filter(|pursuit| pursuit.has_ended) else { continue };
            if index.items[pursuit.goal].is_recorded() || !index.items[pursuit.goal].stands() {
                continue;
            }
            let (status, cause) = match pursuit.is_only_planned() {
                true => (Status::Superseded, "only a plan was made, and the person moved on"),
                false => (Status::Done, "its work ended, and the person moved on"),
            };
            pursuit.closed_it = true;
            index.close(pursuit.goal, status, cause.to_owned());
        }
    }

    /// "Continue" takes up the unfinished goal that it names, else the latest on its branch.
    pub fn resume(&mut self, index: &ItemIndex, session: &str, text: &str, branch: Option<&str>) {
        let on_branch = |goal: &usize| {
            branch.is_none() || index.items[*goal].branch.as_deref().is_none_or(|own| Some(own) == branch)
        };
        let named = index.related(Class::Goal, &Terms::of(text));
        let named = named.into_iter().rfind(|goal| index.items[*goal].role != Role::Question);
        let latest = || self.goals.iter().copied().rfind(on_branch).filter(|goal| index.items[*goal].stands());
        if let Some(goal) = named.or_else(latest) {
            self.at_rest.retain(|other| self.pursuits.get(other).is_none_or(|pursuit| pursuit.goal != goal));
            self.pursue(session, goal, index.now);
        }
    }

    fn pursue(&mut self, session: &str, goal: usize, now: Time) {
        self.pursuits.insert(session.to_owned(), Pursuit { goal, ..Pursuit::default() });
        self.progress.insert(goal, now);
    }

    /// Notes a verdict on a goal. That counts as progress, and later evidence in the goal's session does not undo it.
    pub fn touch(&mut self, goal: usize, now: Time) {
        if let Some(progress) = self.progress.get_mut(&goal) {
            *progress = now;
            self.pursuits.retain(|_, pursuit| pursuit.goal != goal);
        }
    }

    /// The goal that a session works on.
    pub fn of(&self, session: &str) -> Option<usize> {
        self.pursuits.get(session).map(|pursuit| pursuit.goal)
    }

    /// The agent has replied, and waits for the person.
    pub fn rest(&mut self, index: &mut ItemIndex, session: &str, claims_done: bool) {
        let has_ended = self.end_turn(index, session);
        if let Some(pursuit) = self.pursuits.get_mut(session) {
            pursuit.is_reported_done = claims_done || pursuit.is_reported_done && pursuit.has_ended;
            pursuit.has_ended = has_ended;
            self.at_rest.extend(has_ended.then(|| session.to_owned()));
        }
    }

    /// Closes the session's goal on evidence. Returns whether it is still open with nothing left to do for it.
    fn end_turn(&mut self, index: &mut ItemIndex, session: &str) -> bool {
        let Some(pursuit) = self.pursuits.get_mut(session).filter(|pursuit| index.items[pursuit.goal].stands()) else {
            return false;
        };
        self.progress.insert(pursuit.goal, index.now);
        let listed = || index.listed(session).iter().rev().map(|todo| &index.items[*todo]);
        let is_question = index.items[pursuit.goal].role == Role::Question;
        if pursuit.tests == Some(Outcome::Fail) && !is_question || listed().any(|todo| todo.stands()) {
            return false;
        }
        let cause = match &pursuit.commit {
            Some(commit) if !pursuit.is_only_planned() => format!("committed in {commit}"),
            None if is_question => "answered".to_owned(),
            None if pursuit.tests.is_some() && listed().any(|todo| todo.event.status == Some(Status::Done)) => {
                "its todo list was finished and the tests passed".to_owned()
            }
            _ => return true,
        };
        pursuit.closed_it = true;
        index.close(pursuit.goal, Status::Done, cause);
        false
    }

    pub fn finish(mut self, index: &mut ItemIndex) {
        // A log may end between a commit and the reply that reports it.
        let committed = self.pursuits.iter().filter(|(_, pursuit)| pursuit.commit.is_some());
        let mut sessions: Vec<_> = committed.map(|(session, _)| session.clone()).collect();
        sessions.sort();
        let progress = self.progress.clone();
        for session in &sessions {
            self.end_turn(index, session);
        }
        for pursuit in self.pursuits.values().filter(|it| it.edited && it.has_ended && it.is_reported_done) {
            let goal = &mut index.items[pursuit.goal];
            if goal.stands() && !goal.is_recorded() {
                goal.event.detail.caveats = vec![REPORTED_DONE.to_owned()];
            }
        }
        for (goal, last) in progress {
            if index.items[goal].stands() && self.latest.millis() - last.millis() > STALLS_AFTER_DAYS * DAY {
                let cause = format!("no progress since {}, while the project moved on", dates::day(last));
                index.set(goal, Some(Status::Stalled), Some(cause));
            }
        }
    }
}

impl Pursuit {
    fn is_only_planned(&self) -> bool {
        self.planned && !self.edited
    }
}
