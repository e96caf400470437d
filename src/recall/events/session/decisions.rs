//! The agent's reports, decisions and discoveries. They are taken from how its turns ended and from its plans, and of
//! several on one subject only the last is kept.

use std::cmp::Reverse;

use schema::{Author, EventKind, Status};

use super::turns::Turn;
use super::{Found, Source};
use crate::extract::facts::{Asks, Form, LIKELY, Score, Statement};
use crate::extract::terms::{Terms, share_an_identifier};
use crate::recall::events::claim::Claim;
use crate::recall::events::item::{Role, StepKind};

/// What a statement gains where files were changed to match, and where its turn says it twice.
const CARRIED_OUT: Score = 1;
const REPEATED: Score = 1;

/// What a statement loses where no work came of it.
const ONLY_TALK: Score = 2;
/// The smaller loss, in place of `ONLY_TALK`, where the person then gave the go-ahead.
const ACCEPTED: Score = 1;
/// What it loses where it was said in the middle of a turn.
const NARRATION: Score = 3;
/// What it loses where a report sums up its turn without it.
const UNREPORTED: Score = 1;
/// What it loses for each better decision of its turn.
const PER_BETTER: Score = 1;

/// With the first score, a statement needs no report to bear it out if it follows edits, and with the second anywhere.
const STRONG: Score = 10;
const EMPHATIC: Score = 12;

/// With this score, one that was made in mid-turn stands beside a report that leaves it out.
const DECLARED: Score = 14;

/// A request to undo with at most this many `Terms`, such as "revert this change", takes back a whole turn.
const UNDO_ALL: usize = 2;

/// How many later statements each one is compared with, so that the time stays linear.
const MOST_COMPARED: usize = 48;

struct Candidate {
    index: usize,
    statement: Statement,
    terms: Terms,
    is_unreported: bool,
}

impl Candidate {
    fn is_report(&self) -> bool {
        matches!(self.statement.form, Form::Report | Form::PlanReport)
    }
}

