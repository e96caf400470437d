//! Ranks whole sessions by BM25F. A term's frequency in a field is the number of messages that hold it, which the
//! index gives without reading positions.

use std::collections::HashMap;

use schema::Kind;

use super::postings::Postings;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::place::Place;

fn p(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

/// A listed session with its subagents.
pub struct Candidate<'a> {
    pub session: &'a Session,
    pub threads: Vec<&'a Session>,
    pub score: f64,
    /// For each term, whether the session holds it.
    pub holds: Vec<bool>,
}

pub struct Ranking<'a> {
    pub candidates: Vec<Candidate<'a>>,
    /// For each term, how rare it is.
    pub rarity: Vec<f64>,
}

/// The field whose length a message's kind is measured against, and its weight.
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

/// Scores every listed session, so that rarity does not depend on the filters. Only places that are `counted` count.
pub fn rank<'a>(catalog: &'a Catalog, terms: &[Postings], counted: impl Fn(Place) -> bool) -> Ranking<'a> {
    let candidate = |session| Candidate { session, threads: Vec::new(), score: 0.0, holds: vec![false; terms.len()] };
    let mut candidates: Vec<_> = catalog.listed().map(candidate).collect();
    let listed: HashMap<_, _> =
        candidates.iter().enumerate().map(|(n, candidate)| (candidate.session.number, n)).collect();
    let mut owners = HashMap::new();
    let mut lengths = vec![[0.0; 4]; candidates.len()];
    let (k1, b, sub, near_w, tooldf) = (p("K1", 1.2), p("B", 0.75), p("SUB", 0.3), p("NEAR", 0.3), p("TOOLDF", 1.0));
    for thread in catalog.sessions.iter().rev() {
        let Some(&n) = catalog.top(thread).and_then(|top| listed.get(&top.number)) else { continue };
        let share = if thread.number == candidates[n].session.number { 1.0 } else { sub };
        owners.insert(thread.number, (n, share));
        candidates[n].threads.push(thread);
        lengths[n].iter_mut().zip(thread.lengths).for_each(|(total, length)| *total += share * length as f64);
    }
    let count = candidates.len() as f64;
    let average: [f64; 4] =
        std::array::from_fn(|field| (lengths.iter().map(|lengths| lengths[field]).sum::<f64>() / count).max(1.0));
    let mut rarity = Vec::new();
    let mut together = HashMap::<Place, f64>::new();
    for (t, postings) in terms.iter().enumerate() {
        let mut frequency = vec![0.0; candidates.len()];
        let mut presence = vec![0.0f64; candidates.len()];
        for places in [&postings.prose[..], postings.tool.as_deref().unwrap_or_default()] {
            for run in places.chunk_by(|a, b| a.thread() == b.thread()) {
                let Some(&(n, share)) = owners.get(&run[0].thread()) else { continue };
                for place in run.iter().filter(|place| counted(**place)) {
                    let (field, weight) = weight(place.kind());
                    frequency[n] += share * weight / (1.0 - b + b * lengths[n][field] / average[field]);
                    presence[n] = presence[n].max(if field < 2 { 1.0 } else { tooldf });
                }
            }
        }
        let holding: f64 = presence.iter().sum();
        let rare = (1.0 + (count - holding + 0.5) / (holding + 0.5)).ln();
        for (candidate, frequency) in candidates.iter_mut().zip(frequency).filter(|(_, frequency)| *frequency > 0.0) {
            candidate.score += rare * frequency / (k1 + frequency);
            candidate.holds[t] = true;
        }
        if rare > 0.3 {
            postings.prose.iter().for_each(|place| *together.entry(*place).or_default() += rare);
        }
        rarity.push(rare);
    }
    let mut best = vec![0.0f64; candidates.len()];
    for (place, sum) in together {
        if let Some(&(n, share)) = owners.get(&place.thread()) {
            best[n] = best[n].max(sum * share.sqrt() * weight(place.kind()).1.min(1.0));
        }
    }
    candidates.iter_mut().zip(best).filter(|(c, _)| c.score > 0.0).for_each(|(c, best)| c.score += near_w * best);
    Ranking { candidates, rarity }
}
