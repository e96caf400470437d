//! Tombstones name what was forgotten and must never be imported again. Both databases hold every tombstone, so that
//! losing one file, or restoring an old copy of it, does not undo a `forget`.

use std::collections::{BTreeMap, HashSet};

use rusqlite::Connection;
use schema::{GroupId, Time};
use serde::{Deserialize, Serialize};

use super::archive::Archive;
use crate::base::error::Result;
use crate::base::ids;

/// The `tool` in the tombstone of a recorded event. Its `key` is the event's id.
pub const RECORDED_EVENT: &str = "recorded-event";

/// A forgotten log group or recorded event. This is also its form in a pushed index.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    pub tool: String,
    pub key: String,
    /// Where and when `forget` was run.
    pub machine: String,
    pub at: Time,
}

impl Tombstone {
    pub fn new(archive: &Archive, tool: &str, key: &str) -> Self {
        Self { tool: tool.to_owned(), key: key.to_owned(), machine: archive.settings.machine(), at: Time::now() }
    }

    pub fn group(&self) -> GroupId {
        ids::group(&self.tool, &self.key)
    }

    /// The event's id, if this is the tombstone of a recorded event.
    pub fn event(&self) -> Option<&str> {
        (self.tool == RECORDED_EVENT).then_some(&self.key)
    }

    /// The id of the forgotten session or event, as people saw it.
    pub fn id(&self) -> String {
        self.event().map_or_else(|| self.group().to_string(), str::to_owned)
    }
}

fn stored_in(db: &Connection) -> Result<Vec<Tombstone>> {
    let mut query = db.prepare_cached("SELECT tool, key, machine, at FROM tombstones")?;
    let rows = query.query_map([], |row| {
        Ok(Tombstone { tool: row.get("tool")?, key: row.get("key")?, machine: row.get("machine")?, at: row.get("at")? })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// In the order of tool and key.
pub fn all(archive: &Archive) -> Result<Vec<Tombstone>> {
    let both = stored_in(&archive.db)?.into_iter().chain(stored_in(&archive.recorded)?);
    Ok(both.map(|one| ((one.tool.clone(), one.key.clone()), one)).collect::<BTreeMap<_, _>>().into_values().collect())
}

pub fn groups(archive: &Archive) -> Result<HashSet<GroupId>> {
    Ok(all(archive)?.iter().map(Tombstone::group).collect())
}

/// Adds `new` to both databases, and copies over any tombstone that only one of them has. The sync lock must be held.
pub fn add(archive: &Archive, new: &[Tombstone]) -> Result<()> {
    let known = all(archive)?;
    for db in [&archive.recorded, &archive.db] {
        if new.is_empty() && stored_in(db)?.len() == known.len() {
            continue;
        }
        let transaction = db.unchecked_transaction()?;
        for Tombstone { tool, key, machine, at } in known.iter().chain(new) {
            db.prepare_cached("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?)")?
                .execute((tool, key, machine, at))?;
        }
        transaction.commit()?;
    }
    Ok(())
}
