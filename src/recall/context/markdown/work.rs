//! The lines that tell what was changed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use schema::{Event, Status};

use super::{Writer, summary};
use crate::extract::facts::Score;
use crate::recall::context::budget::Line;
use crate::recall::context::{Context, Work, rank};

/// The worth of the commits of the last piece of work but one, and what each older one loses.
const WORK: Score = 39;
const OLDER_WORK: Score = 5;

/// With fewer edits, a piece of work is not worth a line for its commits.
const FEWEST_EDITS: usize = 3;

/// More changes than these are history, which `events` and `search` tell.
const MOST_LINES: usize = 10;

impl<'a> Writer<'a> {
    pub fn reports(&self) -> impl Iterator<Item = &'a Event> + use<'a> {
        self.context.decisions.iter().chain(&self.context.changes).filter(|event| event.detail.request.is_some())
    }

    /// The context's outcomes of which both the cause and the report are listed.
    pub fn find_outcomes(&self) -> HashMap<&'a str, &'a Event> {
        let Context { rules, decisions, changes, outcomes, .. } = self.context;
        let listed = || [rules, decisions, changes].into_iter().flat_map(|events| self.unsaid(events));
        let pair = |cause: &'a Event| {
            let report = outcomes.get(&cause.id)?;
            Some((cause.id.as_str(), listed().find(|event| event.id == *report)?))
        };
        listed().filter_map(pair).collect()
    }

    /// What turns changed, and the commits of each finished piece of work that has no report.
    pub fn work_done(&self) -> Vec<Line> {
        let is_earlier = |work: &&Work| work.goal.status == Some(Status::Done) && !self.is_in_summary(&work.goal);
        let line = |(Work { goal, edits, commits, decisions, .. }, age): (&Work, Score)| {
            let subjects = summary::subjects(commits).filter(|_| decisions.is_empty() && *edits >= FEWEST_EDITS)?;
            let (worth, text) = (WORK - OLDER_WORK * age, format!("- Committed {subjects} {}", self.tag(goal, false)));
            (worth >= rank::LEAST).then(|| (goal.at, Line { worth, forms: vec![text] }))
        };
        let mut subjects = HashSet::new();
        let is_new = |work: &&Work| work.commits.last().is_none_or(|commit| subjects.insert(commit.text.clone()));
        let mut lines: Vec<_> =
            self.context.work.iter().filter(is_earlier).filter(is_new).zip(0..).filter_map(line).collect();
        let reports = self.unsaid(&self.context.decisions).filter(|it| it.detail.request.is_some());
        lines.extend(
            reports.chain(self.unsaid(&self.context.changes)).map(|change| (change.at, self.line("- ", change))),
        );
        lines.sort_by_key(|(at, line)| Reverse((line.worth, *at)));
        lines.truncate(MOST_LINES);
        lines.sort_by_key(|(at, _)| Reverse(*at));
        lines.into_iter().map(|(_, line)| line).collect()
    }
}
