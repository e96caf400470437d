//! The sessions whose rows in the catalog are out of date. They are marked in the transaction that changes them.

use std::collections::HashSet;

use rusqlite::Connection;
use schema::{GroupId, SessionNumber};

use crate::base::error::Result;

pub fn mark(db: &Connection, session: SessionNumber) -> Result<()> {
    db.prepare_cached("INSERT OR IGNORE INTO catalog_due VALUES (?)")?.execute([session])?;
    Ok(())
}

/// Marks a change of what was observed for a log group. Even if that has no session, other sessions' projects may change.
pub fn mark_observed(db: &Connection, group: GroupId) -> Result<()> {
    mark(db, SessionNumber::default())?;
    let mut query = db.prepare_cached("SELECT number FROM threads WHERE unit = ?")?;
    query.query_map([group], |row| row.get("number"))?.try_for_each(|number| mark(db, number?))
}

pub fn any(db: &Connection) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM catalog_due")?.exists([])?)
}

/// Returns the marked sessions, and unmarks them.
pub fn take(db: &Connection) -> Result<HashSet<SessionNumber>> {
    let mut query = db.prepare_cached("DELETE FROM catalog_due RETURNING thread")?;
    Ok(query.query_map([], |row| row.get("thread"))?.collect::<Result<_, _>>()?)
}
