//! The open work that a session's structure shows, whatever its words.

use schema::EventKind;

use super::{Course, Source};
use crate::events::item::{Item, Role, What};
use crate::extract::facts::{Asks, Evidence, Score};

/// How sure it is that what a log ends on is still to be done.
const CUT_OFF: Score = 15;

impl Source<'_> {
    /// What the log ends on: failing tests that nobody spoke of, a plan not begun, a request or a step not finished.
    pub(super) fn loose_ends(&self, course: &Course, chosen: &[(usize, Item)]) -> Vec<(usize, What)> {
        let last = |wanted: fn(&Evidence) -> bool| {
            self.evidence().rfind(|(_, evidence)| wanted(evidence)).map(|(index, _)| index)
        };
        let unsure =
            |index, kind, role| (index, What::Item(Box::new(Item { score: CUT_OFF, role, ..self.item(index, kind) })));
        let mut found = Vec::new();
        if let Some(run) = course.failing_run
            && !chosen
                .iter()
                .any(|(index, item)| *index > run && item.event.kind == EventKind::Bug && item.role != Role::Note)
            && let Some(failure) = last(|evidence| *evidence == Evidence::Failure)
                .filter(|failure| self.facts[*failure].1.detail.failing == self.facts[run].1.detail.failing)
        {
            // It follows the run, so that it is known for a bug of that run.
            found.push((run, unsure(failure, EventKind::Bug, Role::Plain).1));
        }
        let plan = last(|evidence| *evidence == Evidence::Plan).filter(|plan| course.last_edit < Some(*plan));
        found.extend(plan.map(|plan| unsure(plan, EventKind::Todo, Role::Proposal)));
        let Some(prompt) = course.unanswered else { return found };
        let is_chore = self.facts[prompt].1.evidence == Evidence::Prompt(Asks::Chore);
        let role = if is_chore { Role::AwaitsCommit } else { Role::Proposal };
        if is_chore && course.last_commit > Some(prompt) {
            return found;
        }
        let is_task = self.facts[prompt].1.evidence == Evidence::Prompt(Asks::Task) && course.turns > 1;
        if is_chore || is_task && course.last_edit < Some(prompt) {
            found.push(unsure(prompt, EventKind::Todo, role));
        }
        let step = last(|evidence| *evidence == Evidence::Step)
            .filter(|step| *step > prompt && course.last_commit < Some(*step));
        let role_of = |step: usize| {
            if self.facts[step].1.text.to_lowercase().contains("commit") { Role::AwaitsCommit } else { role }
        };
        found.extend(step.map(|step| unsure(step, EventKind::NextAction, role_of(step))));
        found
    }
}
