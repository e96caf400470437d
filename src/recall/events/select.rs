//! The events that a request asks for. Only as much history is folded as their statuses depend on.

use std::collections::{BTreeMap, HashSet};

use schema::{Event, EventKind, Status, Time};

use super::{History, Item, Part};
use crate::base::error::Result;
use crate::recall::filter::Filter;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::facts::Wanted;
use crate::store::project::Project;
use crate::store::recorded;
use crate::store::recorded::Recorded;

/// How many of the latest sessions are tried first for a limited number of events, and by how much that then grows.
const FIRST_TRY: usize = 8;

/// The kinds that have no status.
const ACTIONS: [EventKind; 4] = [EventKind::Command, EventKind::FileChange, EventKind::Commit, EventKind::TestResult];

#[derive(Default)]
pub struct Request<'a> {
    pub filter: Filter,
    /// Only this session, with its subagents and the history that it shares as a fork.
    pub session: Option<&'a Session>,
    /// All kinds if empty.
    pub kinds: Vec<EventKind>,
    pub status: Option<Status>,
    /// How many of the newest to keep; 0 for all.
    pub limit: usize,
}

/// Oldest first.
pub fn select(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Vec<Event>> {
    let mut sessions = request.filter.sessions(catalog);
    let history = History::new(archive, catalog, &sessions)?;
    if let Some(session) = request.session {
        let top = catalog.root_session(session);
        sessions.retain(|listed| top.is_some_and(|top| top.number == listed.number));
    }
    let shared = request.session.map(|fork| history.shared(fork)).transpose()?.unwrap_or_default();
    let query = Query { archive, catalog, request, history, shared };
    if request.limit == 0 {
        return query.events(&sessions);
    }
    let mut tried = FIRST_TRY;
    loop {
        let (newer, older) = sessions.split_at(tried.min(sessions.len()));
        let mut events = query.events(newer)?;
        events.drain(..events.len().saturating_sub(request.limit));
        if older.first().is_none_or(|next| events.len() == request.limit && events[0].at > next.updated_at) {
            return Ok(events);
        }
        tried *= FIRST_TRY;
    }
}

/// All of a project's events, oldest first.
pub fn of_project(archive: &Archive, catalog: &Catalog, project: &Project) -> Result<Vec<Event>> {
    let mut request = Request::default();
    request.filter.project_key = Some(project.key.clone());
    select(archive, catalog, &request)
}

struct Query<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    request: &'a Request<'a>,
    history: History<'a>,
    /// The parents of the fork that was asked for, each with the last position that it shares.
    shared: Vec<(&'a Session, u32)>,
}

/// One project's share of a request.
#[derive(Default)]
struct Share<'a> {
    sessions: Vec<&'a Session>,
    recorded: Vec<Recorded>,
    /// The time from which the project's events are asked for, if any are.
    since: Option<Time>,
}

impl Share<'_> {
    fn ask_from(&mut self, time: Time) {
        self.since = Some(self.since.map_or(time, |since| since.min(time)));
    }
}

impl<'a> Query<'a> {
    /// The events of these listed sessions, and the recorded ones.
    fn events(&self, sessions: &[&Session]) -> Result<Vec<Event>> {
        let parents = self.shared.iter().map(|(parent, _)| parent);
        let mut asked: HashSet<_> = sessions.iter().chain(parents).map(|session| session.id.clone()).collect();
        let mut shares = BTreeMap::<String, Share>::new();
        for session in self.catalog.top_level() {
            let share = shares.entry(session.project_key.as_ref().unwrap_or(&session.id).clone()).or_default();
            share.sessions.push(session);
            if asked.contains(&session.id) {
                share.ask_from(session.started_at);
            }
        }
        for recorded in recorded::events(self.archive, &self.catalog.projects)? {
            let share = shares.entry(recorded.project.key.clone()).or_default();
            if self.request.filter.admits_recorded(self.catalog, &recorded) && self.is_of_session(&recorded.event) {
                asked.insert(recorded.event.id.clone());
                share.ask_from(recorded.event.at);
            }
            share.recorded.push(recorded);
        }
        let mut events = Vec::new();
        for share in shares.into_values() {
            let Some(since) = share.since else { continue };
            let parts =
                share.sessions.iter().filter_map(|session| self.part(session, asked.contains(&session.id), since));
            let items = self.history.items(&parts.collect::<Vec<_>>(), share.recorded)?;
            events.extend(items.into_iter().filter(|item| self.admits(item, &asked)).map(|item| item.event));
        }
        events.sort_by_key(|event| event.at);
        Ok(events)
    }

    /// A session that was not asked for is read only if it can change the status of what was.
    fn part(&self, session: &'a Session, is_asked: bool, since: Time) -> Option<Part<'a>> {
        let Request { kinds, status, .. } = self.request;
        let wants_commands = status.is_none() && (kinds.is_empty() || kinds.contains(&EventKind::Command));
        let wanted = if !kinds.is_empty() && kinds.iter().all(|kind| ACTIONS.contains(kind)) {
            is_asked.then_some(Wanted::Actions)
        } else if is_asked && wants_commands {
            Some(Wanted::All)
        } else {
            (is_asked || session.updated_at >= since).then_some(Wanted::WithoutCommands)
        };
        Some(Part { with_copies: is_asked && self.request.session.is_some(), ..Part::new(session, wanted?) })
    }

    /// `asked` holds the ids of sessions and of recorded events.
    fn admits(&self, item: &Item, asked: &HashSet<String>) -> bool {
        let (event, Request { kinds, status, filter, .. }) = (&item.event, self.request);
        let is_shared =
            |(parent, until): &(&Session, u32)| event.session.as_ref() == Some(&parent.id) && item.position <= *until;
        let is_asked = if item.is_recorded() {
            asked.contains(&event.id)
        } else {
            let is_own = item.owner.as_ref().is_some_and(|owner| asked.contains(owner)) && self.is_of_session(event);
            is_own || self.shared.iter().any(is_shared)
        };
        is_asked
            && (kinds.is_empty() || kinds.contains(&event.kind))
            && (status.is_none() || event.status == *status)
            && filter.since.is_none_or(|since| event.at >= since)
            && filter.until.is_none_or(|until| event.at < until)
    }

    /// Whether the event is of the session that was asked for, or of a subagent under it.
    fn is_of_session(&self, event: &Event) -> bool {
        let Some(wanted) = self.request.session else { return true };
        let Some(own) = event.session.as_deref().and_then(|id| self.catalog.get(id)) else { return false };
        let mut delegated = self.catalog.lineage(own).take_while(|above| above.is_delegated());
        own.id == wanted.id || delegated.any(|above| above.parent.as_ref() == Some(&wanted.id))
    }
}
