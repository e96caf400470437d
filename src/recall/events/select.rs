//! The events that a request asks for. Only as much history is folded as their statuses depend on.

use std::collections::{BTreeMap, HashMap, HashSet};

use schema::{Event, EventKind, SessionNumber, Status, Time};

use super::candidates::{self, Candidates};
use super::{History, Item, Part};
use crate::base::error::Result;
use crate::recall::filter::{Filter, admits_recorded};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session, sort_newest_first};
use crate::store::facts::Wanted;
use crate::store::project::Project;
use crate::store::recorded;
use crate::store::recorded::Recorded;
use crate::store::rollups::{self, Rollup};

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
    /// If set, the only sessions that are read of those that are rolled up.
    pub older_sessions: Option<Vec<SessionNumber>>,
}

/// Oldest first.
pub fn select(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Vec<Event>> {
    let history = History::new(archive, catalog, |session| request.filter.admits(session))?;
    let shared = request.session.map(|fork| history.shared(fork)).transpose()?.unwrap_or_default();
    let query = Query { archive, catalog, request, history, shared, rollups: rollups::all(archive)? };
    let limit = if request.limit == 0 { usize::MAX } else { request.limit };
    let mut tried = if request.limit == 0 { usize::MAX } else { FIRST_TRY };
    loop {
        let Candidates { sessions, horizon } = match request.session {
            Some(session) => {
                let top = catalog.root_session(session).filter(|top| request.filter.admits(top));
                Candidates { sessions: Vec::from_iter(top), horizon: None }
            }
            None => candidates::newest(archive, catalog, &query.rollups, request, tried)?,
        };
        let mut events = query.events(&sessions)?;
        events.drain(..events.len().saturating_sub(limit));
        if horizon.is_none_or(|horizon| events.len() == limit && events[0].at > horizon) {
            return Ok(events);
        }
        tried *= FIRST_TRY;
    }
}

/// The events of a project's recent sessions, of the `older` ones and what was recorded for it, oldest first and without
/// commands. In a project that has no rollup, all sessions are recent.
pub fn of_project(
    archive: &Archive,
    catalog: &Catalog,
    project: &Project,
    older: Vec<SessionNumber>,
) -> Result<Vec<Event>> {
    let kinds = EventKind::ALL.iter().copied().filter(|kind| *kind != EventKind::Command).collect();
    let filter = Filter::of_project(&project.key);
    select(archive, catalog, &Request { filter, kinds, older_sessions: Some(older), ..Request::default() })
}

struct Query<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    request: &'a Request<'a>,
    history: History<'a>,
    /// The parents of the fork that was asked for, each with the last position that it shares.
    shared: Vec<(&'a Session, u32)>,
    /// By project key.
    rollups: HashMap<String, Rollup>,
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
    fn events(&self, sessions: &[&'a Session]) -> Result<Vec<Event>> {
        let Self { archive, catalog, request, .. } = self;
        let (mut asked, mut shares) = (HashSet::new(), BTreeMap::<String, Share>::new());
        for &session in sessions.iter().chain(self.shared.iter().map(|(parent, _)| parent)) {
            if asked.insert(session.id.clone()) && session.is_listed() {
                // A session without a project stands alone.
                let share = shares.entry(session.project_key.as_ref().unwrap_or(&session.id).clone()).or_default();
                share.sessions.push(session);
                share.ask_from(session.started_at);
            }
        }
        for recorded in recorded::events(archive, &catalog.projects)? {
            let share = shares.entry(recorded.project.key.clone()).or_default();
            if admits_recorded(archive, catalog, &request.filter, &recorded)? && self.is_of_session(&recorded.event) {
                asked.insert(recorded.event.id.clone());
                share.ask_from(recorded.event.at);
            }
            share.recorded.push(recorded);
        }
        let mut events = Vec::new();
        for (key, mut share) in shares {
            let (Some(since), rollup) = (share.since, self.rollups.get(&key)) else { continue };
            if !self.wants_only_actions() {
                let since = Some(since).max(rollup.map(|rollup| rollup.until));
                let later = catalog.select(archive, &Filter { since, ..Filter::of_project(&key) })?;
                share.sessions.extend(later.into_iter().filter(|session| !asked.contains(&session.id)));
            }
            sort_newest_first(&mut share.sessions);
            let parts = share.sessions.iter().map(|session| self.part(session, asked.contains(&session.id)));
            let items = self.history.items(&parts.collect::<Vec<_>>(), share.recorded, rollup)?;
            events.extend(items.into_iter().filter(|item| self.admits(item, &asked)).map(|item| item.event));
        }
        events.sort_by_key(|event| event.at);
        Ok(events)
    }

    fn wants_only_actions(&self) -> bool {
        !self.request.kinds.is_empty() && self.request.kinds.iter().all(|kind| ACTIONS.contains(kind))
    }

    /// A session that was not asked for is read because it can change the status of what was.
    fn part(&self, session: &'a Session, is_asked: bool) -> Part<'a> {
        let Request { kinds, status, .. } = self.request;
        let wants_commands = status.is_none() && (kinds.is_empty() || kinds.contains(&EventKind::Command));
        let wanted = match self.wants_only_actions() {
            true => Wanted::Actions,
            false if is_asked && wants_commands => Wanted::All,
            false => Wanted::WithoutCommands,
        };
        Part { with_copies: is_asked && self.request.session.is_some(), ..Part::new(session, wanted) }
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
