//! Finds the sessions that contain copies of other sessions' text.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;
use schema::{Kind, Relation};

use crate::base::error::Result;
use crate::base::ids;
use crate::recall::events;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::messages;
use crate::store::messages::Messages;

/// The top-level sessions, other than `originals`, that share history with an original or were given text that cites
/// one.
pub fn find<'a>(archive: &Archive, catalog: &'a Catalog, originals: &[&'a Session]) -> Result<Vec<&'a Session>> {
    let Some(began) = originals.iter().map(|session| session.started_at).min() else { return Ok(Vec::new()) };
    let keys_of = |session: &'a Session| session.fork_keys.split_whitespace().chain([session.id.as_str()]);
    let family: HashSet<_> = originals.iter().flat_map(|session| keys_of(session)).collect();
    let going: HashSet<_> = originals.iter().map(|session| session.id.as_str()).collect();
    let mut events = events::ids_in(archive, catalog, originals)?;
    events.extend(going.iter().map(|id| (*id).to_owned()));
    let cited = events.iter().map(String::as_str);
    let citations = AhoCorasick::new(cited.map(ids::short))?;
    let (mut all, mut holders) = (catalog.all(archive)?, HashSet::new());
    for session in all.iter().filter(|session| !going.contains(&*session.id)) {
        let is_fork = session.relation == Some(Relation::Fork)
            && catalog.lineage(session).any(|above| going.contains(&*above.id));
        if is_fork
            || keys_of(session).any(|key| family.contains(key))
            || (session.updated_at >= began && was_told(archive, catalog, session, &citations)?)
        {
            holders.insert(catalog.root_session(session).unwrap_or(session).number);
        }
    }
    all.retain(|session| holders.contains(&session.number));
    Ok(all)
}

/// Whether the session was given text that cites an original. A context, a handoff or a search result cites sessions
/// and events by id, and appears in the log as an injected message.
fn was_told(archive: &Archive, catalog: &Catalog, session: &Session, citations: &AhoCorasick) -> Result<bool> {
    let mut reader = Messages::new(archive);
    for message_ref in messages::list_messages(archive, catalog, session)? {
        if message_ref.row_id.kind() == Some(Kind::Injected)
            && citations.is_match(&reader.read(message_ref.row_id)?.text[..])
        {
            return Ok(true);
        }
    }
    Ok(false)
}
