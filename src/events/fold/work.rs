//! What closes a TODO, a bug, a blocker or a next action. When in doubt, it stays open.

use std::collections::HashMap;

use schema::{EventKind, Outcome, Status, TodoState};

use super::ledger::{Class, Ledger};
use crate::events::item::Role;
use crate::events::suite;
use crate::events::terms::Terms;
use crate::ids;

/// How many bugs may await a passing run of their tests.
const MOST_AWAITING: usize = 64;

/// With fewer words, a text is too vague to be recognised within another.
const FEWEST_TERMS: usize = 3;

#[derive(Default)]
pub struct Work {
    /// By session, its last test run, if that failed.
    failing_run: HashMap<String, usize>,
    /// A bug or a next action, and the failing run that it speaks of.
    awaiting_tests: Vec<(usize, usize)>,
    /// By branch.
    awaiting_commit: HashMap<Option<String>, Vec<usize>>,
    /// By session.
    next_action: HashMap<String, usize>,
}

impl Work {
    pub fn see(&mut self, ledger: &mut Ledger, session: &str, index: usize) {
        let item = &ledger.items[index];
        if item.role == Role::AwaitsCommit {
            self.awaiting_commit.entry(item.branch.clone()).or_default().push(index);
        }
        match item.event.kind {
            EventKind::TestResult => self.test_run(ledger, session, index),
            EventKind::Commit => self.commit(ledger, session, index),
            EventKind::Goal => take_up(ledger, index),
            EventKind::Bug => self.await_tests(ledger, session, index),
            EventKind::NextAction => {
                // "Fix the failure, then …" is not done when the tests pass.
                if !item.event.text.to_lowercase().contains("then ") {
                    self.await_tests(ledger, session, index);
                }
                self.next_action(ledger, session, index);
            }
            _ => {}
        }
    }

    fn test_run(&mut self, ledger: &mut Ledger, session: &str, run: usize) {
        if ledger.items[run].event.detail.outcome == Some(Outcome::Fail) {
            self.failing_run.insert(session.to_owned(), run);
            return;
        }
        self.failing_run.remove(session);
        for &(bug, failed) in &self.awaiting_tests {
            let (passed, failed) = (&ledger.items[run], &ledger.items[failed]);
            let same_code = passed.branch == failed.branch || passed.branch.is_none() || failed.branch.is_none();
            if ledger.items[bug].stands() && same_code && suite::covers(&passed.event, &failed.event) {
                let cause = format!("its tests passed in {}", ids::short(&passed.event.id));
                ledger.close(bug, Status::Done, cause);
            }
        }
    }

    fn await_tests(&mut self, ledger: &Ledger, session: &str, bug: usize) {
        let Some(&run) = self.failing_run.get(session) else { return };
        let (text, failing) = (ledger.items[bug].event.text.to_lowercase(), &ledger.items[run].event.detail.failing);
        if text.contains("fail")
            || failing.iter().any(|name| text.contains(&name.to_lowercase()))
            || ledger.terms(bug).shared(&Terms::of(&failing.join(" "))) > 1
        {
            self.awaiting_tests.drain(..self.awaiting_tests.len().saturating_sub(MOST_AWAITING));
            self.awaiting_tests.push((bug, run));
        }
    }

    fn commit(&mut self, ledger: &mut Ledger, session: &str, index: usize) {
        let commit = &ledger.items[index];
        let cause =
            format!("committed in {}", commit.event.detail.commit.as_deref().unwrap_or(ids::short(&commit.event.id)));
        let mut settled = self.awaiting_commit.remove(&commit.branch).unwrap_or_default();
        settled.extend(named_by(ledger, session, &commit.event.text));
        settled.into_iter().for_each(|item| ledger.close(item, Status::Done, cause.clone()));
    }

    /// A session has one next action: its latest, or the one that it recorded.
    fn next_action(&mut self, ledger: &mut Ledger, session: &str, new: usize) {
        let Some(old) = self.next_action.insert(session.to_owned(), new).filter(|old| ledger.items[*old].stands())
        else {
            return;
        };
        if ledger.items[new].is_recorded() || !ledger.items[old].is_recorded() {
            let cause = format!("followed by {}", ids::short(&ledger.items[new].event.id));
            ledger.close(old, Status::Superseded, cause);
        } else {
            self.next_action.insert(session.to_owned(), old);
        }
    }
}

pub fn tick(ledger: &mut Ledger, session: &str, text: &str, state: TodoState) {
    let own = ledger.listed(session).iter().copied().filter(|index| ledger.items[*index].event.text == text);
    let mut own: Vec<_> = own.collect();
    let place = ids::short(session);
    let (status, cause) = match state {
        TodoState::Done => {
            let terms = Terms::of(text);
            // A list's items are exact. Prose says the same with more words.
            let is_namesake = |other: &usize| match ledger.items[*other].role {
                Role::Listed if ledger.items[*other].owner.as_deref() == Some(session) => false,
                Role::Listed => terms.is_same_as(ledger.terms(*other)),
                _ => {
                    terms.is_same_as(ledger.terms(*other))
                        || terms.len() >= FEWEST_TERMS
                            && terms.is_within(ledger.terms(*other))
                            && terms.len() * 3 >= ledger.terms(*other).len()
                }
            };
            own.extend(ledger.related(Class::Work, &terms).into_iter().filter(is_namesake));
            (Status::Done, format!("completed in session {place}"))
        }
        TodoState::Cancelled => (Status::Superseded, format!("dropped from the todo list in session {place}")),
        _ => {
            own.retain(|index| ledger.items[*index].event.kind == EventKind::Blocker);
            (Status::Done, format!("taken up again in session {place}"))
        }
    };
    own.into_iter().for_each(|index| ledger.close(index, status, cause.clone()));
}

/// A plan is often carried to a fresh session, whose goal it becomes.
fn take_up(ledger: &mut Ledger, goal: usize) {
    for index in ledger.related(Class::Work, ledger.terms(goal)) {
        if ledger.items[index].role == Role::Proposal && ledger.terms(index).is_same_as(ledger.terms(goal)) {
            let cause = format!("taken up as goal {}", ids::short(&ledger.items[goal].event.id));
            ledger.close(index, Status::Superseded, cause);
        }
    }
}

/// The agent ended a turn by saying that something is done.
pub fn report(ledger: &mut Ledger, session: &str, report: &str) {
    for index in named_by(ledger, session, report) {
        ledger.close(index, Status::Done, format!("reported done in session {}", ids::short(session)));
    }
}

/// Other sessions' open work whose every word is in `text`.
fn named_by(ledger: &Ledger, session: &str, text: &str) -> Vec<usize> {
    let terms = Terms::of(text);
    let is_named = |index: &usize| {
        let own = ledger.terms(*index);
        ledger.items[*index].owner.as_deref() != Some(session)
            && (own.is_same_as(&terms) || own.len() >= FEWEST_TERMS && own.is_within(&terms))
    };
    ledger.related(Class::Work, &terms).into_iter().filter(is_named).collect()
}
