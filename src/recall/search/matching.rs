//! The sessions that match a query, best first.

use std::collections::HashSet;

use super::highlight::Highlighter;
use super::hits::Hits;
use super::period::{self, Period};
use super::postings::Postings;
use super::query::Query;
use super::rank::{Candidate, Ranking};
use super::term_matches::TermMatches;
use super::verbatim::Verbatim;
use super::{Order, Request, recorded};
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::{Catalog, Session};

/// The factor on the score of a session from the period that the query names.
const PERIOD_BOOST: f64 = 2.0;

pub struct Matching<'a> {
    pub(super) term_matches: TermMatches,
    pub(super) candidates: Vec<Candidate<'a>>,
    pub(super) recorded: recorded::Matches,
    /// The sessions that pass the filter, whether they match or not.
    pub(super) in_scope: HashSet<schema::SessionNumber>,
    pub(super) period: Option<Period>,
}

impl<'a> Matching<'a> {
    pub fn find(archive: &Archive, catalog: &'a Catalog, request: &Request) -> Result<Self> {
        super::check_length(request.query)?;
        let admits = |session: &Session| request.filter.admits(session) && request.without != Some(&session.id);
        let verbatim = Verbatim::find(archive, request.query, |row_id| {
            let top = catalog.by_number(row_id.session()).and_then(|session| catalog.root_session(session));
            top.is_some_and(admits) && request.part.is_none_or(|part| part.has(row_id.kind()))
        })?;
        let (period, query) = match period::find(request.query, &jiff::ZonedDateTime::now()) {
            _ if verbatim.as_ref().is_some_and(|verbatim| verbatim.is_pasted) => (None, Query::literal(request.query)),
            Some((period, rest)) => (Some(period), Query::parse(&rest)),
            None => (None, Query::parse(request.query)),
        };
        let mut term_matches = TermMatches::gather(archive, catalog, &query, verbatim, request.part)?;
        let recorded = recorded::Matches::find(archive, catalog, request, &query, &term_matches)?;
        let mut ranking = Ranking::new(catalog);
        term_matches.score(archive, &mut ranking, &recorded.row_ids(catalog, term_matches.terms.len()))?;

        let mut candidates = ranking.candidates;
        candidates.retain(|one| admits(one.session));
        let in_scope = candidates.iter().flat_map(|one| &one.members).map(|member| member.number).collect();
        keep_matching(archive, &query, &term_matches, &mut candidates)?;
        for candidate in &mut candidates {
            let Session { started_at, updated_at, .. } = candidate.session;
            if period.as_ref().is_some_and(|period| *updated_at >= period.since && *started_at < period.until) {
                candidate.score *= PERIOD_BOOST;
            }
        }
        sort(&mut candidates, &term_matches, request.order);
        Ok(Self { term_matches, candidates, recorded, in_scope, period })
    }

    pub fn sessions(&self) -> impl Iterator<Item = &'a Session> {
        self.candidates.iter().map(|candidate| candidate.session)
    }

    /// All matching messages of a top-level session and its subagents, copies included, best first.
    pub fn row_ids(&self, archive: &Archive, catalog: &Catalog, session: &Session) -> Result<Vec<MessageRowId>> {
        let Some(candidate) = self.candidates.iter().find(|candidate| candidate.session.id == session.id) else {
            return Ok(Vec::new());
        };
        Ok(Hits::new(archive, catalog, &self.term_matches, &[])?.matching(candidate)?.unwrap_or_default())
    }

    pub fn highlighter(&self) -> Result<Highlighter> {
        self.term_matches.highlighter()
    }
}

/// `candidates` come newest first, and the sorts are stable.
fn sort(candidates: &mut Vec<Candidate>, term_matches: &TermMatches, order: Order) {
    let is_source = |candidate: &Candidate| term_matches.is_source(candidate);
    if order == Order::Relevance {
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        return candidates.sort_by_cached_key(|candidate| !is_source(candidate));
    }
    // By date, a session with just one common word of the query would come first, so only the fullest matches stay.
    let fullness = |candidate: &Candidate| match is_source(candidate) {
        true => usize::MAX,
        false => candidate.holds.iter().filter(|holds| **holds).count(),
    };
    let fullest = candidates.iter().map(fullness).max();
    candidates.retain(|candidate| Some(fullness(candidate)) == fullest);
    if order == Order::Oldest {
        candidates.reverse();
    }
}

/// Drops the sessions that match no term, lack a quoted term or contain an excluded one.
fn keep_matching(
    archive: &Archive,
    query: &Query,
    term_matches: &TermMatches,
    candidates: &mut Vec<Candidate>,
) -> Result<()> {
    let mut excluded = HashSet::new();
    for term in &query.excluded {
        let postings = Postings::find(&archive.db, term.clone(), |_| true)?;
        excluded.extend(postings.all().filter(|row_id| term_matches.counts(*row_id)).map(MessageRowId::session));
    }
    candidates.retain(|candidate| {
        candidate.score > 0.0
            && term_matches
                .terms
                .iter()
                .zip(&candidate.holds)
                .all(|(postings, holds)| *holds || !postings.term.required)
            && !candidate.members.iter().any(|member| excluded.contains(&member.number))
    });
    Ok(())
}
