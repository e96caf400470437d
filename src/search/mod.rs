//! Finds sessions by their words. The command line, MCP and the web all come through `search`.

mod hits;
mod marks;
mod period;
mod postings;
mod query;
mod rank;
mod suggest;
pub mod words;

use std::collections::HashSet;

use anyhow::{Result, ensure};
pub use hits::Hit;
use marks::Marker;
use period::Period;
use postings::Postings;
use query::Query;
use rank::Candidate;
use schema::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::kin::Kin;
use crate::archive::messages::Messages;
use crate::archive::place::Place;
use crate::filter::Filter;

/// The longest query, in bytes.
pub const LONGEST_QUERY: usize = 4096;

const HITS_SHOWN: usize = 3;

/// In a query of more terms than this, a word that the prose of `COMMON` of all sessions holds is not looked for in tool text.
const SHORT_QUERY: usize = 2;
const COMMON: f64 = 0.25;

/// How much more a session counts for being from the time that the query names.
const PERIOD_BOOST: f64 = 2.0;

/// The part of a conversation that a search is narrowed to.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    #[value(alias = "prompt", alias = "user")]
    Prompts,
    #[value(alias = "reply", alias = "assistant")]
    Replies,
    Reasoning,
    #[value(alias = "command", alias = "tool_call")]
    Commands,
    #[value(alias = "tool_result")]
    Output,
}

impl Part {
    fn has(self, kind: Option<Kind>) -> bool {
        matches!(
            (self, kind),
            (Self::Prompts, Some(Kind::User))
                | (Self::Replies, Some(Kind::Assistant | Kind::Summary))
                | (Self::Reasoning, Some(Kind::Reasoning))
                | (Self::Commands, Some(Kind::ToolCall))
                | (Self::Output, Some(Kind::ToolResult))
        )
    }
}

pub struct Request<'a> {
    pub query: &'a str,
    pub filter: &'a Filter,
    pub part: Option<Part>,
    /// 0 for no limit.
    pub limit: usize,
    /// The id of a session to leave out, such as the caller's own.
    pub without: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    All,
    Partial,
    None,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// `all` where the first result holds every word of the query.
    pub r#match: Match,
    pub results: Vec<SessionHits>,
    /// Whether the limit left out more results.
    pub more: bool,
    pub period: Option<Period>,
    /// The query with a word that matched nothing corrected.
    pub did_you_mean: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SessionHits {
    pub session: Session,
    pub matches: usize,
    pub hits: Vec<Hit>,
}

pub fn search(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Found> {
    ensure!(
        request.query.len() <= LONGEST_QUERY,
        "the query is over {LONGEST_QUERY} bytes; search for its most telling words"
    );
    let (period, text) = period::find(request.query, &jiff::ZonedDateTime::now()).unzip();
    let query = Query::parse(text.as_deref().unwrap_or(request.query));
    let counted = |place: Place| request.part.is_none_or(|part| part.has(place.kind()));
    let (terms, whole) = find_terms(archive, catalog, &query, request.part)?;
    let excluded = query
        .excluded
        .iter()
        .map(|term| Postings::find(&archive.db, term.clone(), |_| true))
        .collect::<Result<Vec<_>>>()?;
    let excluded: HashSet<_> =
        excluded.iter().flat_map(Postings::all).filter(|place| counted(*place)).map(Place::thread).collect();

    let rank::Ranking { mut candidates, rarity } = rank::rank(catalog, &terms, counted);
    candidates
        .retain(|candidate| request.filter.admits(candidate.session) && request.without != Some(&candidate.session.id));
    let in_scope: HashSet<_> =
        candidates.iter().flat_map(|candidate| &candidate.threads).map(|thread| thread.number).collect();
    candidates.retain(|candidate| {
        let has_required =
            terms.iter().zip(&candidate.holds).all(|(postings, holds)| *holds || !postings.term.required);
        candidate.score > 0.0
            && has_required
            && !candidate.threads.iter().any(|thread| excluded.contains(&thread.number))
    });
    for candidate in &mut candidates {
        let Session { started_at, updated_at, .. } = candidate.session;
        if period.as_ref().is_some_and(|period| *updated_at >= period.since && *started_at < period.until) {
            candidate.score *= PERIOD_BOOST;
        }
    }
    // The sort is stable, so the newer of two equal sessions stays first.
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));

    let kin = Kin::among(archive, catalog, candidates.iter().flat_map(|candidate| candidate.threads.iter().copied()));
    let marker = Marker::new(terms.iter().map(|postings| &postings.term).zip(rarity.iter().copied()))?;
    let mut messages = Messages::new(archive);
    let mut found = Found { r#match: Match::None, results: Vec::new(), more: false, period, did_you_mean: None };
    for candidate in &candidates {
        let Some(places) = hits::matching(candidate, &terms, &rarity, &kin, counted)? else { continue };
        if found.results.is_empty() {
            found.r#match = if whole && holds_all(archive, candidate, &terms)? { Match::All } else { Match::Partial };
        } else if found.results.len() == request.limit {
            found.more = true;
            break;
        }
        let hits = places.iter().take(HITS_SHOWN).map(|place| hits::describe(*place, catalog, &mut messages, &marker));
        found.results.push(SessionHits {
            session: candidate.session.clone(),
            matches: places.len(),
            hits: hits.collect::<Result<_>>()?,
        });
    }
    if let Some(missing) = terms.iter().find(|postings| postings.all().next().is_none()) {
        let correction = suggest::correction(archive, &missing.term, |place| in_scope.contains(&place.thread()))?;
        found.did_you_mean = correction.map(|word| {
            request.query.replacen(missing.term.typed.trim_matches(|c: char| !c.is_alphanumeric()), &word, 1)
        });
    }
    Ok(found)
}

/// Where each term is, and whether all of them were found as typed and not only in pieces.
fn find_terms(
    archive: &Archive,
    catalog: &Catalog,
    query: &Query,
    part: Option<Part>,
) -> Result<(Vec<Postings>, bool)> {
    let wants_all = query.terms.len() <= SHORT_QUERY || matches!(part, Some(Part::Commands | Part::Output));
    let is_rare = |prose: &[Place]| {
        prose.len() < 1000
            || (prose.chunk_by(|a, b| a.thread() == b.thread()).count() as f64) < COMMON * catalog.sessions.len() as f64
    };
    let find = |term: query::Term| {
        let required = term.required;
        Postings::find(&archive.db, term, |prose| wants_all || required || is_rare(prose))
    };
    let (mut terms, mut whole) = (Vec::new(), true);
    for term in &query.terms {
        let postings = find(term.clone())?;
        let pieces = if postings.all().next().is_none() { term.loosened() } else { Vec::new() };
        if pieces.is_empty() {
            terms.push(postings);
        } else {
            whole = false;
            terms.extend(
                pieces
                    .into_iter()
                    .take(query::MOST_TERMS.saturating_sub(terms.len()))
                    .map(find)
                    .collect::<Result<Vec<_>>>()?,
            );
        }
    }
    Ok((terms, whole))
}

fn holds_all(archive: &Archive, candidate: &Candidate, terms: &[Postings]) -> Result<bool> {
    for (postings, _) in terms.iter().zip(&candidate.holds).filter(|(_, holds)| !**holds) {
        let unread = candidate.threads.iter().map(|thread| postings.unread_in_thread(&archive.db, thread.number));
        if unread.collect::<Result<Vec<_>>>()?.iter().all(Vec::is_empty) {
            return Ok(false);
        }
    }
    Ok(true)
}
