//! What closes a TODO, a bug, a blocker or a next action. When in doubt, it stays open.

use std::collections::HashMap;

use schema::{EventKind, Outcome, Status, TodoState};

use super::index::{Class, ItemIndex};
use crate::base::ids;
use crate::extract::is_plan_file;
use crate::extract::terms::{Terms, is_same_wording};
use crate::recall::events::item::Role;
use crate::recall::events::suite;

/// The most bugs that await a passing run of their tests.
const MOST_AWAITING: usize = 64;

/// With fewer words, a text is too vague to be recognised within another.
const FEWEST_TERMS: usize = 3;

#[derive(Default)]
pub struct Work {
    /// By session, its last test run, if that failed.
    failing_run: HashMap<String, usize>,
    /// A bug or a next action, and the failing run that it speaks of.
    awaiting_tests: Vec<(usize, usize)>,
    /// By branch, the items that a commit settles.
    awaiting_commit: HashMap<Option<String>, Vec<usize>>,
    /// By branch, the items that lapse once another session edits files there.
    proposals: HashMap<Option<String>, Vec<usize>>,
    /// By session, its one next action.
    next_action: HashMap<String, usize>,
    /// By the id of a goal, the last next action that was derived for it.
    next_for_goal: HashMap<String, usize>,
}

impl Work {
    pub fn see(&mut self, index: &mut ItemIndex, session: &str, new: usize) {
        let item = &index.items[new];
        if matches!(item.role, Role::AwaitsCommit | Role::CommitStep) {
            self.awaiting_commit.entry(item.branch.clone()).or_default().push(new);
        }
        if matches!(item.role, Role::Proposal | Role::AwaitsCommit | Role::CommitStep) {
            self.proposals.entry(item.branch.clone()).or_default().push(new);
        }
        match item.event.kind {
            EventKind::TestResult => self.test_run(index, session, new),
            EventKind::Commit => self.commit(index, session, new),
            EventKind::FileChange if !is_plan_file(&item.event.text) => self.edit(index, session, new),
            EventKind::Goal => take_up(index, new),
            EventKind::Bug => self.await_tests(index, session, new),
            EventKind::NextAction => {
                // "Fix the failure, then …" is not done when the tests pass.
                if !item.event.text.to_lowercase().contains("then ") {
                    self.await_tests(index, session, new);
                }
                let goal = item.goal.clone().filter(|_| item.event.detail.guessed);
                self.next_for_goal.extend(goal.map(|goal| (goal, new)));
                self.next_action(index, session, new);
            }
            _ => {}
        }
    }

    fn test_run(&mut self, index: &mut ItemIndex, session: &str, run: usize) {
        if index.items[run].event.detail.outcome == Some(Outcome::Fail) {
            self.failing_run.insert(session.to_owned(), run);
            return;
        }
        self.failing_run.remove(session);
        for &(bug, failed) in &self.awaiting_tests {
            let (passed, failed) = (&index.items[run], &index.items[failed]);
            let same_code = passed.branch == failed.branch || passed.branch.is_none() || failed.branch.is_none();
            if index.items[bug].stands() && same_code && suite::covers(&passed.event, &failed.event) {
                let cause = format!("its tests passed in {}", ids::short(&passed.event.id));
                index.close(bug, Status::Done, cause);
            }
        }
    }

    fn await_tests(&mut self, index: &ItemIndex, session: &str, bug: usize) {
        let Some(&run) = self.failing_run.get(session) else { return };
        let (text, failing) = (index.items[bug].event.text.to_lowercase(), &index.items[run].event.detail.failing);
        if text.contains("fail")
            || failing.iter().any(|name| text.contains(&name.to_lowercase()))
            || index.terms(bug).shared(&Terms::of(&failing.join(" "))) > 1
        {
            self.awaiting_tests.drain(..self.awaiting_tests.len().saturating_sub(MOST_AWAITING));
            self.awaiting_tests.push((bug, run));
        }
    }

    fn commit(&mut self, index: &mut ItemIndex, session: &str, commit: usize) {
        let (event, branch) = (&index.items[commit].event, &index.items[commit].branch);
        let cause = format!("committed in {}", event.detail.commit.as_deref().unwrap_or(ids::short(&event.id)));
        let mut settled = self.awaiting_commit.remove(branch).unwrap_or_default();
        settled.extend(named_by(index, session, &event.text));
        settled.into_iter().for_each(|item| index.close(item, Status::Done, cause.clone()));
    }

