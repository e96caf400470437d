//! The open work that a session's structure shows, whatever its words.

use schema::{EventKind, Outcome};

use super::turns::{self, Turn};
use super::{Found, Source};
use crate::extract::facts::{Asks, Evidence, Score};
use crate::recall::events::item::{Role, StepKind};

/// The score of work that was left unfinished where the log ends.
const CUT_OFF: Score = 8;

impl Source<'_> {
    /// What the log ends on: failing tests that nobody spoke of, a plan not begun, a request or a step not finished.
    pub(super) fn loose_ends(&self, turns: &[Turn], named: &[Found]) -> Vec<Found> {
        let mut found = Vec::from_iter(self.unmentioned_failure(turns, named));
        let (last_edit, last_commit) = (turns::last_edit(turns), self.last(&Evidence::Commit));
        let plan = self.last(&Evidence::Plan).filter(|plan| last_edit < Some(*plan));
        found.extend(plan.map(|plan| self.guess(plan, EventKind::Todo, Role::Proposal, CUT_OFF)));

        let Some((prompt, asks)) = turns.last().filter(|turn| turn.reply.is_none()).and_then(|turn| turn.prompt) else {
            return found;
        };
        if asks == Asks::Chore && last_commit > Some(prompt) {
            return found;
        }
        let role = if asks == Asks::Chore { Role::AwaitsCommit } else { Role::Proposal };
        let has_list = self.evidence().skip(prompt).any(|(_, evidence)| matches!(evidence, Evidence::Todo(_)));
        let is_not_begun = matches!(asks, Asks::Task | Asks::Fixes) && turns.len() > 1 && last_edit < Some(prompt);
        if asks == Asks::Chore || is_not_begun {
            found.push(self.guess(prompt, EventKind::Todo, role, CUT_OFF));
        } else if let Some(step) =
            self.last(&Evidence::Step).filter(|step| *step > prompt && last_commit < Some(*step) && !has_list)
        {
            let role = if self.fact(step).text.to_lowercase().contains("commit") { Role::CommitStep } else { role };
            found.push(self.guess(step, EventKind::NextAction, role, CUT_OFF));
        }
        found
    }

    fn last(&self, wanted: &Evidence) -> Option<usize> {
        self.evidence().rfind(|(_, evidence)| *evidence == wanted).map(|(index, _)| index)
    }

    fn unmentioned_failure(&self, turns: &[Turn], named: &[Found]) -> Option<Found> {
        let (run, _) = turns.iter().rev().find_map(|turn| turn.tests).filter(|(_, it)| *it == Outcome::Fail)?;
        let is_bug = |kind: &StepKind| matches!(kind, StepKind::Item(item) if item.event.kind == EventKind::Bug && item.role != Role::Note);
        let failure = self.last(&Evidence::Failure)?;
        let is_of_run = self.fact(failure).detail.failing == self.fact(run).detail.failing;
        let is_mentioned = named.iter().any(|(index, kind)| *index > run && is_bug(kind));
        // The bug is placed just after the run, so that the fold ties it to that run.
        (is_of_run && !is_mentioned).then(|| (run, self.step(failure, EventKind::Bug, Role::Plain).1))
    }
}
