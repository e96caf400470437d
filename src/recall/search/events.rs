//! Searches events by their words. They are few and short, so they need no index.

use schema::{Event, Status};

use super::highlight::Highlighter;
use super::query::{Query, Term};
use crate::base::error::Result;
use crate::base::words;

/// An event that scores below this fraction of the best score matches only common words, and is dropped.
const LEAST_SHARE: f64 = 0.4;

/// The factor on the score of an event that is done or superseded.
const CLOSED_WEIGHT: f64 = 0.8;

/// Tells which of a query's terms an event contains.
pub struct EventMatcher {
    pub wanted: Highlighter,
    unwanted: Highlighter,
    /// The indexes of the terms that a match must contain.
    required: Vec<usize>,
}

impl EventMatcher {
    pub fn new(terms: &[&Term], excluded: &[Term]) -> Result<Self> {
        Ok(Self {
            wanted: Highlighter::new(terms.iter().map(|term| (*term, 1.0)))?,
            unwanted: Highlighter::new(excluded.iter().map(|term| (term, 1.0)))?,
            required: (0..terms.len()).filter(|&n| terms[n].required).collect(),
        })
    }

    /// The indexes of the terms that the event contains. Empty if it lacks a required term or has an excluded one.
    pub fn terms_in(&self, event: &Event) -> Vec<usize> {
        // A bare "yes" is found by the question that it answers.
        let said = format!("{}\n{}", event.text, event.detail.question.as_deref().unwrap_or_default());
        let held = self.wanted.terms_in(&said);
        let is_match = self.required.iter().all(|term| held.contains(term)) && self.unwanted.terms_in(&said).is_empty();
        if is_match { held } else { Vec::new() }
    }
}

/// The matching events, best first, and whether the best one lacks a term. Events are a sentence or two long, so the
/// score is just the rarity of the matched terms. Ties keep their order.
pub fn rank(events: Vec<Event>, query: &str) -> Result<(Vec<Event>, bool)> {
    super::check_length(query)?;
    let query = Query::parse(query);
    if query.terms.is_empty() {
        return Ok((events, false));
    }
    // A question in a script without spaces is one long phrase, which would match nothing.
    let pieces = |term: Term| match term.loosened() {
        pieces if !pieces.is_empty() && term.typed.contains(words::is_unspaced) => pieces,
        _ => vec![term],
    };
    let terms: Vec<_> = query.terms.into_iter().flat_map(pieces).collect();
    let matcher = EventMatcher::new(&terms.iter().collect::<Vec<_>>(), &query.excluded)?;
    let held: Vec<_> = events.iter().map(|event| matcher.terms_in(event)).collect();
    let rarity = |term: usize| {
        let holders = held.iter().filter(|held| held.contains(&term)).count() as f64;
        (1.0 + (held.len() as f64 - holders + 0.5) / (holders + 0.5)).ln()
    };
    let rarity: Vec<_> = (0..terms.len()).map(rarity).collect();

    let mut scored = Vec::new();
    for (event, held) in events.into_iter().zip(&held).filter(|(_, held)| !held.is_empty()) {
        let weight = if matches!(event.status, Some(Status::Done | Status::Superseded)) { CLOSED_WEIGHT } else { 1.0 };
        scored.push((weight * held.iter().map(|&term| rarity[term]).sum::<f64>(), event, held.len()));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(best, _, best_holds)) = scored.first() else { return Ok((Vec::new(), false)) };
    let good = scored.into_iter().filter(|(score, ..)| *score >= LEAST_SHARE * best);
    Ok((good.map(|(_, event, _)| event).collect(), best_holds < terms.len()))
}
