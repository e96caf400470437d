//! Removes forgotten sessions for good.
//!
//! The tombstone is written first, and nothing else has to survive a kill: `finish` completes the removal from the
//! tombstones, in steps that are safe to repeat.

mod forks;
mod vectors;

use std::collections::HashSet;

use rusqlite::Connection;
use schema::GroupId;

use super::derive;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::groups::{self, LogGroup};
use crate::store::lock::Lock;
use crate::store::project::observations;
use crate::store::recorded::rows::{self, EventRow, ResolutionRow};
use crate::store::tombstones::{self, Tombstone};
use crate::store::{catalog, rollups, scrub, seen, sessions};

/// Adds the `new` tombstones and removes what they name. No later sync imports it again. No transaction may be open.
pub fn purge(archive: &Archive, lock: &Lock, new: &[Tombstone]) -> Result<()> {
    tombstones::add(archive, new)?;
    finish(archive, lock)
}

/// Removes whatever has a tombstone and is still in the archive. If there is nothing, it writes nothing.
pub fn finish(archive: &Archive, _lock: &Lock) -> Result<()> {
    let mut forgotten = tombstones::groups(archive)?;
    if forgotten.is_empty() {
        return Ok(());
    }
    let mut still_here = Vec::new();
    for &group in &forgotten {
        still_here.extend(groups::exists(&archive.db, group)?.then_some(group));
    }
    if !still_here.is_empty() {
        // Forks and subagents are known only once their logs are derived.
        forks::derive_due(archive)?;
    }
    let subagents = add_subagents(&archive.db, &mut forgotten)?;
    let of_subagents: Vec<_> = subagents.iter().map(|group| Tombstone::new(archive, &group.tool, &group.key)).collect();
    tombstones::add(archive, &of_subagents)?;
    still_here.extend(subagents.iter().map(|group| group.id));
    remove_recorded(archive, &forgotten)?;
    if !still_here.is_empty() {
        let transaction = archive.db.unchecked_transaction()?;
        forks::copy_history_to_forks(archive, &forgotten)?;
        still_here.iter().try_for_each(|group| remove_group(&archive.db, *group))?;
        catalog::refresh(archive)?;
        scrub::schedule(archive, scrub::Database::Archive)?;
        transaction.commit()?;
    }
    vectors::remove(archive, &forgotten)?;
    scrub::run(archive)
}

/// Adds the subagents of `groups` to the set, at any depth, and returns the added ones. The catalog is not enough for
/// this: a subagent may have been read after its parent was forgotten, or have no messages.
pub fn add_subagents(db: &Connection, groups: &mut HashSet<GroupId>) -> Result<Vec<LogGroup>> {
    let (delegations, mut found) = (sessions::delegations(db)?, Vec::new());
    loop {
        let (parents, before) = (session_ids(groups), found.len());
        for (group, _) in delegations.iter().filter(|(group, parent)| parents.contains(parent) && groups.insert(*group))
        {
            found.push(LogGroup::load(db, *group)?);
        }
        if found.len() == before {
            return Ok(found);
        }
    }
}

fn session_ids(groups: &HashSet<GroupId>) -> HashSet<String> {
    groups.iter().map(GroupId::to_string).collect()
}

/// Removes what was recorded in these groups' sessions, single events with a tombstone, and the verdicts on either.
fn remove_recorded(archive: &Archive, groups: &HashSet<GroupId>) -> Result<()> {
    let mut sessions = session_ids(groups);
    // A subagent inside its parent's log has a session id of its own, which is not the group's.
    for group in groups {
        sessions.extend(sessions::in_group(&archive.db, *group)?.into_keys());
    }
    let is_forgotten = |session: &Option<String>| session.as_ref().is_some_and(|session| sessions.contains(session));
    let (tombstones, events, resolutions) =
        (tombstones::all(archive)?, EventRow::all(&archive.recorded)?, ResolutionRow::all(&archive.recorded)?);
    let mut gone: HashSet<_> = tombstones.iter().filter_map(Tombstone::event).collect();
    gone.extend(events.iter().filter(|event| is_forgotten(&event.session)).map(|event| &*event.id));
    let due_resolutions = resolutions.iter().filter(|one| is_forgotten(&one.session) || gone.contains(&*one.event));
    let due_events = events.iter().map(|event| &*event.id).filter(|id| gone.contains(id));
    let due: Vec<_> = due_resolutions.map(|one| &*one.id).chain(due_events).collect();
    if !due.is_empty() {
        // A rollup holds the notes of verdicts, and row ids that the removal changes.
        if !rollups::project_keys(&archive.db)?.is_empty() {
            scrub::schedule(archive, scrub::Database::Archive)?;
            rollups::clear(&archive.db)?;
        }
        scrub::schedule(archive, scrub::Database::Recorded)?;
        rows::remove(&archive.recorded, &due)?;
    }
    Ok(())
}

fn remove_group(db: &Connection, group: GroupId) -> Result<()> {
    derive::remove_group(db, group)?;
    seen::remove_sightings(db, group)?;
    observations::remove_group(db, group)?;
    groups::remove(db, group)
}
