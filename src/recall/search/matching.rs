//! The sessions that match a query, best first.

use std::collections::HashSet;

use schema::SessionNumber;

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
use crate::store::catalog::{Catalog, Filter, Session};

/// The factor on the score of a session from the period that the query names.
const PERIOD_BOOST: f64 = 2.0;

pub struct Matching {
    pub(super) term_matches: TermMatches,
    pub(super) candidates: Vec<Candidate>,
    pub(super) recorded: recorded::Matches,
    /// The sessions that pass the filter, whether they match or not.
    pub(super) in_scope: HashSet<SessionNumber>,
    pub(super) period: Option<Period>,
}

impl Matching {
    pub fn find(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Self> {
        super::check_length(request.query)?;
        let (mut ranking, admits) = (Ranking::new(&catalog.outlines(archive)?), admitted(archive, catalog, request)?);
        let verbatim = Verbatim::find(archive, request.query, |row_id| {
            ranking.root_of(row_id.session()).is_some_and(&admits)
                && request.part.is_none_or(|part| part.has(row_id.kind()))
        })?;
        let (period, query) = match period::find(request.query, &jiff::ZonedDateTime::now()) {
            _ if verbatim.as_ref().is_some_and(|verbatim| verbatim.is_pasted) => (None, Query::literal(request.query)),
            Some((period, rest)) => (Some(period), Query::parse(&rest)),
            None => (None, Query::parse(request.query)),
        };
        let mut term_matches = TermMatches::gather(archive, ranking.sessions(), &query, verbatim, request.part)?;
        let recorded = recorded::Matches::find(archive, catalog, request, &query, &term_matches)?;
        term_matches.score(archive, &mut ranking, &recorded.row_ids(archive, term_matches.terms.len())?)?;

        let mut candidates = ranking.candidates;
        candidates.retain(|one| admits(one.number));
        let in_scope = candidates.iter().flat_map(|one| &one.members).copied().collect();
        keep_matching(archive, &query, &term_matches, &mut candidates)?;
        for candidate in &mut candidates {
            let Candidate { started_at, updated_at, .. } = &candidate;
            if period.as_ref().is_some_and(|period| *updated_at >= period.since && *started_at < period.until) {
                candidate.score *= PERIOD_BOOST;
            }
        }
        sort(&mut candidates, &term_matches, request.order);
        Ok(Self { term_matches, candidates, recorded, in_scope, period })
    }

    /// The numbers of the top-level sessions.
    pub fn sessions(&self) -> impl Iterator<Item = SessionNumber> {
        self.candidates.iter().map(|candidate| candidate.number)
    }

    /// All matching messages of a top-level session and its subagents, copies included, best first.
    pub fn row_ids(&self, archive: &Archive, catalog: &Catalog, session: &Session) -> Result<Vec<MessageRowId>> {
        let Some(candidate) = self.candidates.iter().find(|candidate| candidate.number == session.number) else {
            return Ok(Vec::new());
        };
        Ok(Hits::new(archive, catalog, &self.term_matches, [])?.with_copies(candidate))
    }

    pub fn highlighter(&self) -> Result<Highlighter> {
        self.term_matches.highlighter()
    }
}

/// Tells by its number whether a listed session passes the request's filter.
fn admitted(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<impl Fn(SessionNumber) -> bool + use<>> {
    let without = request.without.map(|id| catalog.fetch(archive, id)).transpose()?.flatten().map(|it| it.number);
    let passing = (*request.filter != Filter::default()).then(|| catalog.numbers(archive, request.filter, usize::MAX));
    let passing: Option<HashSet<_>> =
        passing.transpose()?.map(|all| all.into_iter().map(|(number, _)| number).collect());
    Ok(move |number| Some(number) != without && passing.as_ref().is_none_or(|passing| passing.contains(&number)))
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
            && !candidate.members.iter().any(|member| excluded.contains(member))
    });
    Ok(())
}
