//! Chooses a session's decisions, open work and discoveries among its scored sentences.

use schema::{Author, EventKind};

use super::{Course, Source};
use crate::events::claim::Claim;
use crate::events::item::{Item, Role};
use crate::events::terms::Terms;
use crate::extract::facts::{Evidence, Fact, Score, Sentence};

/// The least score of an event, and how many a session gives. A long one gives one more for every so many turns.
struct Quota {
    least: Score,
    most: usize,
}
const DECISIONS: Quota = Quota { least: -6, most: 6 };
const OPEN_WORK: Quota = Quota { least: 2, most: 4 };
const DISCOVERIES: Quota = Quota { least: 10, most: 2 };
const TURNS_FOR_ONE_MORE: usize = 8;

/// How many of the next best sentences become notes, and how many sentences are compared with all others.
const MOST_NOTES: usize = 60;
const MOST_COMPARED: usize = 100;

/// What a sentence's place adds to its score as a decision.
mod decision {
    use super::Score;

    pub const ENDS_TURN: Score = 3;
    pub const BEFORE_EDIT: Score = 4;
    pub const TURN_EDITS: Score = 8;
    pub const UNANSWERED: Score = 4;
    /// These three are for the full measure: at the very end, said again in the same words, and so by the other side.
    pub const LATE: Score = 5;
    pub const ECHOED: Score = 13;
    pub const ECHOED_BY_OTHER: Score = 11;
    /// In a short session, each sentence is more likely to matter.
    pub const FEW_SENTENCES: Score = 10;
}

/// What it adds to its score as open work.
mod open {
    use super::Score;

    pub const ENDS_TURN: Score = 12;
    pub const LAST_REPLY: Score = 12;
    pub const BY_TURNS_SINCE: [Score; 4] = [6, 2, 0, -5];
    pub const PAST_NARRATION: Score = -10;
    pub const EDITS_FOLLOW: Score = -10;
    pub const BUG_THEN_EDITS: Score = -8;
    pub const BUG_AMID_EDITS: Score = -6;
    pub const PROPOSAL_ANSWERED: Score = -13;
    pub const COMMITTED_SINCE: Score = -20;
    pub const TESTS_STILL_FAIL: Score = 20;
    pub const NAMES_FAILING_TEST: Score = 15;
    pub const FEW_SENTENCES: Score = 8;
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
    let item = |candidate: &Candidate, kind: EventKind, score, role| {
        let gist = candidate.sentence.gist.clone();
        (candidate.index, Item { gist, score, role, ..source.item(candidate.index, kind) })
    };
    let extra = course.turns / TURNS_FOR_ONE_MORE;
    let decisions = best(&candidates, |one| one.decision, DECISIONS.least, DECISIONS.most + extra, &[]);
    let work = best(&candidates, |one| one.open, OPEN_WORK.least, OPEN_WORK.most + extra, &[]);
    let mut taken = [&decisions[..], &work[..]].concat();
    let discoveries =
        best(&candidates, |one| one.sentence.discovery, DISCOVERIES.least, DISCOVERIES.most + extra, &taken);
    taken.extend(&discoveries);

    let mut chosen: Vec<_> =
        decisions.iter().map(|one| item(one, EventKind::Decision, one.decision, Role::Plain)).collect();
    chosen.extend(
        discoveries
            .iter()
            .map(|one| item(one, EventKind::Discovery, one.sentence.discovery - DISCOVERIES.least, Role::Plain)),
    );
    // A session has one next action. Its other proposals are things to do.
    let next = work.iter().find(|one| one.sentence.work == EventKind::NextAction).map(|one| one.index);
    for one in &work {
        let is_other_proposal = one.sentence.work == EventKind::NextAction && Some(one.index) != next;
        let kind = if is_other_proposal { EventKind::Todo } else { one.sentence.work };
        let role = if one.sentence.awaits_commit && kind != EventKind::Bug { Role::AwaitsCommit } else { Role::Plain };
        chosen.push(item(one, kind, one.open, role));
    }
    if with_notes {
        let score = |one: &Candidate| one.decision.max(one.open);
        let notes = best(&candidates, score, Score::MIN, MOST_NOTES, &taken);
        chosen.extend(notes.iter().map(|one| item(one, EventKind::Discovery, score(one), Role::Note)));
    }
    chosen
}

