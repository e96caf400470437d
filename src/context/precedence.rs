//! Settles disagreements between sources, and drops what is said twice.

use schema::{Author, Event, EventKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::Repository;
use super::rank::Ranking;
use crate::events::{Claim, Item, Role, Terms};

/// How many of the best items are compared with each other. The others would not be shown anyway.
const MOST_COMPARED: usize = 300;

/// Two statements that cannot both hold, of which neither is sure to be the one that does.
#[derive(Serialize, JsonSchema)]
pub struct Conflict {
    pub earlier: Event,
    pub later: Event,
}

/// From the weakest to the strongest. The repository outranks them all.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Source {
    OlderSession,
    Recorded,
    LatestSession,
    Person,
}

struct Statement {
    index: usize,
    terms: Terms,
    /// For a decision, a rule or a note.
    claim: Option<Claim>,
}

/// Removes the items that others overrule or repeat.
pub fn settle(items: &mut Vec<Item>, ranking: &Ranking, repository: Option<&Repository>) -> Vec<Conflict> {
    if repository.is_some_and(|now| now.total_uncommitted == 0) {
        let asks_for_commit =
            |item: &Item| item.role == Role::AwaitsCommit && item.gist().to_lowercase().contains("commit");
        items.retain(|item| {
            !(asks_for_commit(item) && ranking.is_here(item) && !item.gist().to_lowercase().contains("push"))
        });
    }
    items.retain(|item| item.role != Role::Note || ranking.is_lead(item));
    let statements = statements(items, ranking);
    let (mut dropped, mut conflicts) = (vec![false; items.len()], Vec::new());
    for (number, newer) in statements.iter().enumerate() {
        for older in statements[..number].iter().rev() {
            if dropped[newer.index] || dropped[older.index] || newer.terms.shared(&older.terms) == 0 {
                continue;
            }
            let (later, earlier) = (&items[newer.index], &items[older.index]);
            let claims = newer.claim.as_ref().zip(older.claim.as_ref());
            let later_wins = if claims.is_some_and(|(later, earlier)| later.disagrees_with(earlier)) {
                overrules(later, earlier, ranking)
            } else if class(later) == class(earlier) && newer.terms.is_same_as(&older.terms) {
                Some(is_better_witness(later, earlier))
            } else {
                continue;
            };
            match later_wins {
                Some(later_wins) => dropped[if later_wins { older.index } else { newer.index }] = true,
                None => conflicts.push((older.index, newer.index)),
            }
        }
    }
    conflicts.retain(|(earlier, later)| !dropped[*earlier] && !dropped[*later]);
    let conflict = |(earlier, later): (usize, usize)| Conflict {
        earlier: items[earlier].event.clone(),
        later: items[later].event.clone(),
    };
    let conflicts = conflicts.into_iter().rev().map(conflict).collect();
    let mut dropped = dropped.into_iter();
    items.retain(|_| dropped.next() == Some(false));
    conflicts
}

/// Oldest first.
fn statements(items: &[Item], ranking: &Ranking) -> Vec<Statement> {
    let mut indexes: Vec<_> = (0..items.len()).filter(|index| class(&items[*index]).is_some()).collect();
    indexes.sort_by_cached_key(|index| -ranking.worth(&items[*index]));
    indexes.truncate(MOST_COMPARED);
    indexes.sort_unstable();
    let statement = |index: usize| {
        let item = &items[index];
        let claims = item.role == Role::Note || class(item) == Some(EventKind::Decision);
        Statement { index, terms: Terms::of(item.gist()), claim: claims.then(|| Claim::of(item.gist())) }
    };
    indexes.into_iter().map(statement).collect()
}

/// One kind for all that can repeat each other.
fn class(item: &Item) -> Option<EventKind> {
    match item.event.kind {
        EventKind::Decision | EventKind::Rule => Some(EventKind::Decision),
        EventKind::Todo | EventKind::NextAction => Some(EventKind::Todo),
        kind @ (EventKind::Goal | EventKind::Discovery | EventKind::Bug | EventKind::Blocker) => Some(kind),
        _ => None,
    }
}

/// Whether the later of two items that disagree is the one that holds. `None` if that cannot be told.
fn overrules(later: &Item, earlier: &Item, ranking: &Ranking) -> Option<bool> {
    if later.role == Role::Note || earlier.role == Role::Note {
        return Some(earlier.role == Role::Note);
    }
    // Branches may differ on purpose, and a file's date says little of when one of its lines was written.
    let on_two_branches = later.branch.is_some() && earlier.branch.is_some() && later.branch != earlier.branch;
    let from_file = later.event.detail.source.is_some() || earlier.event.detail.source.is_some();
    match (source(later, ranking), source(earlier, ranking)) {
        (later, earlier) if later == earlier => (!on_two_branches && !from_file).then_some(true),
        // The person's word stands, but the code may have gone the agent's way.
        (Source::LatestSession, Source::Person) => None,
        (later, earlier) => Some(later > earlier),
    }
}

/// Of two items that say the same, a rule, a person's words and a list's item are kept first, and else the later.
fn is_better_witness(later: &Item, earlier: &Item) -> bool {
    let weight = |item: &Item| {
        let is_sure = item.role == Role::Listed || item.is_recorded();
        (item.role != Role::Note, item.event.kind == EventKind::Rule, is_sure, item.event.author == Author::Person)
    };
    weight(later) >= weight(earlier)
}

fn source(item: &Item, ranking: &Ranking) -> Source {
    if item.event.author == Author::Person {
        Source::Person
    } else if ranking.is_lead(item) {
        Source::LatestSession
    } else if item.is_recorded() {
        Source::Recorded
    } else {
        Source::OlderSession
    }
}
