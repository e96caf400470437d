use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::limit::Limit;
use crate::app::{FilterArgs, Found, MatchedMessage, Order, Part, SearchBy, SearchQuery};
use crate::web::failure::Answer;
use crate::web::route::{Call, Nothing};

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words or a whole question. Also "an exact phrase", one OR other, prefix* and -excluded
    q: String,
    /// Search by meaning, which `embed` turns on
    #[serde(default)]
    meaning: bool,
    /// Search only this part of the conversations
    kind: Option<Part>,
    /// Search only this session, with its subagents
    session: Option<String>,
    #[serde(default)]
    sort: Order,
    #[serde(default)]
    limit: Limit<10>,
}

pub fn sessions(call: &Call, filters: FilterArgs, search: Search) -> Answer<Found> {
    let (part, session, order) = (search.kind, search.session.as_deref(), search.sort);
    let by = SearchBy::meaning_if(search.meaning);
    let query = SearchQuery { part, session, order, by, ..SearchQuery::new(&search.q, &filters, search.limit.0) };
    Ok(call.open()?.search(&query)?)
}

#[derive(Deserialize, JsonSchema)]
pub struct Within {
    /// A search query
    q: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Matches {
    /// In reading order: the listed session's messages, then those of each of its subagents.
    matches: Vec<MatchedMessage>,
}

pub fn matches(call: &Call, _: Nothing, within: Within) -> Answer<Matches> {
    let snapshot = call.open()?;
    Ok(Matches { matches: snapshot.matches(snapshot.session(call.part("session"))?, &within.q)? })
}