/// The best first, without any that repeats a better one or one of `taken`.
fn best<'a>(
    candidates: &'a [Candidate<'a>],
    score: impl Fn(&Candidate) -> Score,
    least: Score,
    most: usize,
    taken: &[&Candidate],
) -> Vec<&'a Candidate<'a>> {
    let mut ranked: Vec<_> = candidates.iter().filter(|one| score(one) >= least).collect();
    ranked.sort_by_key(|one| std::cmp::Reverse((score(one), one.position)));
    let mut best = Vec::<&Candidate>::new();
    for one in ranked {
        if best.len() == most {
            break;
        }
        if !best.iter().chain(taken).any(|better| one.repeats(better)) {
            best.push(one);
        }
    }
    best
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
    let last_position = facts.last().map_or(1, |(position, _)| *position);
    for one in &mut candidates {
        one.decision += one.place_as_decision(course) + part(decision::FEW_SENTENCES, brevity);
        one.decision += part(decision::LATE, one.position as f32 / last_position as f32);
        one.open += one.place_as_work(course, &failing) + part(open::FEW_SENTENCES, brevity);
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
        sum(&[
            (course.endings.contains(&self.position), decision::ENDS_TURN),
            (course.edits.contains(&(self.position + 1)), decision::BEFORE_EDIT),
            (course.turns_with_edits.contains(&course.turn_of[self.index]), decision::TURN_EDITS),
            (
                self.fact.author == Author::Person && course.unanswered.is_some_and(|prompt| prompt < self.index),
                decision::UNANSWERED,
            ),
        ])
    }

    fn place_as_work(&self, course: &Course, failing: &Terms) -> Score {
        let (turn, ends_turn) = (course.turn_of[self.index], course.endings.contains(&self.position));
        let (turns_since, edits_follow) = (course.turns - turn, course.last_edit > Some(self.index));
        let is_bug = self.sentence.work == EventKind::Bug;
        let tests_still_fail = is_bug && course.failing_run.is_some_and(|run| run < self.index);
        open::BY_TURNS_SINCE[turns_since.min(open::BY_TURNS_SINCE.len() - 1)]
            + sum(&[
                (ends_turn, open::ENDS_TURN),
                (course.last_ending == Some(self.position), open::LAST_REPLY),
                (!ends_turn && (turns_since > 0 || course.unanswered.is_none()), open::PAST_NARRATION),
                (edits_follow, open::EDITS_FOLLOW),
                (is_bug && edits_follow, open::BUG_THEN_EDITS),
                (is_bug && !tests_still_fail && course.turns_with_edits.contains(&turn), open::BUG_AMID_EDITS),
                (self.sentence.work == EventKind::NextAction && turns_since > 0, open::PROPOSAL_ANSWERED),
                (self.sentence.awaits_commit && course.last_commit > Some(self.index), open::COMMITTED_SINCE),
                (tests_still_fail, open::TESTS_STILL_FAIL),
                (tests_still_fail && self.terms.shared(failing) > 1, open::NAMES_FAILING_TEST),
            ])
    }

    /// What matters is said more than once: asked for, announced, and then reported.
    fn echo(&self, all: &[Self]) -> Score {
        let (mut by_any, mut by_other) = (0f32, 0f32);
        for other in all.iter().filter(|other| other.position != self.position) {
            let shared = self.terms.shared(&other.terms);
            let likeness = shared as f32 / ((self.terms.len().max(4) * other.terms.len().max(4)) as f32).sqrt();
            // The very same words are boilerplate.
            if shared > 1 && likeness <= 0.9 {
                by_any = by_any.max(likeness);
                by_other = if other.fact.author == self.fact.author { by_other } else { by_other.max(likeness) };
            }
        }
        part(decision::ECHOED, by_any) + part(decision::ECHOED_BY_OTHER, by_other)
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
