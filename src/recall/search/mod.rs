//! Finds sessions by their words. The command line, MCP and the web all come through `search`.

mod counting;
mod events;
mod highlight;
mod hits;
mod matching;
pub mod meaning;
mod period;
mod postings;
mod query;
mod rank;
mod recorded;
mod suggest;
mod term_matches;
mod verbatim;

pub use counting::ResultCounter;
pub use events::rank as rank_events;
pub use highlight::Highlighter;
pub use hits::Hit;
use hits::Hits;
pub use matching::Matching;
use meaning::Coverage;
use period::Period;
pub use query::{Query, Term};
use rank::Candidate;
pub use recorded::EventHit;
use schema::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use term_matches::TermMatches;

use crate::base::error::{Context, Result, ensure};
use crate::recall::filter::Filter;
use crate::recall::fix::{self, Fix};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};

/// The longest query, in bytes.
pub const LONGEST_QUERY: usize = 4096;

const HITS_SHOWN: usize = 3;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Relevance,
    Newest,
    Oldest,
}

pub struct Request<'a> {
    pub query: &'a str,
    pub filter: &'a Filter,
    pub part: Option<Part>,
    /// The most sessions, or the most hits if the filter names one session. 0 for no limit.
    pub limit: usize,
    /// The id of a session to leave out, such as the caller's own.
    pub without: Option<&'a str>,
    pub order: Order,
}

impl<'a> Request<'a> {
    /// For all sessions that pass the filter and match, best first.
    pub fn new(query: &'a str, filter: &'a Filter) -> Self {
        Self { query, filter, part: None, limit: 0, without: None, order: Order::Relevance }
    }

    /// How many hits each result shows.
    fn hits_shown(&self) -> usize {
        match (self.filter.session, self.limit) {
            (None, _) => HITS_SHOWN,
            (Some(_), 0) => usize::MAX,
            (Some(_), limit) => limit,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    All,
    Partial,
    #[default]
    None,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Found {
    /// `all` where the first result holds every word of the query.
    pub r#match: Match,
    pub results: Vec<SessionHits>,
    /// The recorded events that match best.
    pub events: Vec<EventHit>,
    /// Whether the limit left out more results.
    pub more: bool,
    pub period: Option<Period>,
    /// The query with a word that matched nothing corrected.
    pub did_you_mean: Option<String>,
    /// For a pasted error: how it went away. That session is the first result.
    pub fix: Option<Fix>,
    /// Where no session holds every word: other sessions that are near the query in meaning.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nearest: Vec<SessionHits>,
    /// Only where vectors were searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Coverage>,
}

#[derive(Serialize, JsonSchema)]
pub struct SessionHits {
    pub session: Session,
    pub matches: usize,
    /// For a fork, how many there are with those that it copied from another result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches_with_copies: Option<usize>,
    pub hits: Vec<Hit>,
}

pub fn search(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Found> {
    let (matching, fix) = find_with_fix(archive, catalog, request)?;
    let Matching { term_matches, candidates, recorded, in_scope, period } = matching;
    let did_you_mean = match term_matches.pasted() {
        Some(_) => None,
        None => suggest::corrected(archive, request.query, &term_matches, &recorded, &in_scope)?,
    };
    let (events, event_holds_all) = recorded.best(archive, catalog, &term_matches.rarity)?;
    let quality = |holds_all: bool| if holds_all && !term_matches.loosened { Match::All } else { Match::Partial };
    let r#match = if events.is_empty() { Match::None } else { quality(event_holds_all) };
    let mut found = Found { r#match, events, period, did_you_mean, fix, ..Found::default() };
    let hits_shown = request.hits_shown();
    let mut hits = Hits::new(archive, catalog, &term_matches, candidates.iter().map(|candidate| candidate.number))?;
    for candidate in &candidates {
        let Some(row_ids) = hits.matching(candidate)? else { continue };
        if found.results.is_empty() {
            found.r#match = match term_matches.is_source(candidate) {
                true => Match::All,
                false => quality(holds_all(archive, candidate, &term_matches)?),
            };
        } else if found.results.len() == request.limit {
            found.more = true;
            break;
        }
        let best = row_ids.iter().take(hits_shown).map(|row_id| hits.describe(*row_id)).collect::<Result<_>>()?;
        let session = catalog.by_number(candidate.number).context("a result is not in the catalog")?.clone();
        let matches = row_ids.len();
        let matches_with_copies = Some(hits.with_copies(candidate).len()).filter(|all| *all != matches);
        found.results.push(SessionHits { session, matches, matches_with_copies, hits: best });
    }
    Ok(found)
}

/// If the query is an error that went away in some session, that session becomes the first candidate.
fn find_with_fix(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<(Matching, Option<Fix>)> {
    let mut matching = Matching::find(archive, catalog, request)?;
    if request.order != Order::Relevance || request.part.is_some_and(|part| part != Part::Output) {
        return Ok((matching, None));
    }
    let Some(fix) = fix::find(archive, catalog, request.query, request.filter, request.without)? else {
        return Ok((matching, None));
    };
    let fixed_in = catalog.get(&fix.session).and_then(|session| session.root);
    let place = |matching: &Matching| matching.sessions().position(|number| Some(number) == fixed_in);
    let is_source = |place: usize| matching.term_matches.is_source(&matching.candidates[place]);
    if matching.term_matches.pasted().is_some() && !place(&matching).is_some_and(is_source) {
        // The fix is of a similar error, and the sessions that hold this very one stay first.
        return Ok((matching, Some(fix)));
    }
    if place(&matching).is_none() {
        // What was pasted around the message, such as a quoted path, has ruled the session out.
        matching = Matching::find(archive, catalog, &Request { query: &fix.words, ..*request })?;
    }
    let fix = place(&matching).inspect(|place| matching.candidates[..=*place].rotate_right(1)).map(|_| fix);
    Ok((matching, fix))
}

fn check_length(query: &str) -> Result<()> {
    ensure!(query.len() <= LONGEST_QUERY, invalid: "query", "the query is over {LONGEST_QUERY} bytes; search for its most telling words");
    Ok(())
}

fn holds_all(archive: &Archive, candidate: &Candidate, term_matches: &TermMatches) -> Result<bool> {
    for (postings, _) in term_matches.terms.iter().zip(&candidate.holds).filter(|(_, holds)| !**holds) {
        let unread = candidate.members.iter().map(|member| postings.unread_in_session(&archive.db, *member));
        if !unread.collect::<Result<Vec<_>>>()?.into_iter().flatten().any(|row_id| term_matches.counts(row_id)) {
            return Ok(false);
        }
    }
    Ok(true)
}
