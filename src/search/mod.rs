//! Finds sessions by their words. The command line, MCP and the web all come through `search`.

mod evidence;
mod hits;
mod marks;
mod matching;
mod period;
mod postings;
mod query;
mod rank;
mod recorded;
mod suggest;
pub mod words;

use anyhow::Result;
use evidence::Evidence;
pub use hits::Hit;
use hits::Hits;
pub use marks::Marker;
pub use matching::Matching;
use period::Period;
pub use query::{Query, Term};
use rank::Candidate;
pub use recorded::EventHit;
use schema::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::filter::Filter;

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
    /// The recorded events that match best.
    pub events: Vec<EventHit>,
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
    let Matching { evidence, candidates, recorded, in_scope, period } = Matching::find(archive, catalog, request)?;
    let did_you_mean = suggest::corrected(archive, request.query, &evidence, &recorded, &in_scope)?;
    let (events, event_holds_all) = recorded.best(archive, catalog, &evidence.rarity)?;
    let quality = |holds_all: bool| if holds_all && !evidence.loosened { Match::All } else { Match::Partial };
    let r#match = if events.is_empty() { Match::None } else { quality(event_holds_all) };
    let mut found = Found { r#match, results: Vec::new(), events, more: false, period, did_you_mean };
    let mut hits = Hits::new(archive, catalog, &evidence, &candidates)?;
    for candidate in &candidates {
        let Some(places) = hits.matching(candidate)? else { continue };
        if found.results.is_empty() {
            found.r#match = quality(holds_all(archive, candidate, &evidence)?);
        } else if found.results.len() == request.limit {
            found.more = true;
            break;
        }
        let best = places.iter().take(HITS_SHOWN).map(|place| hits.describe(*place)).collect::<Result<_>>()?;
        found.results.push(SessionHits { session: candidate.session.clone(), matches: places.len(), hits: best });
    }
    Ok(found)
}

fn holds_all(archive: &Archive, candidate: &Candidate, evidence: &Evidence) -> Result<bool> {
    for (postings, _) in evidence.terms.iter().zip(&candidate.holds).filter(|(_, holds)| !**holds) {
        let unread = candidate.threads.iter().map(|thread| postings.unread_in_thread(&archive.db, thread.number));
        if !unread.collect::<Result<Vec<_>>>()?.into_iter().flatten().any(|place| evidence.counts(place)) {
            return Ok(false);
        }
    }
    Ok(true)
}
