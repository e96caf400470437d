//! The tables `rollups` and `statuses`: what a project's older sessions add up to, so that an answer reads only its
//! recent sessions and the few older ones that it shows. `recall::rollup` makes them.

use std::collections::{HashMap, HashSet};

use rusqlite::{Connection, named_params};
use schema::{EventKind, SessionNumber, Status, Time};

use super::archive::Archive;
use super::recorded::rows::Watermark;
use crate::base::error::Result;
use crate::base::ids;

#[derive(Clone)]
pub struct Rollup {
    id: i64,
    /// Sessions that ended before this time are rolled up. The others are recent.
    pub until: Time,
    /// Whether a session has changed that it covers. Until it is made again, it answers as it is.
    pub is_due: bool,
    /// How much of `recorded.db` it took into account.
    pub seen: Watermark,
}

/// An event as it stood at a rollup's `until`.
pub struct StatusRow {
    /// The listed session that it is derived from. `None` for a recorded event.
    pub session: Option<SessionNumber>,
    pub event: String,
    pub kind: EventKind,
    pub at: Time,
    pub status: Option<Status>,
    pub cause: Option<String>,
    /// Its worth to a context, where that does not fade with age.
    pub worth: Option<i32>,
    /// In how many sessions the person gave this instruction.
    pub times: Option<u32>,
}

/// Which events are looked for.
pub struct Sought<'a> {
    pub kinds: &'a [EventKind],
    /// Whether only those that stand, or only those that do not.
    pub stands: Option<bool>,
    pub since: Option<Time>,
    pub until: Option<Time>,
}

/// A rollup that was made under other settings could show what is hidden now, so it is not used.
fn config_hash(archive: &Archive) -> i64 {
    let config = &archive.settings.config;
    let patterns: Vec<_> = config.secret_patterns.iter().map(|pattern| pattern.0.as_str()).collect();
    ids::hash(&[&format!("{:?}", (&config.exclude, &config.same_project, patterns))])
}

