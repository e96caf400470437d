//! Turns one session's facts into steps: decides which facts are events, now that the whole session is known.

mod decisions;
mod loose_ends;
mod open_work;
mod reports;
mod turns;
mod work;

use std::collections::HashSet;

use schema::{Author, EventKind, Status, Time, TodoState};

use super::claim::Wording;
use super::item::{Item, Role, Step, StepKind};
use crate::extract::facts::{Evidence, Fact, Form, LIKELY, Score, Statement};
use crate::extract::terms::Terms;
use crate::store::catalog::Session;

pub struct Source<'a> {
    pub session: &'a Session,
    /// The listed session that it counts for. If that is another, this is a subagent, and only its actions count.
    pub owner: &'a Session,
    pub facts: &'a [(u32, Fact)],
}

/// A step, and the index of the fact at which it happens.
type Found = (usize, StepKind);

/// The session's steps in order, without what the messages at the positions in `copies` gave.
pub fn steps(source: &Source, copies: &HashSet<u32>, with_notes: bool) -> Vec<Step> {
    let mut found = source.actions();
    if source.session.number == source.owner.number {
        let turns = turns::of(source.facts);
        let open_work = source.open_work(&turns);
        found.extend(source.work(&turns));
        found.extend(source.persons_statements());
        found.extend(source.decisions(&turns));
        found.extend(source.loose_ends(&turns, &open_work));
        found.extend(open_work);
        found.extend(source.conversation());
        found.extend(source.requests().filter(|_| with_notes));
    }
    let is_wanted = |kind: &StepKind| with_notes || !matches!(kind, StepKind::Item(item) if item.role == Role::Note);
    found.retain(|(index, kind)| is_wanted(kind) && !copies.contains(&source.facts[*index].0));
    found.sort_by_key(|(index, _)| *index);
    // Clocks jump, and a session's steps have to stay in their order.
    let mut at = Time::default();
    let step = |(index, kind): Found| {
        at = at.max(source.fact(index).at.min(source.session.updated_at));
        Step { at, session: source.owner.id.clone(), kind }
    };
    found.into_iter().map(step).collect()
}

/// Whether too few of a text's words mean anything for it to stand alone.
fn says_little(text: &str) -> bool {
    Terms::of(text).len() < 2
}

impl Source<'_> {
    fn fact(&self, index: usize) -> &Fact {
        &self.facts[index].1
    }

    fn item(&self, index: usize, kind: EventKind, role: Role) -> Item {
        let (position, fact) = &self.facts[index];
        let mut item = Item { role, ..Item::derived(kind, *position, fact, self.session, self.owner) };
        if matches!(kind, EventKind::Decision | EventKind::Rule) {
            let wording = Wording::of(&fact.text);
            (item.event.detail.reason, item.event.detail.rejected) = (wording.reason, wording.rejected);
        }
        item
    }

    fn step(&self, index: usize, kind: EventKind, role: Role) -> Found {
        (index, StepKind::Item(Box::new(self.item(index, kind, role))))
    }

    /// A step that rests on a reading of prose. With too low a score it is only a note.
    fn guess(&self, index: usize, kind: EventKind, role: Role, score: Score) -> Found {
        let mut item = Item { score, ..self.item(index, kind, if score < LIKELY { Role::Note } else { role }) };
        item.event.detail.guessed = true;
        (index, StepKind::Item(Box::new(item)))
    }

    fn evidence(&self) -> impl DoubleEndedIterator<Item = (usize, &Evidence)> {
        self.facts.iter().map(|(_, fact)| &fact.evidence).enumerate()
    }

    /// The statements of one author among some of the facts.
    fn statements(&self, among: std::ops::Range<usize>, author: Author) -> impl Iterator<Item = (usize, Statement)> {
        among.filter_map(move |index| match self.fact(index).evidence {
            Evidence::Statement(statement) if self.fact(index).author == author => Some((index, statement)),
            _ => None,
        })
    }

    fn actions(&self) -> Vec<Found> {
        let action = |(index, evidence): (usize, &Evidence)| {
            let kind = match evidence {
                Evidence::Command => EventKind::Command,
                Evidence::FileChange => EventKind::FileChange,
                Evidence::RewoundChange => return Some(self.rewound_change(index)),
                Evidence::Commit => EventKind::Commit,
                Evidence::TestResult => EventKind::TestResult,
                Evidence::PullRequest => return Some((index, StepKind::PullRequest(self.fact(index).text.clone()))),
                _ => return None,
            };
            Some(self.step(index, kind, Role::Plain))
        };
        self.evidence().filter_map(action).collect()
    }

    fn rewound_change(&self, index: usize) -> Found {
        let mut item = self.item(index, EventKind::FileChange, Role::Plain);
        (item.event.status, item.event.cause) = (Some(Status::Superseded), Some("rewound".to_owned()));
        (index, StepKind::Item(Box::new(item)))
    }

    /// The person's statements. They do not depend on the rest of the session, so they come out the same when read
    /// alone. An automated session has none, since a script wrote its prompts.
    fn persons_statements(&self) -> Vec<Found> {
        let step = |(index, Statement { kind, score, form })| match form {
            Form::Explicit | Form::Picked if score > LIKELY => {
                let role = if form == Form::Picked { Role::Picked } else { Role::Plain };
                (index, StepKind::Item(Box::new(Item { score, ..self.item(index, kind, role) })))
            }
            _ if kind == EventKind::Decision && says_little(&self.fact(index).text) => {
                self.guess(index, kind, Role::Note, score.min(LIKELY - 1))
            }
            Form::Picked => self.guess(index, kind, Role::Picked, score),
            Form::InPassing => self.guess(index, kind, Role::InPassing, score),
            Form::Reversal => self.guess(index, kind, Role::Reversal, score),
            _ => self.guess(index, kind, Role::Plain, score),
        };
        self.statements(0..self.facts.len(), Author::Person).filter(|_| !self.session.automated).map(step).collect()
    }

    /// What the person asked for along the way, and how each turn ended, as notes.
    fn requests(&self) -> impl Iterator<Item = Found> {
        let is_said = |evidence: &Evidence| matches!(evidence, Evidence::Prompt(_) | Evidence::Reply { .. });
        let requests =
            self.evidence().filter(move |(index, evidence)| is_said(evidence) && !says_little(&self.fact(*index).text));
        requests.map(|(index, _)| {
            self.guess(
                index,
                EventKind::Discovery,
                Role::Note,
                LIKELY - if self.fact(index).author == Author::Person { 2 } else { 3 },
            )
        })
    }

    /// Todo lists and the ends of turns.
    fn conversation(&self) -> Vec<Found> {
        let step = |(index, evidence): (usize, &Evidence)| {
            let text = || self.fact(index).text.clone();
            Some(match *evidence {
                Evidence::Todo(TodoState::Pending) => self.step(index, EventKind::Todo, Role::Listed),
                Evidence::Todo(TodoState::Blocked) => self.step(index, EventKind::Blocker, Role::Listed),
                Evidence::Todo(state) => (index, StepKind::Ticked { text: text(), state }),
                Evidence::Reply { claims_done, .. } => (index, StepKind::TurnEnded { report: claims_done.then(text) }),
                _ => return None,
            })
        };
        self.evidence().filter_map(step).collect()
    }
}
