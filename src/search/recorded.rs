//! Searches what people and agents recorded. There is little of it, so it needs no index and is found at once.

use anyhow::Result;
use schema::Event;
use schemars::JsonSchema;
use serde::Serialize;

use super::Request;
use super::evidence::Evidence;
use super::marks::Marker;
use super::query::Query;
use crate::archive::Archive;
use crate::archive::catalog::Catalog;
use crate::archive::place::Place;

const SHOWN: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct EventHit {
    #[serde(flatten)]
    pub event: Event,
    /// The root folder of the event's project.
    pub project: String,
    /// Where the query's words are in the text: start and end, counted in characters.
    pub marks: Vec<[usize; 2]>,
}

/// The recorded events that hold any term, newest first, each with the numbers of the terms that it holds.
pub struct Matches(Vec<(EventHit, Vec<usize>)>);

impl Matches {
    pub fn find(
        archive: &Archive,
        catalog: &Catalog,
        request: &Request,
        query: &Query,
        evidence: &Evidence,
    ) -> Result<Self> {
        let mut recorded = crate::recorded::events(archive, &catalog.projects)?;
        recorded.retain(|recorded| request.part.is_none() && request.filter.admits_recorded(catalog, recorded));
        if recorded.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let wanted = Marker::new(evidence.terms.iter().map(|postings| (&postings.term, 1.0)))?;
        let unwanted = Marker::new(query.excluded.iter().map(|term| (term, 1.0)))?;
        let mut matches = Vec::new();
        for recorded in recorded.into_iter().rev() {
            let text = &recorded.event.text;
            let held = wanted.terms_in(text);
            let has_required = evidence.terms.iter().zip(0..).all(|(one, n)| !one.term.required || held.contains(&n));
            if !held.is_empty() && has_required && unwanted.terms_in(text).is_empty() {
                let marks = wanted.character_ranges(text);
                matches.push((EventHit { event: recorded.event, project: recorded.project.root, marks }, held));
            }
        }
        Ok(Self(matches))
    }

    /// For each term, the sessions that recorded it. An event counts for its session as the title does.
    pub fn places(&self, catalog: &Catalog, terms: usize) -> Vec<Vec<Place>> {
        let mut places = vec![Vec::new(); terms];
        for (hit, held) in &self.0 {
            let Some(session) = hit.event.session.as_deref().and_then(|id| catalog.get(id)) else { continue };
            held.iter().for_each(|&term| places[term].push(Place::of_title(session.number)));
        }
        places
    }

    pub fn holds(&self, term: usize) -> bool {
        self.0.iter().any(|(_, held)| held.contains(&term))
    }

    /// The best of those that hold half of the query by weight, and whether the first holds all of it.
    pub fn best(mut self, archive: &Archive, catalog: &Catalog, rarity: &[f64]) -> Result<(Vec<EventHit>, bool)> {
        let worth = |held: &[usize]| held.iter().map(|&term| rarity[term]).sum::<f64>();
        self.0.retain(|(_, held)| worth(held) >= rarity.iter().sum::<f64>() / 2.0);
        self.0.sort_by(|(_, a), (_, b)| worth(b).total_cmp(&worth(a)));
        let holds_all = self.0.first().is_some_and(|(_, held)| held.len() == rarity.len());
        let mut hits: Vec<_> = self.0.into_iter().take(SHOWN).map(|(hit, _)| hit).collect();
        for hit in &mut hits {
            // A decision that was reversed since must not be served as if it stood.
            hit.event = crate::events::find(archive, catalog, &hit.event.id)?;
        }
        Ok((hits, holds_all))
    }
}
