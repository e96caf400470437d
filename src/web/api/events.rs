use schema::{Author, Detail, Event, EventKind, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parameters::{self, Limit};
use crate::events;
use crate::filter::Filters;
use crate::recorded::{self, NewEvent, Verdict};
use crate::web::failure::{Answer, Failure};
use crate::web::route::Call;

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

#[derive(Serialize, JsonSchema)]
pub struct EventList {
    events: Vec<Event>,
    /// How many pass the filters.
    total: usize,
}

pub fn list(call: &Call, filters: Filters, selection: Selection) -> Answer<EventList> {
    let (archive, catalog) = call.open()?;
    let kinds = selection.kind.iter().flat_map(|kinds| kinds.split(',')).map(|kind| kind.trim().parse());
    let session = selection.session.as_deref().map(|name| catalog.find(name));
    let request = events::Request {
        filter: parameters::filter(&filters, &archive, &catalog)?,
        session: session.transpose().map_err(Failure::unknown("session"))?,
        kinds: kinds.collect::<Result<_, _>>().map_err(|error| Failure::bad("kind", error))?,
        status: selection.status,
        limit: 0,
    };
    let mut events = events::select(&archive, &catalog, &request)?;
    let total = events.len();
    events.truncate(total.saturating_sub(selection.offset));
    events.drain(..events.len().saturating_sub(selection.limit.0));
    Ok(EventList { events, total })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    /// Any folder of the project
    project: String,
    kind: EventKind,
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct OneEvent {
    event: Event,
}

pub fn record(call: &Call, recording: Recording) -> Answer<OneEvent> {
    let (archive, catalog) = call.open()?;
    parameters::project(&recording.project, &archive, &catalog)?;
    let Recording { kind, text, project } = &recording;
    if matches!(
        kind,
        EventKind::Checkpoint | EventKind::Commit | EventKind::FileChange | EventKind::Command | EventKind::TestResult
    ) {
        return Err(Failure::bad("kind", format!("a {kind} cannot be recorded here")));
    }
    let folder = &archive.settings.expand(project);
    let detail = Detail::default();
    let new = NewEvent { kind: *kind, text, author: Author::Person, tool: None, folder, session: None, detail };
    Ok(OneEvent { event: recorded::append(&archive, &catalog.projects, new).map_err(Failure::invalid("text"))? })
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

pub fn resolve(call: &Call, resolving: Resolving) -> Answer<OneEvent> {
    let (archive, catalog) = call.open()?;
    let event = events::find(&archive, &catalog, call.part("event")).map_err(Failure::unknown("event"))?;
    if event.status.is_none() {
        return Err(Failure::bad("event", format!("a {} has no status to change", event.kind)));
    }
    let verdict = match resolving.verdict {
        NamedVerdict::Done => Verdict::Done,
        NamedVerdict::Dismissed => Verdict::Dismissed,
        NamedVerdict::Reopened => Verdict::Reopened,
    };
    recorded::resolve(&archive, &event, verdict, resolving.note.as_deref(), Author::Person)
        .map_err(Failure::invalid("note"))?;
    Ok(OneEvent { event: events::find(&archive, &catalog, &event.id)? })
}
