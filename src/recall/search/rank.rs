//! Ranks whole sessions by BM25F. A term's frequency in a field is the number of messages that hold it, which the
//! index gives without reading positions.

use std::collections::HashMap;

use schema::{Kind, SessionNumber, Time};

use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::Outline;

/// BM25's `k1` and `b`.
const SATURATION: f64 = 1.2;
const LENGTH_EFFECT: f64 = 0.85;

/// The weight of a subagent's text, relative to its parent's.
const SUBAGENT_SHARE: f64 = 0.3;

/// For a term's rarity, a session that has it only in tool text counts as this much of a session. Listings and logs
/// contain nearly every word.
const TOOL_PRESENCE: f64 = 0.3;

/// Prompts, replies, calls and output are separate fields, each normalized by its own length. The first two are prose.
const FIELDS: usize = 4;
const PROSE_FIELDS: usize = 2;

/// A top-level session with its subagents.
pub struct Candidate {
    pub number: SessionNumber,
    pub started_at: Time,
    pub updated_at: Time,
    pub members: Vec<SessionNumber>,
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

/// Scores every top-level session, so that rarity does not depend on the filters.
pub struct Ranking {
    /// Newest first.
    pub candidates: Vec<Candidate>,
    /// For each session, the index of its candidate and the weight of its text there.
    owners: HashMap<SessionNumber, (usize, f64)>,
    average: [f64; FIELDS],
}

impl Ranking {
    /// `sessions` are newest first.
    pub fn new(sessions: &[Outline]) -> Self {
        let candidate = |&Outline { number, started_at, updated_at, .. }: &Outline| {
            let (members, holds) = Default::default();
            Candidate { number, started_at, updated_at, members, score: 0.0, holds, lengths: [0.0; FIELDS] }
        };
        let mut candidates: Vec<_> = sessions.iter().filter(|it| it.root == it.number).map(candidate).collect();
        let mut owners = HashMap::with_capacity(sessions.len());
        owners.extend(candidates.iter().zip(0..).map(|(listed, n)| (listed.number, (n, 1.0))));
        let mut total = [0.0; FIELDS];
        for member in sessions.iter().rev() {
            let Some(&(n, _)) = owners.get(&member.root) else { continue };
            let &mut (_, share) = owners.entry(member.number).or_insert((n, SUBAGENT_SHARE));
            let candidate: &mut Candidate = &mut candidates[n];
            candidate.members.push(member.number);
            for (field, length) in member.lengths.into_iter().enumerate() {
                candidate.lengths[field] += share * length as f64;
                total[field] += share * length as f64;
            }
        }
        let average = total.map(|total| (total / candidates.len() as f64).max(1.0));
        Self { candidates, owners, average }
    }

    /// The listed session that a session counts for.
    pub fn root_of(&self, session: SessionNumber) -> Option<SessionNumber> {
        self.owners.get(&session).map(|(n, _)| self.candidates[*n].number)
    }

    /// How many sessions there are, subagents included.
    pub fn sessions(&self) -> usize {
        self.owners.len()
    }

    /// Scores a term of the query, and returns how rare it is.
    pub fn add_term(&mut self, row_ids: impl Iterator<Item = MessageRowId>) -> f64 {
        let (frequencies, holding) = self.frequencies(row_ids);
        let rarity = (1.0 + (self.candidates.len() as f64 - holding + 0.5) / (holding + 0.5)).ln();
        for (candidate, frequency) in self.candidates.iter_mut().zip(frequencies) {
            candidate.score += rarity * saturated(frequency);
            candidate.holds.push(frequency > 0.0);
        }
        rarity
    }

    /// Adds up to `worth` to each session's score: the more of `row_ids` it has, the more it gets.
    pub fn add_bonus(&mut self, row_ids: impl Iterator<Item = MessageRowId>, worth: f64) {
        let (frequencies, _) = self.frequencies(row_ids);
        self.candidates
            .iter_mut()
            .zip(frequencies)
            .for_each(|(one, frequency)| one.score += worth * saturated(frequency));
    }

    /// Adds all of `worth` to each session that has any of `row_ids`, in whatever field.
    pub fn add_flat_bonus(&mut self, row_ids: impl Iterator<Item = MessageRowId>, worth: f64) {
        let (frequencies, _) = self.frequencies(row_ids);
        let having = self.candidates.iter_mut().zip(frequencies).filter(|(_, frequency)| *frequency > 0.0);
        having.for_each(|(candidate, _)| candidate.score += worth);
    }

    /// Each candidate's weighted frequency, and how many candidates have any.
    fn frequencies(&self, row_ids: impl Iterator<Item = MessageRowId>) -> (Vec<f64>, f64) {
        let mut frequencies = vec![0.0; self.candidates.len()];
        let mut presence = vec![0.0f64; self.candidates.len()];
        let mut current = (None, None);
        for row_id in row_ids {
            // Row ids are grouped by session, so the owner is looked up once per run.
            if current.0 != Some(row_id.session()) {
                current = (Some(row_id.session()), self.owners.get(&row_id.session()));
            }
            let Some(&(n, share)) = current.1 else { continue };
            let (field, weight) = weight(row_id.kind());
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
