//! Finds one event by its id, without deriving all others.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use schema::{Event, EventKind};

use super::item::SHARED_WITH_MESSAGE;
use super::{History, Part, Request, select};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::extract::stored::Wanted;
use crate::recorded;

/// The event with this id, or unique start of an id.
pub fn find(archive: &Archive, catalog: &Catalog, id: &str) -> Result<Event> {
    let id = id.trim().to_ascii_lowercase();
    let mut requests = BTreeMap::new();
    for recorded in recorded::events(archive, &catalog.projects)? {
        if !id.is_empty() && recorded.event.id.starts_with(&id) {
            let mut request = Request { kinds: vec![recorded.event.kind], ..Request::default() };
            request.filter.project_key = Some(recorded.project.key);
            request.filter.since = Some(recorded.event.at);
            requests.insert(recorded.event.id, request);
        }
    }
    if !requests.contains_key(&id) {
        for (whole_id, kind, session) in derived(archive, catalog, &id)? {
            requests.insert(whole_id, Request { session: Some(session), kinds: vec![kind], ..Request::default() });
        }
    }
    if requests.len() > 1 {
        bail!("{id:?} fits {} events; give more of the id", requests.len());
    }
    if let Some((whole_id, request)) = requests.pop_first()
        && let Some(event) = select(archive, catalog, &request)?.into_iter().find(|event| event.id == whole_id)
    {
        return Ok(event);
    }
    bail!("no event's id starts with {id:?}; `session-memory events` and the context show the ids")
}

/// The ids that start with `id`, each with its event's kind and listed session.
fn derived<'a>(archive: &'a Archive, catalog: &'a Catalog, id: &str) -> Result<Vec<(String, EventKind, &'a Session)>> {
    let start = id.get(..SHARED_WITH_MESSAGE).and_then(|start| i64::from_str_radix(start, 16).ok());
    let Some(start) = start else { return Ok(Vec::new()) };
    let sql = "SELECT DISTINCT thread FROM facts WHERE (message >> (64 - ?1)) & ((1 << ?1) - 1) = ?2";
    let mut query = archive.db.prepare(sql)?;
    let (history, mut found) = (History::new(archive, catalog, &[])?, Vec::new());
    for thread in query.query_map((SHARED_WITH_MESSAGE * 4, start), |row| row.get(0))? {
        let Some(session) = catalog.by_number(thread?).and_then(|session| catalog.top(session)) else { continue };
        let events = history.items(&[Part::new(session, Wanted::All)], Vec::new())?.into_iter().map(|item| item.event);
        found.extend(events.filter(|event| event.id.starts_with(id)).map(|event| (event.id, event.kind, session)));
    }
    Ok(found)
}
