//! What supersedes a decision or a rule: its reversal, or a later word on the same subject. An agent cannot overrule a
//! person: both then stand, as a conflict.

use std::collections::HashMap;

use schema::{Author, EventKind, Status};

use super::index::{Class, ItemIndex};
use crate::base::ids;
use crate::extract::terms::share_an_identifier;
use crate::recall::events::claim::Claim;
use crate::recall::events::item::{Item, Role};

/// The person takes a decision back by naming at least `NAMED_BY` of its words within `FRESH` milliseconds of it.
const NAMED_BY: usize = 2;
const FRESH: i64 = 24 * 60 * 60 * 1000;

/// A report replaces an earlier one with which it shares an identifier and this many words.
const CHANGED_AGAIN: usize = 5;

#[derive(Default)]
pub struct Decisions {
    claims: HashMap<usize, Claim>,
}

impl Decisions {
    pub fn see(&mut self, index: &mut ItemIndex, item: usize) {
        if Class::of(&index.items[item]) != Some(Class::Choice) {
            return;
        }
        let claim = Claim::of(&index.items[item].event.text);
        for other in index.related_to_item(item) {
            let (new, old) = (&index.items[item], &index.items[other]);
            let Some(earlier) = self.claims.get(&other) else { continue };
            let may_overrule = new.event.author == Author::Person || old.event.author != Author::Person;
            // Two sentences of one message do not undo each other.
            let is_later = new.event.message.is_none() || new.event.message != old.event.message;
            let is_same_work =
                new.event.detail.request.is_some() && new.event.detail.request == old.event.detail.request;
            if !may_overrule || !is_later || is_same_work && old.role == Role::PlanReport {
                continue;
            }
            let verb = if reverses(new, &claim, old, earlier) {
                "reversed"
            } else if old.event.detail.guessed && old.event.kind != EventKind::Rule && claim.removes_subject_of(earlier)
            {
                "removed"
            } else if replaces(index, item, other) && !claim.disagrees_with(earlier) {
                "replaced"
            } else {
                continue;
            };
            index.close(other, Status::Superseded, format!("{verb} by {}", ids::short(&index.items[item].event.id)));
        }
        self.claims.insert(item, claim);
    }
}

fn reverses(new: &Item, claim: &Claim, old: &Item, earlier: &Claim) -> bool {
    // What was recorded ends only by a statement that names it as turned down.
    if old.is_recorded() {
        return claim.turns_down(earlier);
    }
    // One exception does not end a rule.
    let may_end = old.event.kind != EventKind::Rule
        || new.event.kind == EventKind::Rule
        || new.is_recorded()
        || claim.names_rejected;
    let same_session = new.owner.is_some() && new.owner == old.owner;
    may_end && (claim.reverses(earlier) || same_session && claim.disagrees_with(earlier))
}

/// Whether a derived decision is overtaken by a later one on its subject. What the person merely repeats stays, to be
/// counted, and a rule stays unless they take it back.
fn replaces(index: &ItemIndex, item: usize, other: usize) -> bool {
    let (new, old, terms, earlier) = (&index.items[item], &index.items[other], index.terms(item), index.terms(other));
    let same_code = new.branch == old.branch || new.branch.is_none() || old.branch.is_none();
    if old.is_recorded() || new.is_recorded() || old.event.author == Author::Person && terms.overlaps(earlier) {
        return false;
    }
    let is_fresh = new.event.at.millis() - old.event.at.millis() < FRESH;
    match (new.role, old.event.kind) {
        (Role::Reversal, EventKind::Decision) if is_fresh => {
            terms.shared(earlier) >= NAMED_BY.max(terms.len().min(earlier.len()) / 4)
        }
        (Role::Reversal, _) => terms.is_on_subject_of(earlier),
        (_, EventKind::Rule) => false,
        (Role::Report, _) if old.is_report() && terms.shared(earlier) >= CHANGED_AGAIN => {
            same_code && (terms.is_on_subject_of(earlier) || share_an_identifier(&new.event.text, &old.event.text))
        }
        _ => same_code && terms.is_on_subject_of(earlier),
    }
}

pub fn disagree(one: &Item, other: &Item) -> bool {
    Claim::of(&one.event.text).disagrees_with(&Claim::of(&other.event.text))
}
