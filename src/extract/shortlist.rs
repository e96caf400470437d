//! Keeps a session's most promising sentences and withdraws the others, so that facts stay few however much is said.

use serde::{Deserialize, Serialize};

use super::facts::{Fact, FactKey, Facts, Score, Sentence};

/// How many sentences are kept: so many at first, and more with each turn.
const AT_FIRST: usize = 36;
const PER_TURN: usize = 2;
const AT_MOST: usize = 400;

/// Scores are compared as those of decisions, which gain more by their place than open work does, even in the last
/// turn. Open work loses more with each turn since.
const AS_WORK: Score = -7;
const AS_DISCOVERY: Score = -30;
const PER_TURN_SINCE: Score = 6;
const TURNS_THAT_COUNT: u32 = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shortlist {
    pub turn: u32,
    kept: Vec<Kept>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    key: FactKey,
    turn: u32,
    /// Its score as a decision or a discovery, which does not fade as that of open work does.
    lasting: Score,
    open: Score,
}

impl Shortlist {
    /// Adds the fact that `make` gives, if the sentence is better than the worst so far or there is room.
    pub fn offer(&mut self, facts: &mut Facts, position: u32, sentence: &Sentence, make: impl FnOnce() -> Fact) {
        let lasting = sentence.decision.max(sentence.discovery + AS_DISCOVERY);
        let new = Kept { key: (position, 0), turn: self.turn, lasting, open: sentence.open };
        let is_full = self.kept.len() >= (AT_FIRST + PER_TURN * self.turn as usize).min(AT_MOST);
        let worst = (0..self.kept.len()).filter(|_| is_full).min_by_key(|n| self.promise(&self.kept[*n]));
        if worst.is_some_and(|worst| self.promise(&self.kept[worst]) > self.promise(&new)) {
            return;
        }
        let key = facts.add(position, make());
        if let Some(worst) = worst {
            facts.withdraw(self.kept.remove(worst).key);
        }
        self.kept.push(Kept { key, ..new });
    }

    /// Withdraws the sentences of one message.
    pub fn withdraw(&mut self, facts: &mut Facts, position: u32) {
        self.kept.extract_if(.., |kept| kept.key.0 == position).for_each(|kept| facts.withdraw(kept.key));
    }

    fn promise(&self, Kept { turn, lasting, open, .. }: &Kept) -> Score {
        let turns_since = (self.turn - turn).min(TURNS_THAT_COUNT) as Score;
        (open + AS_WORK - PER_TURN_SINCE * turns_since).max(*lasting)
    }
}
