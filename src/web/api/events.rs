use schema::{Author, Detail, Event, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parameters::{self, Limit};
use crate::events;
use crate::filter::Filters;
use crate::recorded::checked::{self, Applied};
use crate::recorded::{LONGEST_TEXT, NewEvent, Verdict};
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
    /// goal, decision, rule, discovery, todo, bug, blocker, next_action or checkpoint
    kind: String,
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct AppliedEvent {
    event: Event,
    /// False where the event already stood so.
    changed: bool,
}

impl From<Applied> for AppliedEvent {
    fn from(Applied { event, changed }: Applied) -> Self {
        Self { event, changed }
    }
}

pub fn record(call: &Call, recording: Recording) -> Answer<AppliedEvent> {
    let (archive, catalog) = call.open()?;
    parameters::project(&recording.project, &archive, &catalog)?;
    let new = NewEvent {
        kind: checked::kind(&recording.kind).map_err(Failure::invalid("kind"))?,
        text: &recording.text,
        author: Author::Person,
        tool: None,
        folder: &archive.settings.expand(&recording.project),
        session: None,
        detail: Detail::default(),
    };
    let at_fault = if is_acceptable(&recording.text) { "project" } else { "text" };
    Ok(checked::record(&archive, &catalog, new).map_err(Failure::invalid(at_fault))?.into())
}

fn is_acceptable(text: &str) -> bool {
    (1..=LONGEST_TEXT).contains(&text.trim().chars().count())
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

pub fn resolve(call: &Call, resolving: Resolving) -> Answer<AppliedEvent> {
    let (archive, catalog) = call.open()?;
    checked::check_id(call.part("event")).map_err(Failure::invalid("event"))?;
    let event = events::find(&archive, &catalog, call.part("event")).map_err(Failure::unknown("event"))?;
    let verdict = match resolving.verdict {
        NamedVerdict::Done => Verdict::Done,
        NamedVerdict::Dismissed => Verdict::Dismissed,
        NamedVerdict::Reopened => Verdict::Reopened,
    };
    let note = resolving.note.as_deref().filter(|note| !note.trim().is_empty());
    let at_fault = if note.is_none_or(is_acceptable) { "verdict" } else { "note" };
    let applied = checked::resolve(&archive, &catalog, event, verdict, note, Author::Person);
    Ok(applied.map_err(Failure::invalid(at_fault))?.into())
}
