//! Gathers where a query's words are, and scores the sessions by that.

use anyhow::Result;

use super::Part;
use super::marks::Marker;
use super::postings::{Postings, lookup};
use super::query::{MOST_TERMS, Query, Term};
use super::rank::Ranking;
use crate::archive::Archive;
use crate::archive::catalog::Catalog;
use crate::archive::place::{PROSE_INDEX, Place};

/// In a query of more terms than this, tool text is not searched for a word that `COMMON` of all sessions use in prose.
const SHORT_QUERY: usize = 2;
const COMMON: f64 = 0.25;

/// A list this short is quick to read in any case.
const FEW_PLACES: usize = 1000;

/// Neighbours in the query count for being at most `NEAR_WORDS` apart in prose: this share of the commoner one.
const NEAR_WORTH: f64 = 0.35;
const NEAR_WORDS: usize = 3;

/// Below this rarity, most sessions hold a word, and being near it says too little to be worth looking up.
const TELLING: f64 = 0.5;

/// A longer query that stands somewhere word for word, as a pasted error message does, counts this share of its words
/// again. Their scattered use in prose would otherwise outweigh tool output.
const VERBATIM_WORTH: f64 = 0.7;

pub struct Evidence {
    pub terms: Vec<Postings>,
    /// For each term, how rare it is.
    pub rarity: Vec<f64>,
    /// Where the whole query stands as it was typed.
    pub verbatim: Option<Postings>,
    /// Whether a term was found only in pieces.
    pub loosened: bool,
    part: Option<Part>,
}

impl Evidence {
    pub fn gather(archive: &Archive, catalog: &Catalog, query: &Query, part: Option<Part>) -> Result<Self> {
        let wants_all = query.terms.len() <= SHORT_QUERY || matches!(part, Some(Part::Commands | Part::Output));
        let is_rare = |prose: &[Place]| {
            let sessions = prose.chunk_by(|a, b| a.thread() == b.thread()).count();
            prose.len() < FEW_PLACES || (sessions as f64) < COMMON * catalog.sessions.len() as f64
        };
        let find = |term: Term| {
            let required = term.required;
            Postings::find(&archive.db, term, |prose| wants_all || required || is_rare(prose))
        };
        let mut evidence = Self { terms: Vec::new(), rarity: Vec::new(), verbatim: None, loosened: false, part };
        for term in &query.terms {
            let postings = find(term.clone())?;
            let pieces = if postings.all().next().is_none() { term.loosened() } else { Vec::new() };
            if pieces.is_empty() {
                evidence.terms.push(postings);
            }
            for piece in pieces.into_iter().take(MOST_TERMS.saturating_sub(evidence.terms.len())) {
                evidence.loosened = true;
                evidence.terms.push(find(piece)?);
            }
        }
        if query.terms.len() > SHORT_QUERY && !evidence.loosened {
            evidence.verbatim = query.verbatim.clone().map(find).transpose()?;
        }
        Ok(evidence)
    }

    /// Whether the place is in the part of the conversations that is being searched.
    pub fn counts(&self, place: Place) -> bool {
        self.part.is_none_or(|part| part.has(place.kind()))
    }

    /// `recorded` has, for each term, the titles' places of the sessions that recorded an event with it.
    pub fn score(&mut self, archive: &Archive, ranking: &mut Ranking, recorded: &[Vec<Place>]) -> Result<()> {
        let counted = |place: &Place| self.counts(*place);
        let places = self.terms.iter().zip(recorded).map(|(postings, more)| postings.all().chain(more.clone()));
        let rarity: Vec<_> = places.map(|places| ranking.add_term(places.filter(counted))).collect();
        for (pair, rarity) in self.terms.windows(2).zip(rarity.windows(2)) {
            let commoner = rarity[0].min(rarity[1]);
            if commoner >= TELLING && pair.iter().all(|postings| !postings.prose.is_empty()) {
                let [first, second] = [0, 1].map(|n| pair[n].term.phrases[0].expression());
                let near = lookup(&archive.db, PROSE_INDEX, &format!("NEAR({first} {second}, {NEAR_WORDS})"))?;
                ranking.add_bonus(near.into_iter().filter(counted), NEAR_WORTH * commoner);
            }
        }
        if let Some(verbatim) = &self.verbatim {
            ranking.add_flat_bonus(verbatim.all().filter(counted), VERBATIM_WORTH * rarity.iter().sum::<f64>());
        }
        self.rarity = rarity;
        Ok(())
    }

    pub fn marker(&self) -> Result<Marker> {
        Marker::new(self.terms.iter().map(|postings| &postings.term).zip(self.rarity.iter().copied()))
    }

    /// Each list of places, with what a message in it is worth as a hit.
    pub fn weighted(&self) -> impl Iterator<Item = (&Postings, f64)> {
        let verbatim = self.verbatim.iter().map(|postings| (postings, self.rarity.iter().sum()));
        self.terms.iter().zip(self.rarity.iter().copied()).chain(verbatim)
    }
}
