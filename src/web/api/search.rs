use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parameters::{self, Limit};
use crate::archive::messages;
use crate::filter::Filters;
use crate::ids;
use crate::search::{self, Found, Part};
use crate::web::failure::{Answer, Failure};
use crate::web::route::{Call, Nothing};

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words or a whole question. Also "an exact phrase", one OR other, prefix* and -excluded
    q: String,
    /// Search only this part of the conversations
    kind: Option<Part>,
    #[serde(default)]
    limit: Limit<10>,
}

pub fn sessions(call: &Call, filters: Filters, search: Search) -> Answer<Found> {
    let (archive, catalog) = call.open()?;
    let filter = parameters::filter(&filters, &archive, &catalog)?;
    let request =
        search::Request { query: &search.q, filter: &filter, part: search.kind, limit: search.limit.0, without: None };
    search::search(&archive, &catalog, &request).map_err(Failure::invalid("q"))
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

#[derive(Serialize, JsonSchema)]
struct MatchedMessage {
    session: String,
    message: String,
}

pub fn matches(call: &Call, _: Nothing, within: Within) -> Answer<Matches> {
    let (archive, catalog) = call.open()?;
    let mut matches = Vec::new();
    let Some(top) = catalog.top(parameters::session(call, &catalog)?) else { return Ok(Matches { matches }) };
    let mut places = parameters::matching(&within.q, &archive, &catalog)?.places(&archive, &catalog, top)?;
    places.sort_unstable();
    for session in [top].into_iter().chain(catalog.subagents(top)) {
        if places.iter().any(|place| place.thread() == session.number) {
            let slots = messages::outline(&archive, &catalog, session)?;
            let found = slots.iter().filter(|slot| places.binary_search(&slot.place).is_ok());
            matches
                .extend(found.map(|slot| MatchedMessage { session: session.id.clone(), message: ids::hex(slot.id) }));
        }
    }
    Ok(Matches { matches })
}
