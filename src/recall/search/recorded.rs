//! Searches recorded events. They are few, so they need no index and can be found as soon as they are recorded.

use schema::Event;
use schemars::JsonSchema;
use serde::Serialize;

use super::Request;
use super::events::EventMatcher;
use super::query::Query;
use super::term_matches::TermMatches;
use crate::base::error::Result;
use crate::recall::filter::admits_recorded;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog;
use crate::store::catalog::Catalog;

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

/// The recorded events that contain any term, newest first, each with the indexes of its terms.
pub struct Matches(Vec<(EventHit, Vec<usize>)>);

impl Matches {
    pub fn find(
        archive: &Archive,
        catalog: &Catalog,
        request: &Request,
        query: &Query,
        term_matches: &TermMatches,
    ) -> Result<Self> {
        let mut recorded = Vec::new();
        for one in crate::store::recorded::events(archive, &catalog.projects)? {
            recorded.extend(
                (request.part.is_none() && admits_recorded(archive, catalog, request.filter, &one)?).then_some(one),
            );
        }
        if recorded.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let terms: Vec<_> = term_matches.terms.iter().map(|postings| &postings.term).collect();
        let (matcher, mut matches) = (EventMatcher::new(&terms, &query.excluded)?, Vec::new());
        for recorded in recorded.into_iter().rev() {
            let held = matcher.terms_in(&recorded.event);
            if !held.is_empty() {
                let marks = matcher.wanted.character_ranges(&recorded.event.text);
                matches.push((EventHit { event: recorded.event, project: recorded.project.root, marks }, held));
            }
        }
        Ok(Self(matches))
    }

    /// For each term, the title row ids of the sessions that recorded an event with it. An event thus scores like a
    /// title.
    pub fn row_ids(&self, archive: &Archive, terms: usize) -> Result<Vec<Vec<MessageRowId>>> {
        let mut row_ids = vec![Vec::new(); terms];
        for (hit, held) in &self.0 {
            let session = hit.event.session.as_deref().map(|id| catalog::number_of(&archive.db, id)).transpose()?;
            let Some(session) = session.flatten() else { continue };
            held.iter().for_each(|&term| row_ids[term].push(MessageRowId::of_title(session)));
        }
        Ok(row_ids)
    }

    pub fn holds(&self, term: usize) -> bool {
        self.0.iter().any(|(_, held)| held.contains(&term))
    }

    /// The best events among those that match at least half of the query by rarity, and whether the first matches all
    /// of it.
    pub fn best(mut self, archive: &Archive, catalog: &Catalog, rarity: &[f64]) -> Result<(Vec<EventHit>, bool)> {
        let worth = |held: &[usize]| held.iter().map(|&term| rarity[term]).sum::<f64>();
        self.0.retain(|(_, held)| worth(held) >= rarity.iter().sum::<f64>() / 2.0);
        self.0.sort_by(|(_, a), (_, b)| worth(b).total_cmp(&worth(a)));
        let holds_all = self.0.first().is_some_and(|(_, held)| held.len() == rarity.len());
        let mut hits: Vec<_> = self.0.into_iter().take(SHOWN).map(|(hit, _)| hit).collect();
        for hit in &mut hits {
            // Load the current status, so that a reversed decision is not shown as current.
            hit.event = crate::recall::events::find(archive, catalog, &hit.event.id)?;
        }
        Ok((hits, holds_all))
    }
}
