//! Works out every status, by going through a project's steps in order. A status depends only on what came later.

mod decisions;
mod findings;
mod goals;
mod index;
mod work;

use std::collections::{HashMap, HashSet};

use index::ItemIndex;
use schema::{EventKind, Status};

use super::item::{Item, Role, Step, StepKind};
use crate::base::ids;
use crate::store::recorded::Verdict;

/// The items of `steps`, oldest first, with their statuses.
pub fn fold(mut steps: Vec<Step>) -> Vec<Item> {
    // The sort is stable, so steps of one instant keep their order within a session.
    steps.sort_by(|a, b| (a.at, is_verdict(a), &a.session).cmp(&(b.at, is_verdict(b), &b.session)));
    let dismissed = dismissed(&steps);
    let mut index = ItemIndex::default();
    let (mut work, mut goals, mut decisions) =
        (work::Work::default(), goals::Goals::default(), decisions::Decisions::default());
    let mut findings = findings::Findings::default();
    for Step { at, session, kind } in steps {
        index.now = at;
        match kind {
            StepKind::Item(item) => {
                let has_effect =
                    item.role != Role::Note && !item.event.is_rewound_edit() && !dismissed.contains(&item.event.id);
                let Some(item) = index.add(*item, has_effect) else { continue };
                prefer_recorded(&mut index, item);
                goals.see(&mut index, &session, item);
                work.see(&mut index, &session, item);
                decisions.see(&mut index, item);
                if index.items[item].role == Role::Finding {
                    findings.add(&mut index, item);
                }
            }
            StepKind::Ticked { text, state } => work::tick(&mut index, &session, &text, state),
            StepKind::ListAbandoned => work::abandon_list(&mut index, &session),
            StepKind::Fixed { request, names_findings, is_go_ahead, is_committed } => {
                let fix =
                    findings::Fix { session: &session, request: &request, names_findings, is_go_ahead, is_committed };
                findings.fix(&mut index, &fix);
            }
            StepKind::PullRequest(url) => {
                goals.of(&session).into_iter().for_each(|goal| index.items[goal].event.detail.url = Some(url.clone()))
            }
            StepKind::Resumed { text, branch } => goals.resume(&index, &session, &text, branch.as_deref()),
            StepKind::TurnEnded { report } => {
                report.iter().for_each(|report| work::report(&mut index, &session, report));
                goals.rest(&mut index, &session, report.is_some());
            }
            StepKind::RolledUp(row) => index.restore(row),
            StepKind::Resolved { id, verdict, cause } => {
                index.resolve(&id, verdict, &cause).into_iter().for_each(|item| goals.touch(item, at))
            }
        }
    }
    goals.finish(&mut index);
    index.items
}

fn is_verdict(step: &Step) -> bool {
    matches!(step.kind, StepKind::Resolved { .. })
}

/// The ids of the items that were found to be wrong. They change no other's status.
fn dismissed(steps: &[Step]) -> HashSet<String> {
    let verdicts = steps.iter().filter_map(|step| match &step.kind {
        StepKind::Resolved { id, verdict, .. } => Some((id, *verdict)),
        _ => None,
    });
    let last: HashMap<_, _> = verdicts.collect();
    last.into_iter().filter(|(_, verdict)| *verdict == Verdict::Dismissed).map(|(id, _)| id.clone()).collect()
}

/// Within one session, a recorded item replaces a derived one that says the same, whichever came first.
fn prefer_recorded(index: &mut ItemIndex, item: usize) {
    if index.items[item].owner.is_none() || index.items[item].event.kind == EventKind::Goal || !index.has_recorded {
        return;
    }
    for other in index.related_to_item(item) {
        let (new, old) = (&index.items[item], &index.items[other]);
        let say_the_same = new.owner == old.owner
            && new.is_recorded() != old.is_recorded()
            && index.terms(item).overlaps(index.terms(other));
        if say_the_same && !decisions::disagree(new, old) {
            let (recorded, derived) = if new.is_recorded() { (item, other) } else { (other, item) };
            let cause = format!("recorded as {}", ids::short(&index.items[recorded].event.id));
            index.close(derived, Status::Superseded, cause);
        }
    }
}
