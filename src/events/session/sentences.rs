//! Chooses a session's decisions, open work and discoveries among its scored sentences.

use std::cmp::Reverse;

use schema::EventKind;

use super::candidates::{Candidate, part, scored};
use super::{Course, Source};
use crate::events::item::{Item, Role};
use crate::extract::facts::Score;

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
