//! Listing, finding and searching events.

use schema::{Event, EventKind, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::sessions::in_another_project;
use super::{FilterArgs, Project, Snapshot};
use crate::base::error::Result;
use crate::recall::event_projects::EventProjects;
use crate::recall::{events, search};
use crate::store::rollups;

/// The kinds that explain why things are as they are.
const MEMORY_KINDS: [EventKind; 4] =
    [EventKind::Decision, EventKind::Rule, EventKind::Discovery, EventKind::Checkpoint];

/// Of the sessions that are rolled up, only those are searched for memories whose transcripts match best.
const OLDER_SESSIONS: usize = 200;

pub struct EventQuery<'a> {
    pub filters: &'a FilterArgs,
    /// If set, only the events of the session with this id, and of its subagents.
    pub session: Option<&'a str>,
    /// All kinds if empty.
    pub kinds: Vec<EventKind>,
    pub status: Option<Status>,
    /// How many of the newest to keep; 0 for all.
    pub limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct EventList {
    events: Vec<ProjectEvent>,
    /// How many pass the filters.
    total: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ProjectEvent {
    #[serde(flatten)]
    pub event: Event,
    /// The root folder of its project.
    pub project: Option<String>,
}

pub struct MemoryHits {
    pub hits: Vec<ProjectEvent>,
    /// Whether the best hit lacks a word of the query.
    pub is_partial: bool,
}

impl Snapshot {
    /// Oldest first.
    pub fn events(&self, query: EventQuery) -> Result<Vec<Event>> {
        let request = events::Request {
            filter: query.filters.resolve(&self.archive, &self.catalog)?,
            session: query.session.map(|name| self.catalog.find(&self.archive, name)).transpose()?,
            kinds: query.kinds,
            status: query.status,
            limit: query.limit,
            older_sessions: None,
        };
        events::select(&self.archive, &self.catalog, &request)
    }

    /// Like `events`, but skips the newest `offset` events and gives the total, for which all must be read.
    pub fn event_page(&self, query: EventQuery, offset: usize) -> Result<EventList> {
        let limit = query.limit;
        let mut events = self.events(EventQuery { limit: 0, ..query })?;
        let total = events.len();
        events.truncate(total.saturating_sub(offset));
        events.drain(..events.len().saturating_sub(limit));
        Ok(EventList { events: self.with_projects(events)?, total })
    }

    pub fn with_projects(&self, events: Vec<Event>) -> Result<Vec<ProjectEvent>> {
        let projects = EventProjects::load(&self.archive, &self.catalog)?;
        Ok(events
            .into_iter()
            .map(|event| ProjectEvent { project: projects.root(&event).map(str::to_owned), event })
            .collect())
    }

    /// Searches decisions, rules, discoveries and checkpoints, best first. With no words, the newest come first.
    pub fn search_memory(&self, words: &str, project: Option<&Project>) -> Result<MemoryHits> {
        let mut request = events::Request { kinds: MEMORY_KINDS.to_vec(), ..Default::default() };
        request.filter.project_key = project.map(|project| project.key.clone());
        if !rollups::all(&self.archive)?.is_empty() {
            let matching =
                search::Matching::find(&self.archive, &self.catalog, &search::Request::new(words, &request.filter))?;
            request.older_sessions = Some(matching.sessions().take(OLDER_SESSIONS).collect());
        }
        let mut events = events::select(&self.archive, &self.catalog, &request)?;
        events.reverse();
        let (found, is_partial) = search::rank_events(events, words)?;
        Ok(MemoryHits { hits: self.with_projects(found)?, is_partial })
    }

    /// The event whose id starts with `id`. With a `project`, one that belongs to another is refused.
    pub(super) fn find_event(&self, id: &str, project: Option<&Project>) -> Result<Event> {
        let event = events::find(&self.archive, &self.catalog, id)?;
        let Some(project) = project else { return Ok(event) };
        let projects = EventProjects::load(&self.archive, &self.catalog)?;
        match projects.root(&event).filter(|_| !projects.is_in(&event, project)) {
            Some(root) => Err(in_another_project("event", id, root)),
            None => Ok(event),
        }
    }
}
