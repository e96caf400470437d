//! Events: the facts worth showing and what was recorded, each with the status that later events give it.

use anyhow::{Result, bail};
use schema::{Event, EventKind, Origin, Status};

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::filter::Filter;
use crate::ids;
use crate::project::Project;
use crate::recorded::{self, Verdict};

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
    let mut events = Vec::new();
    let mut query =
        archive.db.prepare("SELECT kind, message, at, author, text, detail, slot FROM facts WHERE thread = ?")?;
    for session in &catalog.sessions {
        let Some(top) = catalog.top(session).filter(|top| request.filter.admits(top)) else { continue };
        if request.session.is_some_and(|wanted| wanted.id != top.id && wanted.id != session.id) {
            continue;
        }
        let mut rows = query.query([session.number])?;
        while let Some(row) = rows.next()? {
            let message = ids::hex(row.get(1)?);
            events.push(Event {
                id: ids::hex(ids::hash(&[&message, &row.get::<_, i64>(6)?.to_string()])),
                kind: row.get(0)?,
                text: row.get(4)?,
                status: None,
                cause: None,
                origin: Origin::Derived,
                author: row.get(3)?,
                tool: Some(session.tool.clone()),
                session: Some(session.id.clone()),
                message: Some(message),
                at: row.get(2)?,
                detail: serde_json::from_str(row.get_ref(5)?.as_str_or_null()?.unwrap_or("{}"))?,
            });
        }
    }
    let recorded = recorded::events(archive, &catalog.projects)?.into_iter().filter(|recorded| {
        request.filter.project_key.as_ref().is_none_or(|key| *key == recorded.project.key)
            && request.session.is_none_or(|session| recorded.event.session.as_ref() == Some(&session.id))
    });
    events.extend(recorded.map(|recorded| recorded.event));
    let resolutions = recorded::resolutions(archive)?;
    for event in &mut events {
        let verdict = resolutions.iter().rfind(|resolution| resolution.event == event.id).map(|found| found.verdict);
        event.status = match (verdict, event.kind) {
            (Some(Verdict::Done), _) => Some(Status::Done),
            (Some(Verdict::Dismissed), _) => Some(Status::Superseded),
            (_, EventKind::Goal | EventKind::Decision | EventKind::Rule) => Some(Status::Current),
            (_, kind) => kind.is_work().then_some(Status::Open),
        };
    }
    events.retain(|event| request.kinds.is_empty() || request.kinds.contains(&event.kind));
    events.retain(|event| request.status.is_none() || event.status == request.status);
    events.sort_by_key(|event| event.at);
    if request.limit > 0 {
        events.drain(..events.len().saturating_sub(request.limit));
    }
    Ok(events)
}

/// All of a project's events, oldest first.
pub fn of_project(archive: &Archive, catalog: &Catalog, project: &Project) -> Result<Vec<Event>> {
    let mut request = Request::default();
    request.filter.project_key = Some(project.key.clone());
    select(archive, catalog, &request)
}

/// The event with this id, or unique start of an id.
pub fn find(archive: &Archive, catalog: &Catalog, id: &str) -> Result<Event> {
    let id = id.trim().to_ascii_lowercase();
    let mut found = select(archive, catalog, &Request::default())?;
    found.retain(|event| !id.is_empty() && event.id.starts_with(&id));
    match found.len() {
        1 => Ok(found.remove(0)),
        0 => bail!("no event's id starts with {id:?}; `session-memory events` and the context show the ids"),
        several => bail!("{id:?} fits {several} events; give more of the id"),
    }
}