impl Source<'_> {
    pub(super) fn decisions(&self, turns: &[Turn]) -> Vec<Found> {
        let (mut found, mut later, mut undo) = (Vec::new(), Vec::<Candidate>::new(), None::<Terms>);
        for (number, turn) in turns.iter().enumerate().rev() {
            let (first, mut better, mut has_report) = (found.len(), 0, false);
            for one in self.candidates(turn, turns.get(number + 1)) {
                let Statement { kind, score, form } = one.statement;
                if later.iter().rev().take(MOST_COMPARED).any(|other| self.is_covered(&one, other, turn)) {
                    found.push(self.guess(one.index, kind, Role::Note, score.min(LIKELY) - PER_BETTER));
                    continue;
                }
                let (role, score) = match form {
                    Form::Report if !std::mem::replace(&mut has_report, true) => (Role::Report, score),
                    Form::PlanReport if turn.edits.last() > Some(&one.index) => (Role::PlanReport, score),
                    // A turn has one report, and a plan counts as one only once it is carried out.
                    _ if one.is_report() && kind == EventKind::Checkpoint => (Role::Note, LIKELY - 1),
                    Form::PlanReport if number + 1 == turns.len() => (Role::Plain, score),
                    _ if one.is_report() => (Role::Unreported, score),
                    _ if one.is_unreported => (Role::Unreported, score - PER_BETTER * better),
                    _ => (Role::Plain, score - PER_BETTER * better),
                };
                found.push(self.guess(one.index, kind, role, score));
                if score >= LIKELY {
                    better += Score::from(kind == EventKind::Decision);
                    later.push(one);
                }
            }
            // A request to undo is about the last turn that the agent finished, and names all or part of its work.
            let undone =
                undo.take_if(|_| turn.reply.is_some() || !turn.edits.is_empty()).filter(|_| !turn.edits.is_empty());
            let is_named = |undo: &Terms, text: &str| undo.len() <= UNDO_ALL || undo.shared(&Terms::of(text)) > 1;
            for (_, step) in &mut found[first..] {
                let StepKind::Item(item) = step else { continue };
                if item.is_report() {
                    self.introduce(item, turn);
                }
                if undone.as_ref().is_some_and(|undo| is_named(undo, &item.event.text)) {
                    item.event.status = Some(Status::Superseded);
                    item.event.cause = Some("the person had its edits undone".to_owned());
                }
            }
            if let Some((prompt, Asks::Undo)) = turn.prompt.filter(|_| turn.worked) {
                undo = Some(Terms::of(&self.fact(prompt).text));
            }
        }
        found
    }

    /// A turn's statements, scored by what came of them: its reports first, then the closing reply's other statements,
    /// then the plan's, and the best first within each.
    fn candidates(&self, turn: &Turn, next: Option<&Turn>) -> Vec<Candidate> {
        let is_accepted = next.is_some_and(|next| next.works() && self.is_go_ahead(next));
        let statements = || self.statements(turn.facts.clone(), Author::Agent).filter(|(_, it)| !it.kind.is_work());
        let has_report = statements().any(|(_, it)| it.form == Form::Report);
        let is_slight = has_report && statements().all(|(_, it)| it.form != Form::Report || it.score < LIKELY + 2);
        let extent = self.extent(turn);
        let candidate = |(index, mut statement): (usize, Statement)| {
            let edits_follow = turn.edits.last() > Some(&index);
            let is_talk =
                turn.edits.is_empty() && statement.form == Form::Plain && statement.kind == EventKind::Decision;
            let is_unreported = match statement.form {
                Form::Narration => !edits_follow || statement.score < if has_report { DECLARED } else { EMPHATIC },
                Form::Plain if !turn.edits.is_empty() => has_report && statement.score < STRONG || is_slight,
                form => (has_report || is_talk || form == Form::Planned) && statement.score < EMPHATIC,
            };
            statement.score += match statement.form {
                Form::Report => extent,
                Form::PlanReport | Form::Planned => 0,
                Form::Narration if statement.kind == EventKind::Discovery => -NARRATION,
                Form::Narration if !edits_follow => (-NARRATION).min(LIKELY - 1 - statement.score),
                Form::Narration => CARRIED_OUT - NARRATION,
                _ if !turn.edits.is_empty() => CARRIED_OUT,
                _ if turn.plans || turn.commit.is_some() || statement.kind == EventKind::Discovery => 0,
                _ if is_accepted => -ACCEPTED,
                _ => -ONLY_TALK,
            };
            let mut candidate = Candidate { index, statement, terms: Terms::of(&self.fact(index).text), is_unreported };
            if has_report && !candidate.is_report() && statement.kind == EventKind::Decision {
                candidate.statement.score -= UNREPORTED;
            }
            candidate
        };
        let mut all: Vec<_> = statements().map(candidate).collect();
        all.drain(..all.len().saturating_sub(MOST_COMPARED));
        for n in 0..all.len() {
            let is_echo = |other: &Candidate| {
                self.facts[other.index].0 != self.facts[all[n].index].0 && all[n].terms.is_on_subject_of(&other.terms)
            };
            all[n].statement.score += if all.iter().any(is_echo) { REPEATED } else { 0 };
        }
        all.sort_by_key(|one| {
            let Statement { form, score, .. } = one.statement;
            // Of two reports the first tells the main change, and of other statements the last holds.
            let order = if one.is_report() { (0, -(one.index as i64)) } else { (score, one.index as i64) };
            let is_planned = matches!(form, Form::Planned | Form::PlanReport);
            (score < LIKELY, !one.is_report(), form == Form::Narration, is_planned, Reverse(order))
        });
        all
    }

    /// Whether a later or better statement is about the same thing. A reversal is kept, so that it shows as one.
    fn is_covered(&self, one: &Candidate, other: &Candidate, turn: &Turn) -> bool {
        let (mine, theirs) = (&self.fact(one.index).text, &self.fact(other.index).text);
        if other.is_report() && !one.is_report() && one.statement.kind != other.statement.kind {
            return false;
        }
        if one.is_report() {
            return one.terms.is_mostly_within(&other.terms);
        }
        let is_same_fix = turn.facts.contains(&other.index)
            && (one.terms.is_mostly_within(&other.terms) || share_an_identifier(mine, theirs));
        (is_same_fix || one.terms.is_on_subject_of(&other.terms)) && !Claim::of(theirs).reverses(&Claim::of(mine))
    }
}
