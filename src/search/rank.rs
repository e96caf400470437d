//! Ranks whole sessions by BM25F. A term's frequency in a field is the number of messages that hold it, which the
//! index gives without reading positions.

use std::collections::HashMap;

use schema::Kind;

use crate::archive::catalog::{Catalog, Session};
use crate::archive::place::Place;

/// BM25's `k1` and `b`.
const SATURATION: f64 = 1.2;
const LENGTH_EFFECT: f64 = 0.85;

/// What a subagent's text counts, beside its parent's own.
const SUBAGENT_SHARE: f64 = 0.3;

/// How much a session that has a term only in tool text makes it less rare. Listings and logs hold nearly any word.
const TOOL_PRESENCE: f64 = 0.3;

/// Prompts, replies, calls and output are each measured against their own length. The first two are prose.
const FIELDS: usize = 4;
const PROSE_FIELDS: usize = 2;

/// A listed session with its subagents.
pub struct Candidate<'a> {
    pub session: &'a Session,
    pub threads: Vec<&'a Session>,
    pub score: f64,
    /// For each term, whether the session holds it.
    pub holds: Vec<bool>,
    lengths: [f64; FIELDS],
}

/// A message's field and its weight. A title counts as a prompt.
pub fn weight(kind: Option<Kind>) -> (usize, f64) {
    match kind {
        None | Some(Kind::User) => (0, 3.0),
        Some(Kind::Assistant) => (1, 1.0),
        Some(Kind::Summary) => (1, 0.5),
        Some(Kind::Reasoning) => (1, 0.3),
        Some(Kind::ToolCall) => (2, 0.15),
        Some(Kind::ToolResult | Kind::Injected) => (3, 0.03),
    }
}

/// Scores every listed session, so that rarity does not depend on the filters.
pub struct Ranking<'a> {
    /// Newest first.
    pub candidates: Vec<Candidate<'a>>,
    /// For each thread, its candidate and what its text counts there.
    owners: HashMap<i64, (usize, f64)>,
    average: [f64; FIELDS],
}

impl<'a> Ranking<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let candidate =
            |session| Candidate { session, threads: Vec::new(), score: 0.0, holds: Vec::new(), lengths: [0.0; FIELDS] };
        let mut candidates: Vec<_> = catalog.listed().map(candidate).collect();
        let listed: HashMap<_, _> = candidates.iter().zip(0..).map(|(listed, n)| (listed.session.number, n)).collect();
        let (mut owners, mut total) = (HashMap::new(), [0.0; FIELDS]);
        for thread in catalog.sessions.iter().rev() {
            let Some(&n) = catalog.top(thread).and_then(|top| listed.get(&top.number)) else { continue };
            let candidate: &mut Candidate = &mut candidates[n];
            let share = if thread.number == candidate.session.number { 1.0 } else { SUBAGENT_SHARE };
            owners.insert(thread.number, (n, share));
            candidate.threads.push(thread);
            for (field, length) in thread.lengths.into_iter().enumerate() {
                candidate.lengths[field] += share * length as f64;
                total[field] += share * length as f64;
            }
        }
        let average = total.map(|total| (total / candidates.len() as f64).max(1.0));
        Self { candidates, owners, average }
    }

    /// Scores a term of the query, and returns how rare it is.
    pub fn add_term(&mut self, places: impl Iterator<Item = Place>) -> f64 {
        let (frequencies, holding) = self.frequencies(places);
        let rarity = (1.0 + (self.candidates.len() as f64 - holding + 0.5) / (holding + 0.5)).ln();
        for (candidate, frequency) in self.candidates.iter_mut().zip(frequencies) {
            candidate.score += rarity * saturated(frequency);
            candidate.holds.push(frequency > 0.0);
        }
        rarity
    }

    /// Adds up to `worth`, the more the more often a session has such places.
    pub fn add_bonus(&mut self, places: impl Iterator<Item = Place>, worth: f64) {
        let (frequencies, _) = self.frequencies(places);
        self.candidates
            .iter_mut()
            .zip(frequencies)
            .for_each(|(one, frequency)| one.score += worth * saturated(frequency));
    }

    /// Adds all of `worth` to a session that has any such place, in whatever field.
    pub fn add_flat_bonus(&mut self, places: impl Iterator<Item = Place>, worth: f64) {
        let (frequencies, _) = self.frequencies(places);
        let having = self.candidates.iter_mut().zip(frequencies).filter(|(_, frequency)| *frequency > 0.0);
        having.for_each(|(candidate, _)| candidate.score += worth);
    }

    /// Each candidate's weighted frequency, and how many candidates have any.
    fn frequencies(&self, places: impl Iterator<Item = Place>) -> (Vec<f64>, f64) {
        let mut frequencies = vec![0.0; self.candidates.len()];
        let mut presence = vec![0.0f64; self.candidates.len()];
        let mut current = (-1, None);
        for place in places {
            // Places come thread by thread.
            if current.0 != place.thread() {
                current = (place.thread(), self.owners.get(&place.thread()));
            }
            let Some(&(n, share)) = current.1 else { continue };
            let (field, weight) = weight(place.kind());
            let relative_length = self.candidates[n].lengths[field] / self.average[field];
            frequencies[n] += share * weight / (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length);
            presence[n] = presence[n].max(if field < PROSE_FIELDS { 1.0 } else { TOOL_PRESENCE });
        }
        (frequencies, presence.iter().sum())
    }
}

fn saturated(frequency: f64) -> f64 {
    frequency / (SATURATION + frequency)
}
