//! A session's sentences, scored by their words and by their place in it.

use schema::{Author, EventKind};

use super::Course;
use crate::events::claim::Claim;
use crate::events::terms::Terms;
use crate::extract::facts::{Asks, Evidence, Fact, Score, Sentence};

/// How many sentences are compared with all others.
const MOST_COMPARED: usize = 100;

/// What a sentence's place adds to its score as a decision.
mod decision {
    use super::Score;

    pub const ENDS_TURN: Score = 8;
    pub const BEFORE_EDIT: Score = 5;
    pub const TURN_EDITS: Score = 11;
    pub const TURN_EXPLAINS: Score = -5;
    pub const UNANSWERED: Score = 7;
    /// These two are for the full measure: at the very end, and said again in the same words.
    pub const LATE: Score = 9;
    pub const ECHOED: Score = 15;
    /// In a short session, each sentence is more likely to matter.
    pub const FEW_SENTENCES: Score = 7;
}

/// What it adds to its score as open work.
mod open {
    use super::Score;

    pub const LAST_REPLY: Score = 11;
    pub const BY_REQUESTS_SINCE: [Score; 4] = [2, -2, -2, -6];
    pub const PAST_NARRATION: Score = -25;
    pub const CUT_OFF: Score = 6;
    pub const EDITS_FOLLOW: Score = -6;
    pub const BUG_THEN_EDITS: Score = -15;
    pub const BUG_AMID_EDITS: Score = -7;
    pub const REVIEWED_AGAIN: Score = -25;
    pub const ANSWERED: Score = -10;
    pub const COMMITTED_SINCE: Score = -10;
    pub const TESTS_STILL_FAIL: Score = 20;
    pub const NAMES_FAILING_TEST: Score = 15;
}

/// A session with no more sentences than the first number is short, and one with the second is not at all.
const SHORT_SESSION: (usize, usize) = (5, 40);

pub struct Candidate<'a> {
    pub index: usize,
    pub position: u32,
    fact: &'a Fact,
    pub sentence: &'a Sentence,
    pub terms: Terms,
    pub decision: Score,
    pub open: Score,
}

pub fn scored<'a>(facts: &'a [(u32, Fact)], course: &Course) -> Vec<Candidate<'a>> {
    let candidate = |(index, (position, fact)): (usize, &'a (u32, Fact))| {
        let Evidence::Sentence(sentence) = &fact.evidence else { return None };
        let terms = Terms::of(fact.text.get(sentence.gist.clone()).unwrap_or(&fact.text));
        Some(Candidate {
            index,
            position: *position,
            fact,
            sentence,
            terms,
            decision: sentence.decision,
            open: sentence.open,
        })
    };
    let mut candidates: Vec<_> = facts.iter().enumerate().filter_map(candidate).collect();
    let (few, many) = SHORT_SESSION;
    let brevity = (many - candidates.len().clamp(few, many)) as f32 / (many - few) as f32;
    let failing = course.failing_run.map(|run| Terms::of(&facts[run].1.detail.failing.join(" "))).unwrap_or_default();
    let last_review = candidates.iter().rfind(|one| one.sentence.is_finding).map(|one| one.position);
    let last_position = facts.last().map_or(1, |(position, _)| *position);
    for one in &mut candidates {
        one.decision += one.place_as_decision(course) + part(decision::FEW_SENTENCES, brevity);
        one.decision += part(decision::LATE, one.position as f32 / last_position as f32);
        one.open += one.place_as_work(course, &failing, last_review);
    }
    let mut likeliest: Vec<_> = (0..candidates.len()).collect();
    likeliest.sort_by_key(|n| -candidates[*n].decision);
    for n in likeliest.into_iter().take(MOST_COMPARED) {
        candidates[n].decision += candidates[n].echo(&candidates);
    }
    candidates
}

pub fn part(score: Score, share: f32) -> Score {
    (score as f32 * share).round() as Score
}

