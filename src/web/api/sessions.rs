use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::limit::Limit;
use super::projects::InZone;
use crate::app::{Facets, FilterArgs, MessageQuery, SessionDetails, SessionList, Visibility, Window};
use crate::web::failure::Answer;
use crate::web::route::{Call, Nothing};

#[derive(Deserialize, JsonSchema)]
pub struct Paging {
    #[serde(default)]
    limit: Limit<50>,
    /// How many sessions to skip
    #[serde(default)]
    offset: usize,
}

pub fn list(call: &Call, filters: FilterArgs, paging: Paging) -> Answer<SessionList> {
    Ok(call.open()?.sessions(&filters, paging.offset, paging.limit.0)?)
}

pub fn show(call: &Call, _: Nothing, _: Nothing) -> Answer<SessionDetails> {
    let snapshot = call.open()?;
    Ok(snapshot.details(snapshot.session(call.part("session"))?)?)
}

#[derive(Deserialize, JsonSchema)]
pub struct Narrowing {
    /// Count only sessions that match this search query
    q: Option<String>,
    #[serde(flatten)]
    days: InZone,
}

pub fn facets(call: &Call, filters: FilterArgs, narrowing: Narrowing) -> Answer<Facets> {
    Ok(call.open()?.facets(&filters, narrowing.q.as_deref(), narrowing.days.zone.as_deref())?)
}

#[derive(Deserialize, JsonSchema)]
pub struct Extent {
    /// Also reasoning and injected text
    #[serde(default)]
    full: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Export {
    markdown: String,
}

pub fn markdown(call: &Call, _: Nothing, extent: Extent) -> Answer<Export> {
    let snapshot = call.open()?;
    let session = snapshot.session(call.part("session"))?;
    let page = snapshot
        .messages(session, &MessageQuery { visibility: Visibility::everything_if(extent.full), window: Window::All })?;
    Ok(Export { markdown: snapshot.markdown(session, &page)? })
}
