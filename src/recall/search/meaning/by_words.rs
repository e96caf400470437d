//! What the query's words say of the sessions. Filters, quotes and exclusions hold as in a search by words.

use std::collections::{HashMap, HashSet};

use schema::SessionNumber;

use crate::base::error::Result;
use crate::recall::search::{Matching, Order, Query, Request};
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;

pub struct ByWords {
    /// The sessions that pass the filter, subagents included.
    pub in_scope: HashSet<SessionNumber>,
    scores: HashMap<SessionNumber, f64>,
    best: f64,
    has_quotes: bool,
    excluded: HashSet<SessionNumber>,
}

impl ByWords {
    pub fn find(archive: &Archive, catalog: &Catalog, request: &Request, query: &Query) -> Result<Self> {
        let matching =
            |query| Matching::find(archive, catalog, &Request { query, order: Order::Relevance, ..*request });
        let Matching { candidates, in_scope, .. } = matching(request.query)?;
        let scores: HashMap<_, _> = candidates.iter().map(|candidate| (candidate.number, candidate.score)).collect();
        let mut excluded = HashSet::new();
        for term in &query.excluded {
            excluded.extend(matching(term.typed.trim_start_matches('-'))?.sessions());
        }
        let best = scores.values().copied().fold(0.0, f64::max);
        Ok(Self { in_scope, scores, best, has_quotes: query.terms.iter().any(|term| term.required), excluded })
    }

    /// Whether a top-level session has the quoted phrases and none of the excluded words.
    pub fn admits(&self, session: SessionNumber) -> bool {
        !self.excluded.contains(&session) && (!self.has_quotes || self.scores.contains_key(&session))
    }

    /// A top-level session's score, as a share of the best.
    pub fn share(&self, session: SessionNumber) -> f64 {
        self.scores.get(&session).map_or(0.0, |score| score / self.best)
    }
}