fn sum(scores: &[(bool, Score)]) -> Score {
    scores.iter().filter(|(applies, _)| *applies).map(|(_, score)| score).sum()
}

impl Candidate<'_> {
    fn place_as_decision(&self, course: &Course) -> Score {
        let turn = course.turn_of[self.index];
        let edits = course.turns_with_edits.contains(&turn);
        sum(&[
            (course.endings.contains(&self.position), decision::ENDS_TURN),
            (course.edits.contains(&(self.position + 1)), decision::BEFORE_EDIT),
            (edits, decision::TURN_EDITS),
            (!edits && course.asks_in(turn) == Some(Asks::Answer), decision::TURN_EXPLAINS),
            (
                self.fact.author == Author::Person && course.unanswered.is_some_and(|prompt| prompt < self.index),
                decision::UNANSWERED,
            ),
        ])
    }

    fn place_as_work(&self, course: &Course, failing: &Terms, last_review: Option<u32>) -> Score {
        let (turn, ends_turn) = (course.turn_of[self.index], course.endings.contains(&self.position));
        let (is_last_turn, edits_follow) = (turn == course.turns, course.last_edit > Some(self.index));
        let is_cut_off = is_last_turn && !ends_turn && course.unanswered.is_some();
        let is_bug = self.sentence.work == Some(EventKind::Bug);
        let awaits_person = matches!(self.sentence.work, Some(EventKind::NextAction | EventKind::Blocker));
        let tests_still_fail = is_bug && course.failing_run.is_some_and(|run| run < self.index);
        open::BY_REQUESTS_SINCE[course.requests_after(turn).take(open::BY_REQUESTS_SINCE.len() - 1).count()]
            + sum(&[
                (course.last_ending == Some(self.position), open::LAST_REPLY),
                (!ends_turn && !is_cut_off, open::PAST_NARRATION),
                (is_cut_off, open::CUT_OFF),
                (edits_follow, open::EDITS_FOLLOW),
                (is_bug && edits_follow, open::BUG_THEN_EDITS),
                (is_bug && !tests_still_fail && course.turns_with_edits.contains(&turn), open::BUG_AMID_EDITS),
                (is_bug && last_review > Some(self.position), open::REVIEWED_AGAIN),
                (awaits_person && !is_last_turn, open::ANSWERED),
                (self.sentence.awaits_commit && course.last_commit > Some(self.index), open::COMMITTED_SINCE),
                (tests_still_fail, open::TESTS_STILL_FAIL),
                (tests_still_fail && self.terms.shared(failing) > 1, open::NAMES_FAILING_TEST),
            ])
    }

    /// What matters is said more than once: asked for, announced, and then reported.
    fn echo(&self, all: &[Self]) -> Score {
        let likeness = |other: &Self| {
            let shared = self.terms.shared(&other.terms);
            let likeness = shared as f32 / ((self.terms.len().max(4) * other.terms.len().max(4)) as f32).sqrt();
            // The very same words are boilerplate.
            (other.position != self.position && shared > 1 && likeness <= 0.9).then_some(likeness)
        };
        part(decision::ECHOED, all.iter().filter_map(likeness).fold(0.0, f32::max))
    }

    /// A reversal has the words of what it reverses, and is no repetition.
    pub fn repeats(&self, other: &Self) -> bool {
        let (mine, theirs) = (&self.fact.text, &other.fact.text);
        let same_line = (self.position, self.sentence.line) == (other.position, other.sentence.line);
        let holds = |quote: &str, one: &Self| {
            one.fact.text.get(one.sentence.gist.clone()).is_some_and(|gist| quote.contains(gist))
        };
        if same_line && (holds(theirs, self) || self.sentence.work == other.sentence.work && holds(mine, other)) {
            return true;
        }
        self.terms.overlaps(&other.terms) && !Claim::of(mine).disagrees_with(&Claim::of(theirs))
    }
}
