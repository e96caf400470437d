//! Chooses a session's decisions, open work and discoveries among its scored sentences.

use std::cmp::Reverse;

use schema::{Author, EventKind};

use super::{Course, Source};
use crate::events::claim::Claim;
use crate::events::item::{Item, Role};
use crate::events::terms::Terms;
use crate::extract::facts::{Asks, Evidence, Fact, Score, Sentence};

/// The least score of an event, and how many a session gives. A long one gives one more for every so many turns.
struct Quota {
    least: Score,
    most: usize,
    /// Whether to prefer other matters and other messages to more of the same.
    spreads: bool,
}
const DECISIONS: Quota = Quota { least: -9, most: 6, spreads: true };
const OPEN_WORK: Quota = Quota { least: -4, most: 6, spreads: false };
const DISCOVERIES: Quota = Quota { least: 10, most: 2, spreads: false };
const NOTES: Quota = Quota { least: -120, most: 60, spreads: true };
const TURNS_FOR_ONE_MORE: usize = 6;

/// What a sentence loses for each pick from its message, and for having all the words of one.
const SAME_MESSAGE: Score = 3;
const SAME_WORDS: Score = 10;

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

struct Candidate<'a> {
    index: usize,
    position: u32,
    fact: &'a Fact,
    sentence: &'a Sentence,
    terms: Terms,
    decision: Score,
    open: Score,
}

/// The chosen sentences, each with the index of its fact.
pub fn choose(source: &Source, course: &Course, with_notes: bool) -> Vec<(usize, Item)> {
    let candidates = scored(source.facts, course);
    let extra = course.turns / TURNS_FOR_ONE_MORE;
    let mut choice = Choice { candidates: &candidates, taken: Vec::new() };
    // What an agent says on its way is overtaken by what it says at the end of its turn.
    let is_work = |one: &Candidate| {
        one.sentence.work.is_some() && course.endings.contains(&one.position) && one.open >= one.decision
    };
    let work = choice.take(|one| is_work(one).then_some(one.open), &OPEN_WORK, extra);
    let decisions = choice.take(|one| Some(one.decision), &DECISIONS, extra);
    let discoveries = choice.take(|one| Some(one.sentence.discovery), &DISCOVERIES, extra);
    // "One test still fails" misleads once the agent has gone on to fix it.
    let is_overtaken = |one: &Candidate| {
        one.sentence.work == Some(EventKind::Bug)
            && !course.endings.contains(&one.position)
            && course.last_edit > Some(one.index)
    };
    let as_note = |one: &Candidate| (!is_overtaken(one)).then_some(one.decision.max(one.open));
    let notes = with_notes.then(|| choice.take(as_note, &NOTES, 0));

    let item = |(one, score): Pick, kind, role| {
        (one.index, Item { gist: one.sentence.gist.clone(), score, role, ..source.item(one.index, kind) })
    };
    // A session has one next action. Its other proposals are things to do.
    let next = work.iter().find(|(one, _)| one.sentence.work == Some(EventKind::NextAction)).map(|(one, _)| one.index);
    let as_work = |pick @ (one, _): Pick| {
        let kind = one.sentence.work.filter(|kind| *kind != EventKind::NextAction || Some(one.index) == next);
        let awaits_commit = one.sentence.awaits_commit && kind != Some(EventKind::Bug);
        let role = if one.sentence.work == Some(EventKind::NextAction) { Role::Proposal } else { Role::Plain };
        item(pick, kind.unwrap_or(EventKind::Todo), if awaits_commit { Role::AwaitsCommit } else { role })
    };
    let as_discovery = |(one, score): Pick| item((one, score - DISCOVERIES.least), EventKind::Discovery, Role::Plain);
    (decisions.into_iter().map(|pick| item(pick, EventKind::Decision, Role::Plain)))
        .chain(discoveries.into_iter().map(as_discovery))
        .chain(work.into_iter().map(as_work))
        .chain(notes.into_iter().flatten().map(|pick| item(pick, EventKind::Discovery, Role::Note)))
        .collect()
}

/// A sentence, and its score less what it lost for being like those picked before it.
type Pick<'a> = (&'a Candidate<'a>, Score);

struct Choice<'a> {
    candidates: &'a [Candidate<'a>],
    taken: Vec<&'a Candidate<'a>>,
}

impl<'a> Choice<'a> {
    /// The best first, without any that repeats one already taken.
    fn take(&mut self, score: impl Fn(&Candidate) -> Option<Score>, quota: &Quota, extra: usize) -> Vec<Pick<'a>> {
        let scored = self.candidates.iter().filter_map(|one| Some((one, score(one)?, 0)));
        let mut left: Vec<_> = scored.filter(|(_, score, _)| *score >= quota.least).collect();
        let mut picks = Vec::new();
        while picks.len() < quota.most + extra
            && let Some(best) =
                (0..left.len()).max_by_key(|n| (left[*n].1 - left[*n].2, left[*n].0.position, Reverse(*n)))
            && let (one, score, loss) = left.remove(best)
            && score - loss >= quota.least
        {
            if self.taken.iter().any(|taken| one.repeats(taken)) {
                continue;
            }
            self.taken.push(one);
            picks.push((one, score - loss));
            for (other, score, loss) in left.iter_mut().filter(|_| quota.spreads) {
                *score -= if other.position == one.position { SAME_MESSAGE } else { 0 };
                let shorter = one.terms.len().min(other.terms.len()).max(4);
                *loss = part(SAME_WORDS, one.terms.shared(&other.terms) as f32 / shorter as f32).max(*loss);
            }
        }
        picks
    }
}

fn scored<'a>(facts: &'a [(u32, Fact)], course: &Course) -> Vec<Candidate<'a>> {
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

fn part(score: Score, share: f32) -> Score {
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
    fn repeats(&self, other: &Self) -> bool {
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
