//! Turns one session's facts into steps: decides which facts are events, now that the whole session is known.

mod candidates;
mod course;
mod goals;
mod loose_ends;
mod sentences;

use std::collections::HashSet;

use course::Course;
use schema::{EventKind, Time, TodoState};

use super::claim::Claim;
use super::item::{Item, Role, Step, What};
use crate::archive::catalog::Session;
use crate::extract::facts::{Evidence, Fact};

pub struct Source<'a> {
    pub session: &'a Session,
    /// The listed session that it counts for. If that is another, this is a subagent, and only its actions count.
    pub owner: &'a Session,
    pub facts: &'a [(u32, Fact)],
}

/// In order, and without what the messages at the positions in `copies` gave.
pub fn steps(source: &Source, copies: &HashSet<u32>, with_notes: bool) -> Vec<Step> {
    let mut found = source.actions();
    if source.session.number == source.owner.number {
        let course = Course::of(source.facts);
        let chosen = sentences::choose(source, &course, with_notes);
        found.extend(source.goals());
        found.extend(source.conversation(&course));
        found.extend(source.loose_ends(&course, &chosen));
        found.extend(chosen.into_iter().map(|(index, item)| (index, What::Item(Box::new(item)))));
    }
    found.retain(|(index, _)| !copies.contains(&source.facts[*index].0));
    found.sort_by_key(|(index, _)| *index);
    // Clocks jump, and a session's steps have to stay in their order.
    let mut at = Time::default();
    let step = |(index, what): (usize, What)| {
        at = at.max(source.facts[index].1.at);
        Step { at, session: source.owner.id.clone(), what }
    };
    found.into_iter().map(step).collect()
}

impl Source<'_> {
    fn item(&self, index: usize, kind: EventKind) -> Item {
        let (position, fact) = &self.facts[index];
        let mut item = Item::derived(kind, *position, fact, self.session, self.owner);
        if matches!(kind, EventKind::Decision | EventKind::Rule) {
            let claim = Claim::of(&fact.text);
            (item.event.detail.reason, item.event.detail.rejected) = (claim.reason, claim.rejected);
        }
        item
    }

    fn step(&self, index: usize, kind: EventKind, role: Role) -> (usize, What) {
        (index, What::Item(Box::new(Item { role, ..self.item(index, kind) })))
    }

    fn evidence(&self) -> impl DoubleEndedIterator<Item = (usize, &Evidence)> {
        self.facts.iter().map(|(_, fact)| &fact.evidence).enumerate()
    }

    fn actions(&self) -> Vec<(usize, What)> {
        let action = |(index, evidence): (usize, &Evidence)| {
            let kind = match evidence {
                Evidence::Command => EventKind::Command,
                Evidence::FileChange => EventKind::FileChange,
                Evidence::Commit => EventKind::Commit,
                Evidence::TestResult => EventKind::TestResult,
                _ => return None,
            };
            Some(self.step(index, kind, Role::Plain))
        };
        self.evidence().filter_map(action).collect()
    }

    /// Rules, todo lists and the ends of turns.
    fn conversation(&self, course: &Course) -> Vec<(usize, What)> {
        let mut found = Vec::new();
        for (index, evidence) in self.evidence() {
            let text = || self.facts[index].1.text.clone();
            match *evidence {
                Evidence::Rule => found.push(self.step(index, EventKind::Rule, Role::Plain)),
                Evidence::Todo(TodoState::Pending) => found.push(self.step(index, EventKind::Todo, Role::Listed)),
                Evidence::Todo(TodoState::Blocked) => found.push(self.step(index, EventKind::Blocker, Role::Listed)),
                Evidence::Todo(state) => found.push((index, What::Ticked { text: text(), state })),
                Evidence::Reply { claims_done, .. } => {
                    found.push((index, What::TurnEnded { report: claims_done.then(text) }))
                }
                _ => {}
            }
        }
        found.extend(course.state.map(|index| self.step(index, EventKind::Checkpoint, Role::Plain)));
        found
    }
}