    /// An offer that nobody took up lapses once another session works on its branch, and a next step once another
    /// works on its goal.
    fn edit(&mut self, index: &mut ItemIndex, session: &str, edit: usize) {
        let next = index.items[edit].goal.as_ref().and_then(|goal| self.next_for_goal.get(goal));
        if let Some(&next) = next.filter(|next| index.items[**next].owner.as_deref() != Some(session)) {
            index.close(next, Status::Superseded, format!("its work went on in session {}", ids::short(session)));
        }
        let Some(proposals) = self.proposals.get_mut(&index.items[edit].branch) else { return };
        let lapsed: Vec<_> =
            proposals.extract_if(.., |it| index.items[*it].owner.as_deref() != Some(session)).collect();
        for proposal in lapsed {
            index.close(
                proposal,
                Status::Superseded,
                format!("other work followed in session {}", ids::short(session)),
            );
        }
    }

    /// A session has one next action: its latest, or the one that it recorded.
    fn next_action(&mut self, index: &mut ItemIndex, session: &str, new: usize) {
        let Some(old) = self.next_action.insert(session.to_owned(), new).filter(|old| index.items[*old].stands())
        else {
            return;
        };
        if index.items[new].is_recorded() || !index.items[old].is_recorded() {
            let cause = format!("followed by {}", ids::short(&index.items[new].event.id));
            index.close(old, Status::Superseded, cause);
        } else {
            self.next_action.insert(session.to_owned(), old);
        }
    }
}

pub fn tick(index: &mut ItemIndex, session: &str, text: &str, state: TodoState) {
    let mut own = index.listed_as(session, text).to_vec();
    let place = ids::short(session);
    let (status, cause) = match state {
        TodoState::Done => {
            let terms = Terms::of(text);
            // A list's items are exact. Prose says the same with more words.
            let is_same_work = |other: &usize| {
                let (item, theirs) = (&index.items[*other], index.terms(*other));
                let is_in_prose =
                    terms.len() >= FEWEST_TERMS && terms.is_within(theirs) && terms.len() * 3 >= theirs.len();
                match item.role {
                    Role::Listed if item.owner.as_deref() == Some(session) => false,
                    _ => index.is_restated(*other, text, &terms) || item.event.detail.guessed && is_in_prose,
                }
            };
            own.extend(index.related(Class::Work, &terms).into_iter().filter(is_same_work));
            (Status::Done, format!("completed in session {place}"))
        }
        TodoState::Cancelled => (Status::Superseded, format!("dropped from the todo list in session {place}")),
        _ => {
            own.retain(|item| index.items[*item].event.kind == EventKind::Blocker);
            (Status::Done, format!("taken up again in session {place}"))
        }
    };
    own.into_iter().for_each(|item| index.close(item, status, cause.clone()));
}

pub fn abandon_list(index: &mut ItemIndex, session: &str) {
    let cause = "its list was abandoned, and the work went on to a commit or passing tests";
    index.listed(session).to_vec().into_iter().for_each(|todo| index.close(todo, Status::Superseded, cause.to_owned()));
}

/// A plan is often carried to a fresh session, whose goal it becomes.
fn take_up(index: &mut ItemIndex, goal: usize) {
    for plan in index.related(Class::Work, index.terms(goal)) {
        if index.items[plan].role == Role::Proposal && index.terms(plan).is_same_as(index.terms(goal)) {
            let cause = format!("taken up as goal {}", ids::short(&index.items[goal].event.id));
            index.close(plan, Status::Superseded, cause);
        }
    }
}

/// The agent ended a turn by saying that something is done.
pub fn report(index: &mut ItemIndex, session: &str, report: &str) {
    for item in named_by(index, session, report) {
        index.close(item, Status::Done, format!("reported done in session {}", ids::short(session)));
    }
}

/// The open work that a commit's subject or a report names. A session's own items are left out: only its todo list
/// closes those.
fn named_by(index: &ItemIndex, session: &str, text: &str) -> Vec<usize> {
    let terms = Terms::of(text);
    let is_named = |item: &usize| {
        let (own, item) = (index.terms(*item), &index.items[*item]);
        match item.is_recorded() {
            true => is_same_wording(&item.event.text, text),
            false => item.owner.as_deref() != Some(session) && own.is_named_by(&terms),
        }
    };
    index.related(Class::Work, &terms).into_iter().filter(is_named).collect()
}
