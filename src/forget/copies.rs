//! Finds the sessions that hold copies of other sessions' words.

use std::collections::{HashMap, HashSet};

use aho_corasick::AhoCorasick;
use anyhow::Result;
use schema::{Kind, Relation};

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::messages::{self, Messages};
use crate::{events, ids};

/// The listed sessions, other than `originals`, that are forks or kin of one, or that this program told of one.
pub fn find<'a>(archive: &Archive, catalog: &'a Catalog, originals: &[&'a Session]) -> Result<Vec<&'a Session>> {
    let Some(began) = originals.iter().map(|session| session.started_at).min() else { return Ok(Vec::new()) };
    let mut query = archive.db.prepare("SELECT id, id || ' ' || marks FROM threads")?;
    let marks: HashMap<String, String> = query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let marks_of = |session: &Session| marks.get(&session.id).into_iter().flat_map(|marks| marks.split_whitespace());
    let family: HashSet<_> = originals.iter().flat_map(|session| marks_of(session)).collect();
    let going: HashSet<_> = originals.iter().map(|session| session.id.as_str()).collect();
    let mut events = events::select(archive, catalog, &events::Request::default())?;
    events.retain(|event| event.session.as_deref().is_some_and(|session| going.contains(session)));
    let cited = going.iter().copied().chain(events.iter().map(|event| event.id.as_str()));
    let citations = AhoCorasick::new(cited.map(ids::short))?;
    let mut holders = HashSet::new();
    for session in catalog.sessions.iter().filter(|session| !going.contains(&*session.id)) {
        let is_fork = session.relation == Some(Relation::Fork)
            && catalog.lineage(session).any(|above| going.contains(&*above.id));
        if is_fork
            || marks_of(session).any(|mark| family.contains(mark))
            || (session.updated_at >= began && was_told(archive, catalog, session, &citations)?)
        {
            holders.insert(catalog.top(session).unwrap_or(session).number);
        }
    }
    Ok(catalog.sessions.iter().filter(|session| holders.contains(&session.number)).collect())
}

/// A context, a handoff or a search result names its sessions and events by their ids, and comes back in the log as an injected message.
fn was_told(archive: &Archive, catalog: &Catalog, session: &Session, citations: &AhoCorasick) -> Result<bool> {
    let mut reader = Messages::new(archive);
    for slot in messages::outline(archive, catalog, session)? {
        if slot.place.kind() == Some(Kind::Injected) && citations.is_match(&reader.read(slot.place)?.text) {
            return Ok(true);
        }
    }
    Ok(false)
}
