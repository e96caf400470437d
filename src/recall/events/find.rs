//! Finds one event by its id, without deriving all others.

use std::collections::{BTreeMap, HashSet};

use schema::{Event, EventKind};

use super::item::SHARED_WITH_MESSAGE;
use super::{History, Part, Request, curated, select};
use crate::base::error::{Error, Result};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::facts::Wanted;
use crate::store::{facts, recorded};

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
        for (whole_id, kind, session) in
            [derived(archive, catalog, &id)?, curated::find(archive, catalog, &id)?].concat()
        {
            requests.insert(whole_id, Request { session: Some(session), kinds: vec![kind], ..Request::default() });
        }
    }
    if requests.len() > 1 {
        return Err(Error::ambiguous("event", format!("{id:?} fits {} events", requests.len())));
    }
    if let Some((whole_id, request)) = requests.pop_first()
        && let Some(event) = select(archive, catalog, &request)?.into_iter().find(|event| event.id == whole_id)
    {
        return Ok(event);
    }
    let error = Error::not_found("event", format!("no event's id starts with {id:?}"));
    Err(error.with_hint("`session-memory events` and the context show the ids"))
}

/// The ids that start with `id`, each with its event's kind and listed session.
fn derived<'a>(archive: &'a Archive, catalog: &'a Catalog, id: &str) -> Result<Vec<(String, EventKind, &'a Session)>> {
    let start = id.get(..SHARED_WITH_MESSAGE).and_then(|start| i64::from_str_radix(start, 16).ok());
    let Some(start) = start else { return Ok(Vec::new()) };
    let (history, mut found) = (History::new(archive, catalog, |_| false)?, Vec::new());
    for number in facts::sessions_quoting(&archive.db, start, SHARED_WITH_MESSAGE * 4)? {
        let Some(session) = catalog.load(archive, [number])?.pop().and_then(|session| catalog.root_session(session))
        else {
            continue;
        };
        let events =
            history.items(&[Part::new(session, Wanted::All)], Vec::new(), None)?.into_iter().map(|item| item.event);
        found.extend(events.filter(|event| event.id.starts_with(id)).map(|event| (event.id, event.kind, session)));
    }
    Ok(found)
}

/// The ids of the events that were derived from these sessions, or recorded in them.
pub fn ids_in(archive: &Archive, catalog: &Catalog, sessions: &[&Session]) -> Result<Vec<String>> {
    let (history, mut events) = (History::new(archive, catalog, |_| true)?, Vec::new());
    for session in sessions.iter().filter(|session| session.is_listed()) {
        let items = history.items(&[Part::new(session, Wanted::All)], Vec::new(), None)?;
        events.extend(items.into_iter().map(|item| item.event.id));
    }
    let ids: HashSet<_> = sessions.iter().map(|session| &session.id).collect();
    let recorded = recorded::events(archive, &catalog.projects)?.into_iter().map(|recorded| recorded.event);
    events.extend(recorded.filter(|event| event.session.as_ref().is_some_and(|id| ids.contains(id))).map(|it| it.id));
    Ok(events)
}
