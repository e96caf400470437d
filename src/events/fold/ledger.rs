//! The items so far, which can be looked up by their words.

use std::collections::HashMap;

use schema::{EventKind, Status, Time};

use crate::events::item::{Item, Role, first_status};
use crate::events::terms::Terms;
use crate::ids;
use crate::recorded::Verdict;

/// How many of the latest items with a word are looked at, so that a common word cannot make the fold quadratic.
const LATEST_WITH_WORD: usize = 48;

/// Items can stand for each other only within one class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Class {
    Work,
    Choice,
    Goal,
    Discovery,
}

impl Class {
    pub fn of(kind: EventKind) -> Option<Self> {
        match kind {
            EventKind::Decision | EventKind::Rule => Some(Self::Choice),
            EventKind::Goal => Some(Self::Goal),
            EventKind::Discovery => Some(Self::Discovery),
            _ => kind.is_work().then_some(Self::Work),
        }
    }
}

#[derive(Default)]
pub struct Ledger {
    pub items: Vec<Item>,
    /// The time of the step at hand.
    pub now: Time,
    terms: Vec<Terms>,
    by_term: HashMap<(Class, u64), Vec<usize>>,
    by_id: HashMap<String, usize>,
    /// By session, the items of its todo lists.
    listed: HashMap<String, Vec<usize>>,
}

impl Ledger {
    /// Returns the item's index, if it is to have an effect on others.
    pub fn add(&mut self, item: Item, has_effect: bool) -> Option<usize> {
        let index = self.items.len();
        let class = Class::of(item.event.kind).filter(|_| has_effect);
        let terms = class.map(|_| Terms::of(item.gist())).unwrap_or_default();
        for key in class.into_iter().flat_map(|class| terms.iter().map(move |term| (class, term))) {
            self.by_term.entry(key).or_default().push(index);
        }
        if !matches!(item.event.kind, EventKind::Command | EventKind::FileChange) {
            self.by_id.entry(item.event.id.clone()).or_insert(index);
        }
        if item.role == Role::Listed {
            self.listed.entry(item.owner.clone().unwrap_or_default()).or_default().push(index);
        }
        self.items.push(item);
        self.terms.push(terms);
        has_effect.then_some(index)
    }

    pub fn terms(&self, index: usize) -> &Terms {
        &self.terms[index]
    }

    pub fn listed(&self, session: &str) -> &[usize] {
        self.listed.get(session).map_or(&[], Vec::as_slice)
    }

    /// The items of a class that still stand and share a word with `terms`, oldest first.
    pub fn related(&self, class: Class, terms: &Terms) -> Vec<usize> {
        let lists = terms.iter().filter_map(|term| self.by_term.get(&(class, term)));
        let mut found: Vec<_> = lists.flat_map(|list| list.iter().rev().take(LATEST_WITH_WORD).copied()).collect();
        found.sort_unstable();
        found.dedup();
        found.retain(|index| self.items[*index].stands());
        found
    }

    pub fn related_to_item(&self, index: usize) -> Vec<usize> {
        let related = Class::of(self.items[index].event.kind).map(|class| self.related(class, &self.terms[index]));
        related.into_iter().flatten().filter(|other| *other != index).collect()
    }

    /// What is closed already keeps its first cause.
    pub fn close(&mut self, index: usize, status: Status, cause: String) {
        if self.items[index].stands() {
            self.set(index, Some(status), Some(cause));
        }
    }

    pub fn set(&mut self, index: usize, status: Option<Status>, cause: Option<String>) {
        let event = &mut self.items[index].event;
        (event.status, event.cause) = (status, cause);
    }

    /// Closing an item closes its namesakes too, or one of them would take its place.
    pub fn resolve(&mut self, id: &str, verdict: Verdict, cause: &str) -> Option<usize> {
        let index = *self.by_id.get(id)?;
        let kind = self.items[index].event.kind;
        let status = match verdict {
            Verdict::Reopened => first_status(kind),
            Verdict::Done if kind.is_work() || kind == EventKind::Goal => Some(Status::Done),
            Verdict::Done | Verdict::Dismissed => Some(Status::Superseded),
        };
        self.set(index, status, Some(cause.to_owned()));
        if let Some((class, status)) = Class::of(kind).zip(status).filter(|_| verdict != Verdict::Reopened) {
            let terms = Terms::of(self.items[index].gist());
            for other in self.related(class, &terms) {
                if self.terms[other] == terms && self.items[other].event.at <= self.items[index].event.at {
                    self.close(other, status, format!("its namesake {} was {cause}", ids::short(id)));
                }
            }
        }
        Some(index)
    }
}
