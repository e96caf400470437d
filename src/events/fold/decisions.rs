//! A reversal supersedes a decision or a rule. An agent cannot overrule a person: both then stand, as a conflict.

use std::collections::HashMap;

use schema::{Author, EventKind, Status};

use super::ledger::{Class, Ledger};
use crate::events::claim::Claim;
use crate::events::item::Item;
use crate::ids;

#[derive(Default)]
pub struct Decisions {
    claims: HashMap<usize, Claim>,
}

impl Decisions {
    pub fn see(&mut self, ledger: &mut Ledger, index: usize) {
        if Class::of(ledger.items[index].event.kind) != Some(Class::Choice) {
            return;
        }
        let claim = Claim::of(ledger.items[index].gist());
        for other in ledger.related_to_item(index) {
            let (new, old) = (&ledger.items[index], &ledger.items[other]);
            let Some(earlier) = self.claims.get(&other) else { continue };
            let may_overrule = new.event.author == Author::Person || old.event.author != Author::Person;
            // One exception does not end a rule, and two sentences of one message do not undo each other.
            let may_end = old.event.kind != EventKind::Rule
                || new.event.kind == EventKind::Rule
                || new.is_recorded()
                || claim.rejected.is_some();
            let is_later = new.event.message.is_none() || new.event.message != old.event.message;
            let same_session = new.owner.is_some() && new.owner == old.owner;
            if may_overrule
                && may_end
                && is_later
                && (claim.reverses(earlier) || same_session && claim.disagrees_with(earlier))
            {
                let cause = format!("reversed by {}", ids::short(&new.event.id));
                ledger.close(other, Status::Superseded, cause);
            }
        }
        self.claims.insert(index, claim);
    }
}

pub fn disagree(one: &Item, other: &Item) -> bool {
    Claim::of(one.gist()).disagrees_with(&Claim::of(other.gist()))
}
