//! The items so far, which can be looked up by their words.

use std::collections::HashMap;

use schema::{EventKind, Status, Time};

use crate::base::ids;
use crate::extract::terms::{Terms, is_same_wording};
use crate::recall::events::item::{Item, Role, first_status};
use crate::store::recorded::Verdict;
use crate::store::rollups::StatusRow;

/// How many of the latest items with a word are looked at, so that a common word cannot make the fold quadratic.
const LATEST_WITH_WORD: usize = 48;

/// How many of those are related by that word alone. The others need a second one.
const LATEST_WITH_ONE_WORD: usize = 8;

/// Items can stand for each other only within one class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Class {
    Work,
    Choice,
    Goal,
    Discovery,
}

impl Class {
    pub fn of(item: &Item) -> Option<Self> {
        match item.event.kind {
            _ if item.is_report() => Some(Self::Choice),
            EventKind::Decision | EventKind::Rule => Some(Self::Choice),
            EventKind::Goal => Some(Self::Goal),
            EventKind::Discovery => Some(Self::Discovery),
            kind => kind.is_work().then_some(Self::Work),
        }
    }
}

#[derive(Default)]
pub struct ItemIndex {
    pub items: Vec<Item>,
    /// The time of the step at hand.
    pub now: Time,
    /// Whether any item so far was recorded.
    pub has_recorded: bool,
    terms: Vec<Terms>,
    by_term: HashMap<(Class, u64), Vec<usize>>,
    by_id: HashMap<String, usize>,
    /// By session, the items of its todo lists.
    listed: HashMap<String, Vec<usize>>,
    /// The items of todo lists, by session and text.
    listed_as: HashMap<(String, String), Vec<usize>>,
}

impl ItemIndex {
    /// Adds an item. Returns its index only with `has_effect`, which lets it change the status of others.
    pub fn add(&mut self, item: Item, has_effect: bool) -> Option<usize> {
        let index = self.items.len();
        let class = Class::of(&item).filter(|_| has_effect);
        let terms = class.map(|_| Terms::of(&item.event.text)).unwrap_or_default();
        for key in class.into_iter().flat_map(|class| terms.iter().map(move |term| (class, term))) {
            self.by_term.entry(key).or_default().push(index);
        }
        if !matches!(item.event.kind, EventKind::Command | EventKind::FileChange) {
            self.by_id.entry(item.event.id.clone()).or_insert(index);
        }
        if item.role == Role::Listed {
            let session = item.owner.clone().unwrap_or_default();
            self.listed_as.entry((session.clone(), item.event.text.clone())).or_default().push(index);
            self.listed.entry(session).or_default().push(index);
        }
        self.has_recorded |= item.is_recorded();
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

    pub fn listed_as(&self, session: &str, text: &str) -> &[usize] {
        self.listed_as.get(&(session.to_owned(), text.to_owned())).map_or(&[], Vec::as_slice)
    }

    /// Whether a text says what an item does. For a recorded item, only its very words do.
    pub fn is_restated(&self, index: usize, text: &str, terms: &Terms) -> bool {
        match self.items[index].is_recorded() {
            true => is_same_wording(&self.items[index].event.text, text),
            false => self.terms[index].is_same_as(terms),
        }
    }

    /// The items of a class that still stand and share a word with `terms`, oldest first.
    pub fn related(&self, class: Class, terms: &Terms) -> Vec<usize> {
        // An item needs two votes. It gets one for each word, and another where it is among the very latest with that.
        let mut votes = Vec::new();
        for list in terms.iter().filter_map(|term| self.by_term.get(&(class, term))) {
            for latest in [LATEST_WITH_WORD, LATEST_WITH_ONE_WORD] {
                votes.extend_from_slice(&list[list.len().saturating_sub(latest)..]);
            }
        }
        votes.sort_unstable();
        let found = votes.chunk_by(usize::eq).filter(|votes| votes.len() > 1).map(|votes| votes[0]);
        found.filter(|index| self.items[*index].stands()).collect()
    }

    pub fn related_to_item(&self, index: usize) -> Vec<usize> {
        let related = Class::of(&self.items[index]).map(|class| self.related(class, &self.terms[index]));
        related.into_iter().flatten().filter(|other| *other != index).collect()
    }

    /// Closes an item, unless it is closed already, or its curators have read past this step and left it open.
    pub fn close(&mut self, index: usize, status: Status, cause: String) {
        if self.items[index].stands() && self.items[index].curated_until < Some(self.now) {
            self.set(index, Some(status), Some(cause));
        }
    }

    pub fn set(&mut self, index: usize, status: Option<Status>, cause: Option<String>) {
        let event = &mut self.items[index].event;
        (event.status, event.cause) = (status, cause);
    }

    pub fn restore(&mut self, StatusRow { event, status, cause, times, .. }: StatusRow) {
        let Some(&index) = self.by_id.get(&event) else { return };
        self.items[index].times_given = times;
        if matches!(status, Some(Status::Done | Status::Superseded)) {
            self.set(index, status, cause);
        }
    }

    /// Closing an item closes the earlier ones that say the same, or one of them would take its place.
    pub fn resolve(&mut self, id: &str, verdict: Verdict, cause: &str) -> Option<usize> {
        let index = *self.by_id.get(id)?;
        let kind = self.items[index].event.kind;
        let status = match verdict {
            Verdict::Reopened => first_status(kind),
            Verdict::Done if kind.is_work() || kind == EventKind::Goal => Some(Status::Done),
            Verdict::Done | Verdict::Dismissed => Some(Status::Superseded),
        };
        self.set(index, status, Some(cause.to_owned()));
        if let Some((class, status)) =
            Class::of(&self.items[index]).zip(status).filter(|_| verdict != Verdict::Reopened)
        {
            let (text, at) = (self.items[index].event.text.clone(), self.items[index].event.at);
            let terms = Terms::of(&text);
            for other in self.related(class, &terms) {
                if self.is_restated(other, &text, &terms) && self.items[other].event.at <= at {
                    self.close(other, status, format!("the same item {} was {cause}", ids::short(id)));
                }
            }
        }
        Some(index)
    }
}
