//! Settles disagreements between sources, and drops what is said twice.

use schema::{Author, Event, EventKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::focus::Focus;
use super::rank;
use crate::recall::events::{Claim, Item, Role, Terms, is_same_wording};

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
pub fn settle(items: &mut Vec<Item>, focus: &Focus) -> Vec<Conflict> {
    let statements = statements(items, focus);
    let (mut dropped, mut conflicts) = (vec![false; items.len()], Vec::new());
    for (number, newer) in statements.iter().enumerate() {
        for older in statements[..number].iter().rev() {
            if dropped[newer.index] || dropped[older.index] || newer.terms.shared(&older.terms) == 0 {
                continue;
            }
            let (later, earlier) = (&items[newer.index], &items[older.index]);
            // A curator has judged that both hold.
            if later.event.detail.curated && earlier.event.detail.curated && later.event.text != earlier.event.text {
                continue;
            }
            let claims = newer.claim.as_ref().zip(older.claim.as_ref());
            let later_wins =
                if !is_answer(later, earlier) && claims.is_some_and(|(later, earlier)| later.disagrees_with(earlier)) {
                    // Two loose readings of prose are too weak a ground to report a conflict.
                    let is_loose = |item: &Item| item.event.detail.guessed && item.event.kind != EventKind::Rule;
                    match overrules(later, earlier, focus) {
                        None if is_loose(later) && is_loose(earlier) => continue,
                        verdict => verdict,
                    }
                } else if (class(later) == class(earlier) || later.role == Role::Note || earlier.role == Role::Note)
                    && !is_answer(later, earlier)
                    && repeats((later, &newer.terms), (earlier, &older.terms))
                {
                    Some(is_preferred(later, earlier))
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

/// Whether the later item reports what came of the earlier one. They are shown as one line.
fn is_answer(later: &Item, earlier: &Item) -> bool {
    later.event.detail.request.is_some() && later.event.detail.request == earlier.event.message
}

/// Whether two items say the same. A recorded one is repeated only by its very words, unless it is the one that stays.
fn repeats((later, terms): (&Item, &Terms), (earlier, earlier_terms): (&Item, &Terms)) -> bool {
    let dropped = if is_preferred(later, earlier) { earlier } else { later };
    match dropped.is_recorded() {
        true => is_same_wording(&later.event.text, &earlier.event.text),
        // A report is not lost for one of its sentences, nor a note for resembling one.
        false if dropped.is_report() || dropped.role == Role::Note => match std::ptr::eq(dropped, later) {
            true => terms.is_mostly_within(earlier_terms),
            false => earlier_terms.is_mostly_within(terms),
        },
        false => terms.is_same_as(earlier_terms) || dropped.event.detail.guessed && terms.overlaps(earlier_terms),
    }
}

/// Oldest first.
fn statements(items: &[Item], focus: &Focus) -> Vec<Statement> {
    let mut indexes: Vec<_> = (0..items.len()).filter(|index| class(&items[*index]).is_some()).collect();
    indexes.sort_by_cached_key(|index| -rank::worth(&items[*index], focus));
    indexes.truncate(MOST_COMPARED);
    indexes.sort_unstable();
    let statement = |index: usize| {
        let item = &items[index];
        let claims = item.role == Role::Note || class(item) == Some(EventKind::Decision);
        Statement { index, terms: Terms::of(&item.event.text), claim: claims.then(|| Claim::of(&item.event.text)) }
    };
    indexes.into_iter().map(statement).collect()
}

/// The item's kind, with kinds that can repeat each other mapped to one. `None` if it is never compared.
fn class(item: &Item) -> Option<EventKind> {
    match item.event.kind {
        EventKind::Checkpoint if item.event.detail.guessed => Some(EventKind::Decision),
        EventKind::Decision | EventKind::Rule => Some(EventKind::Decision),
        EventKind::Todo | EventKind::NextAction => Some(EventKind::Todo),
        kind @ (EventKind::Goal | EventKind::Discovery | EventKind::Bug | EventKind::Blocker) => Some(kind),
        _ => None,
    }
}

/// Whether the later of two items that disagree is the one that holds. `None` if that cannot be told.
fn overrules(later: &Item, earlier: &Item, focus: &Focus) -> Option<bool> {
    if later.role == Role::Note || earlier.role == Role::Note {
        return Some(earlier.role == Role::Note);
    }
    // Branches may differ on purpose, and a file's date says little of when one of its lines was written.
    let on_two_branches = later.branch.is_some() && earlier.branch.is_some() && later.branch != earlier.branch;
    let from_file = later.event.detail.source.is_some() || earlier.event.detail.source.is_some();
    if later.is_recorded() && earlier.is_recorded() && later.event.author == earlier.event.author {
        return None;
    }
    match (source(later, focus), source(earlier, focus)) {
        (later, earlier) if later == earlier => (!on_two_branches && !from_file).then_some(true),
        // The person's word stands, but the code may have gone the agent's way.
        (Source::LatestSession, Source::Person) => None,
        (later, earlier) => Some(later > earlier),
    }
}

/// Of two items that say the same, a rule, a person's words and a list's item are kept first, and else the later.
fn is_preferred(later: &Item, earlier: &Item) -> bool {
    let weight = |item: &Item| {
        let is_sure = item.role == Role::Listed || item.is_recorded() || item.event.detail.curated;
        (item.role != Role::Note, item.event.kind == EventKind::Rule, is_sure, item.event.author == Author::Person)
    };
    weight(later) >= weight(earlier)
}

fn source(item: &Item, focus: &Focus) -> Source {
    if item.event.author == Author::Person {
        Source::Person
    } else if focus.is_lead(item) {
        Source::LatestSession
    } else if item.is_recorded() {
        Source::Recorded
    } else {
        Source::OlderSession
    }
}
