//! The sessions that match a query, best first.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::evidence::Evidence;
use super::hits::Hits;
use super::marks::Marker;
use super::period::{self, Period};
use super::postings::Postings;
use super::query::Query;
use super::rank::{Candidate, Ranking};
use super::{LONGEST_QUERY, Request, recorded};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::place::Place;

/// How much more a session counts for being from the time that the query names.
const PERIOD_BOOST: f64 = 2.0;

pub struct Matching<'a> {
    pub(super) evidence: Evidence,
    pub(super) candidates: Vec<Candidate<'a>>,
    pub(super) recorded: recorded::Matches,
    /// The threads that pass the filter, whether they match or not.
    pub(super) in_scope: HashSet<i64>,
    pub(super) period: Option<Period>,
}

impl<'a> Matching<'a> {
    pub fn find(archive: &Archive, catalog: &'a Catalog, request: &Request) -> Result<Self> {
        ensure!(
            request.query.len() <= LONGEST_QUERY,
            "the query is over {LONGEST_QUERY} bytes; search for its most telling words"
        );
        let (period, text) = period::find(request.query, &jiff::ZonedDateTime::now()).unzip();
        let query = Query::parse(text.as_deref().unwrap_or(request.query));
        let mut evidence = Evidence::gather(archive, catalog, &query, request.part)?;
        let recorded = recorded::Matches::find(archive, catalog, request, &query, &evidence)?;
        let mut ranking = Ranking::new(catalog);
        evidence.score(archive, &mut ranking, &recorded.places(catalog, evidence.terms.len()))?;

        let mut candidates = ranking.candidates;
        candidates.retain(|one| request.filter.admits(one.session) && request.without != Some(&one.session.id));
        let in_scope = candidates.iter().flat_map(|one| &one.threads).map(|thread| thread.number).collect();
        keep_matching(archive, &query, &evidence, &mut candidates)?;
        for candidate in &mut candidates {
            let Session { started_at, updated_at, .. } = candidate.session;
            if period.as_ref().is_some_and(|period| *updated_at >= period.since && *started_at < period.until) {
                candidate.score *= PERIOD_BOOST;
            }
        }
        // The sort is stable, so the newer of two equal sessions stays first.
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self { evidence, candidates, recorded, in_scope, period })
    }

    pub fn sessions(&self) -> impl Iterator<Item = &'a Session> {
        self.candidates.iter().map(|candidate| candidate.session)
    }

    /// All matching messages of a listed session and its subagents, copies included, best first.
    pub fn places(&self, archive: &Archive, catalog: &Catalog, session: &Session) -> Result<Vec<Place>> {
        let Some(candidate) = self.candidates.iter().find(|candidate| candidate.session.id == session.id) else {
            return Ok(Vec::new());
        };
        Ok(Hits::new(archive, catalog, &self.evidence, &[])?.matching(candidate)?.unwrap_or_default())
    }

    pub fn marker(&self) -> Result<Marker> {
        self.evidence.marker()
    }
}

/// Drops the sessions that hold no term, lack a quoted one or hold an excluded one.
fn keep_matching(archive: &Archive, query: &Query, evidence: &Evidence, candidates: &mut Vec<Candidate>) -> Result<()> {
    let mut excluded = HashSet::new();
    for term in &query.excluded {
        let postings = Postings::find(&archive.db, term.clone(), |_| true)?;
        excluded.extend(postings.all().filter(|place| evidence.counts(*place)).map(Place::thread));
    }
    candidates.retain(|candidate| {
        candidate.score > 0.0
            && evidence.terms.iter().zip(&candidate.holds).all(|(postings, holds)| *holds || !postings.term.required)
            && !candidate.threads.iter().any(|thread| excluded.contains(&thread.number))
    });
    Ok(())
}
