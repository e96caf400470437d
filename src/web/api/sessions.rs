use schema::{Kind, Relation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parameters::{self, Limit};
use crate::archive::catalog::Session;
use crate::archive::messages::{self, Artifact};
use crate::filter::Filters;
use crate::markdown::export;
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

#[derive(Serialize, JsonSchema)]
pub struct SessionList {
    sessions: Vec<Session>,
    /// How many pass the filters.
    total: usize,
}

pub fn list(call: &Call, filters: Filters, paging: Paging) -> Answer<SessionList> {
    let (archive, catalog) = call.open()?;
    let all = parameters::filter(&filters, &archive, &catalog)?.sessions(&catalog);
    let total = all.len();
    Ok(SessionList { sessions: all.into_iter().skip(paging.offset).take(paging.limit.0).cloned().collect(), total })
}

#[derive(Serialize, JsonSchema)]
pub struct SessionDetails {
    session: Session,
    parent: Option<Session>,
    subagents: Vec<Session>,
    forks: Vec<Session>,
    artifacts: Vec<Artifact>,
    /// The shell command that continues the session, where its tool has one.
    resume: Option<String>,
}

pub fn show(call: &Call, _: Nothing, _: Nothing) -> Answer<SessionDetails> {
    let (archive, catalog) = call.open()?;
    let session = parameters::session(call, &catalog)?;
    let is_fork =
        |other: &&Session| other.relation == Some(Relation::Fork) && other.parent.as_ref() == Some(&session.id);
    Ok(SessionDetails {
        session: session.clone(),
        parent: catalog.lineage(session).nth(1).cloned(),
        subagents: catalog.subagents(session).into_iter().cloned().collect(),
        forks: catalog.sessions.iter().filter(is_fork).cloned().collect(),
        artifacts: messages::artifacts(&archive, session)?,
        resume: crate::resume::command_line(session),
    })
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
    let (archive, catalog) = call.open()?;
    let session = parameters::session(call, &catalog)?;
    let mut slots = messages::outline(&archive, &catalog, session)?;
    slots.retain(|slot| extent.full || !matches!(slot.place.kind(), Some(Kind::Reasoning | Kind::Injected)));
    Ok(Export { markdown: export::markdown(&archive, session, &slots)? })
}