/// By project key.
pub fn all(archive: &Archive) -> Result<HashMap<String, Rollup>> {
    let mut query = archive.db.prepare_cached(
        "SELECT project_key, id, until, is_due, events_seen, resolutions_seen FROM rollups WHERE config = ?",
    )?;
    let rows = query.query_map([config_hash(archive)], |row| {
        let seen = Watermark { events: row.get("events_seen")?, resolutions: row.get("resolutions_seen")? };
        let rollup = Rollup { id: row.get("id")?, until: row.get("until")?, is_due: row.get("is_due")?, seen };
        Ok((row.get("project_key")?, rollup))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn project_keys(db: &Connection) -> Result<HashSet<String>> {
    let mut query = db.prepare_cached("SELECT project_key FROM rollups")?;
    Ok(query.query_map([], |row| row.get("project_key"))?.collect::<Result<_, _>>()?)
}

impl Rollup {
    /// The JSON that was saved with it.
    pub fn activity(&self, db: &Connection) -> Result<String> {
        Ok(db.query_row("SELECT activity FROM rollups WHERE id = ?", [self.id], |row| row.get("activity"))?)
    }

    /// Notes that what was recorded up to `seen` does not concern it.
    pub fn note_seen(&self, db: &Connection, seen: Watermark) -> Result<()> {
        let sql = "UPDATE rollups SET events_seen = ?, resolutions_seen = ? WHERE id = ?";
        db.execute(sql, (seen.events, seen.resolutions, self.id))?;
        Ok(())
    }

    pub fn has_recorded_event(&self, db: &Connection, event: &str) -> Result<bool> {
        let mut query = db.prepare_cached("SELECT 1 FROM statuses WHERE rollup = ? AND thread = 0 AND event = ?")?;
        Ok(query.exists((self.id, event))?)
    }

    /// Of a listed session's events, or of the recorded ones, those that are closed or repeated.
    pub fn statuses(&self, db: &Connection, session: Option<SessionNumber>) -> Result<Vec<StatusRow>> {
        let mut query = db.prepare_cached(
            "SELECT event, kind, at, status, cause, worth, times FROM statuses
             WHERE rollup = ? AND thread = ? AND (NOT stands OR times NOT NULL)",
        )?;
        let rows = query.query_map((self.id, session.unwrap_or_default()), |row| {
            let (event, kind, at, status, cause, worth, times) = row.try_into()?;
            Ok(StatusRow { session, event, kind, at, status, cause, worth, times })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The session and the time of each of the newest `limit` derived events that are sought, newest first.
    pub fn newest(&self, db: &Connection, sought: &Sought, limit: usize) -> Result<Vec<(SessionNumber, Time)>> {
        let mut query = db.prepare_cached(
            "SELECT thread, at FROM statuses INDEXED BY statuses_by_kind
             WHERE rollup = :rollup AND kind = :kind AND stands = :stands AND at >= :since AND at < :until AND thread > 0
             ORDER BY at DESC LIMIT :limit",
        )?;
        let (since, until, mut found) =
            (sought.since.unwrap_or_default(), sought.until.unwrap_or(self.until), Vec::new());
        for kind in sought.kinds {
            for stands in [true, false].into_iter().filter(|stands| sought.stands.is_none_or(|only| only == *stands)) {
                let values = named_params! {
                    ":rollup": self.id, ":kind": kind, ":stands": stands, ":since": since, ":until": until,
                    ":limit": limit.min(i32::MAX as usize),
                };
                for row in query.query_map(values, |row| <(SessionNumber, Time)>::try_from(row))? {
                    found.push(row?);
                }
            }
        }
        found.sort_by_key(|(_, at)| std::cmp::Reverse(*at));
        found.truncate(limit);
        Ok(found)
    }

    /// The sessions of the `limit` events of a kind that are worth most.
    pub fn worthiest(&self, db: &Connection, kind: EventKind, limit: usize) -> Result<Vec<SessionNumber>> {
        let mut query = db.prepare_cached(
            "SELECT thread FROM statuses INDEXED BY statuses_by_worth WHERE rollup = ? AND kind = ? AND worth NOT NULL
             ORDER BY worth DESC, at DESC LIMIT ?",
        )?;
        Ok(query.query_map((self.id, kind, limit), |row| row.get("thread"))?.collect::<Result<_, _>>()?)
    }
}

/// Replaces a project's rollup.
pub fn save(
    archive: &Archive,
    project_key: &str,
    (until, seen, activity): (Time, Watermark, String),
    rows: impl Iterator<Item = StatusRow>,
) -> Result<()> {
    let db = &archive.db;
    remove(db, project_key)?;
    db.execute(
        "INSERT INTO rollups VALUES (NULL, ?, ?, false, ?, ?, ?, ?)",
        (project_key, until, config_hash(archive), seen.events, seen.resolutions, activity),
    )?;
    let (id, mut insert) =
        (db.last_insert_rowid(), db.prepare("INSERT OR IGNORE INTO statuses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?);
    for StatusRow { session, event, kind, at, status, cause, worth, times } in rows {
        let stands = !matches!(status, Some(Status::Done | Status::Superseded));
        insert.execute((id, session.unwrap_or_default(), event, kind, at, stands, status, cause, worth, times))?;
    }
    Ok(())
}

/// Marks a project's rollup as due, if it covers this time.
pub fn outdate(db: &Connection, project_key: &str, time: Time) -> Result<()> {
    let mut update = db.prepare_cached("UPDATE rollups SET is_due = true WHERE project_key = ? AND until > ?")?;
    update.execute((project_key, time))?;
    Ok(())
}

/// Removes a project's rollup, if it covers this time.
pub fn discard(db: &Connection, project_key: &str, time: Time) -> Result<()> {
    let covers =
        db.prepare_cached("SELECT 1 FROM rollups WHERE project_key = ? AND until > ?")?.exists((project_key, time))?;
    if covers { remove(db, project_key) } else { Ok(()) }
}

pub fn remove(db: &Connection, project_key: &str) -> Result<()> {
    db.execute("DELETE FROM statuses WHERE rollup = (SELECT id FROM rollups WHERE project_key = ?)", [project_key])?;
    db.execute("DELETE FROM rollups WHERE project_key = ?", [project_key])?;
    Ok(())
}

pub fn clear(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM statuses; DELETE FROM rollups")?)
}
