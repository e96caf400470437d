use schema::Status;
use schemars::JsonSchema;
use serde::Deserialize;

use super::limit::Limit;
use crate::app::{Actor, Applied, EventList, EventQuery, FilterArgs, Verdict, recordable_kind};
use crate::web::failure::{Answer, Failure};
use crate::web::route::{Call, Nothing};

#[derive(Deserialize, JsonSchema)]
pub struct Selection {
    /// Only this session, with its subagents
    session: Option<String>,
    /// Only these kinds, separated by commas
    kind: Option<String>,
    /// Only this status
    status: Option<Status>,
    #[serde(default)]
    limit: Limit<50>,
    /// How many of the newest events to skip
    #[serde(default)]
    offset: usize,
}

pub fn list(call: &Call, filters: FilterArgs, selection: Selection) -> Answer<EventList> {
    let kinds = selection.kind.iter().flat_map(|kinds| kinds.split(',')).map(|kind| kind.trim().parse());
    let kinds = kinds.collect::<Result<_, _>>().map_err(|error| Failure::bad("kind", error))?;
    let (session, status, limit) = (selection.session.as_deref(), selection.status, selection.limit.0);
    Ok(call.open()?.event_page(EventQuery { filters: &filters, session, kinds, status, limit }, selection.offset)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    /// Any folder of the project
    project: String,
    /// goal, decision, rule, discovery, todo, bug, blocker, next_action or checkpoint
    kind: String,
    text: String,
}

pub fn record(call: &Call, recording: Recording) -> Answer<Applied> {
    let kind = recordable_kind(&recording.kind)?;
    Ok(call.open()?.recorder(Actor::Person).record(recording.project.as_ref(), kind, &recording.text)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resolving {
    #[serde(default)]
    verdict: NamedVerdict,
    /// Why
    note: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum NamedVerdict {
    #[default]
    Done,
    Dismissed,
    Reopened,
}

pub fn resolve(call: &Call, resolving: Resolving) -> Answer<Applied> {
    let verdict = match resolving.verdict {
        NamedVerdict::Done => Verdict::Done,
        NamedVerdict::Dismissed => Verdict::Dismissed,
        NamedVerdict::Reopened => Verdict::Reopened,
    };
    Ok(call.open()?.recorder(Actor::Person).resolve(call.part("event"), None, verdict, resolving.note.as_deref())?)
}

pub fn undo(call: &Call, _: Nothing) -> Answer<Applied> {
    Ok(call.open()?.recorder(Actor::Person).undo(call.part("event"))?)
}
