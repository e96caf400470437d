//! Works out every status, by going through a project's steps in order. A status depends only on what came later.

mod decisions;
mod goals;
mod ledger;
mod work;

use std::collections::{HashMap, HashSet};

use ledger::Ledger;
use schema::{EventKind, Status};

use super::item::{Item, Role, Step, What};
use crate::ids;
use crate::recorded::Verdict;

/// The items of `steps`, oldest first, with their statuses.
pub fn fold(mut steps: Vec<Step>) -> Vec<Item> {
    // The sort is stable, so steps of one instant keep their order within a session.
    steps.sort_by(|a, b| (a.at, is_verdict(a), &a.session).cmp(&(b.at, is_verdict(b), &b.session)));
    let dismissed = dismissed(&steps);
    let mut ledger = Ledger::default();
    let (mut work, mut goals, mut decisions) =
        (work::Work::default(), goals::Goals::default(), decisions::Decisions::default());
    for Step { at, session, what } in steps {
        ledger.now = at;
        match what {
            What::Item(item) => {
                let has_effect = item.role != Role::Note && !dismissed.contains(&item.event.id);
                let Some(index) = ledger.add(*item, has_effect) else { continue };
                replace_twin(&mut ledger, index);
                work.see(&mut ledger, &session, index);
                goals.see(&mut ledger, &session, index);
                decisions.see(&mut ledger, index);
            }
            What::Ticked { text, state } => work::tick(&mut ledger, &session, &text, state),
            What::Resumed { text, branch } => goals.resume(&ledger, &session, &text, branch.as_deref()),
            What::TurnEnded { report } => {
                report.inspect(|report| work::report(&mut ledger, &session, report));
                goals.end_turn(&mut ledger, &session);
            }
            What::Resolved { id, verdict, cause } => {
                let Some(index) = ledger.resolve(&id, verdict, &cause) else { continue };
                goals.touch(index, at);
            }
        }
    }
    goals.finish(&mut ledger);
    ledger.items
}

fn is_verdict(step: &Step) -> bool {
    matches!(step.what, What::Resolved { .. })
}

/// The ids of the items that were found to be wrong. They change no other's status.
fn dismissed(steps: &[Step]) -> HashSet<String> {
    let verdicts = steps.iter().filter_map(|step| match &step.what {
        What::Resolved { id, verdict, .. } => Some((id, *verdict)),
        _ => None,
    });
    let last: HashMap<_, _> = verdicts.collect();
    last.into_iter().filter(|(_, verdict)| *verdict == Verdict::Dismissed).map(|(id, _)| id.clone()).collect()
}

/// Within one session, a recorded item replaces a derived one that says the same, whichever came first.
fn replace_twin(ledger: &mut Ledger, index: usize) {
    if ledger.items[index].owner.is_none() || matches!(ledger.items[index].event.kind, EventKind::Goal) {
        return;
    }
    for other in ledger.related_to_item(index) {
        let (new, old) = (&ledger.items[index], &ledger.items[other]);
        let are_twins = new.owner == old.owner
            && new.is_recorded() != old.is_recorded()
            && ledger.terms(index).overlaps(ledger.terms(other));
        if are_twins && !decisions::disagree(new, old) {
            let (recorded, derived) = if new.is_recorded() { (index, other) } else { (other, index) };
            let cause = format!("recorded as {}", ids::short(&ledger.items[recorded].event.id));
            ledger.close(derived, Status::Superseded, cause);
        }
    }
}
