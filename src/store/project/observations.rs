//! The table of `observations`: which repository a session's folder belonged to when the session was first read.

use rusqlite::{Connection, Row};
use schema::{GroupId, Time};
use serde::{Deserialize, Serialize};

use super::Observed;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog_due;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    /// The origin id and the name of the machine that made the observation. `None` for this machine.
    pub pulled_from: Option<(String, String)>,
    /// `None` if the observation applies to every session in the folder.
    pub group: Option<GroupId>,
    pub folder: String,
    pub seen: Observed,
    pub at: Time,
}

fn from_row(row: &Row) -> rusqlite::Result<Observation> {
    let repository = row.get::<_, Option<String>>("repository")?.and_then(|id| id.parse().ok());
    Ok(Observation {
        pulled_from: Some(row.get("origin")?).zip(row.get("machine")?),
        group: Some(row.get("unit")?).filter(|group| *group != GroupId::default()),
        folder: row.get("path")?,
        seen: Observed { root: row.get("root")?, remote: row.get("remote")?, repository, certain: row.get("certain")? },
        at: row.get("observed_at")?,
    })
}

pub fn all(db: &Connection) -> Result<Vec<Observation>> {
    Ok(db.prepare("SELECT * FROM observations")?.query_map([], from_row)?.collect::<Result<_, _>>()?)
}

/// Of the observations that differ only in their session and time, the first and the last.
pub(super) fn distinct(db: &Connection) -> Result<Vec<Observation>> {
    let mut query = db.prepare_cached(
        "SELECT root, path, origin, machine, remote, repository, certain, 0 AS unit, min(observed_at) AS observed_at,
                max(observed_at) AS last_at
         FROM observations GROUP BY root, path, origin, machine, remote, repository, certain",
    )?;
    let (mut rows, mut distinct) = (query.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        let (first, last_at) = (from_row(row)?, row.get("last_at")?);
        distinct.extend((last_at != first.at).then(|| Observation { at: last_at, ..first.clone() }));
        distinct.push(first);
    }
    Ok(distinct)
}

/// What any machine saw of a log group's folders, oldest first.
pub(super) fn of_group(db: &Connection, group: GroupId) -> Result<Vec<Observation>> {
    let mut query = db.prepare_cached("SELECT * FROM observations WHERE unit = ? ORDER BY observed_at")?;
    Ok(query.query_map([group], from_row)?.collect::<Result<_, _>>()?)
}

/// The observations that recorded events carry. They are stored with the events, because recording cannot wait for an
/// import to release `archive.db`.
pub fn of_recorded_events(archive: &Archive) -> Result<Vec<Observation>> {
    let mut query = archive.recorded.prepare(
        "SELECT machine AS origin, nullif(machine, ?) AS machine, 0 AS unit, folder AS path, folder AS root, remote,
                repository, true AS certain, min(at) AS observed_at
         FROM events WHERE repository IS NOT NULL GROUP BY events.machine, folder, remote, repository",
    )?;
    Ok(query.query_map([archive.settings.machine()], from_row)?.collect::<Result<_, _>>()?)
}

/// What this machine saw of a session's folder.
pub fn own(db: &Connection, group: GroupId, folder: &str) -> Result<Option<Observation>> {
    let mut query = db.prepare_cached("SELECT * FROM observations WHERE origin = '' AND unit = ? AND path = ?")?;
    Ok(query.query_map((group, folder), from_row)?.next().transpose()?)
}

/// The last repository that this machine saw at a root before a time.
pub fn latest_at_root(db: &Connection, root: &str, before: Time) -> Result<Option<Observation>> {
    let mut query = db.prepare_cached(
        "SELECT * FROM observations WHERE origin = '' AND root = ? AND repository NOT NULL AND observed_at <= ?
         ORDER BY observed_at DESC",
    )?;
    Ok(query.query_map((root, before), from_row)?.next().transpose()?)
}

pub fn save(db: &Connection, Observation { pulled_from, group, folder, seen, at }: &Observation) -> Result<()> {
    let (origin, machine) = pulled_from.clone().unzip();
    let repository = seen.repository.map(|id| id.to_string());
    let row = (
        origin.unwrap_or_default(),
        machine,
        group.unwrap_or_default(),
        folder,
        &seen.root,
        &seen.remote,
        repository,
        seen.certain,
        at,
    );
    db.prepare_cached("INSERT OR REPLACE INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
    catalog_due::mark_observed(db, group.unwrap_or_default())
}

pub fn remove_origin(db: &Connection, origin: &str) -> Result<()> {
    let mut query = db.prepare("DELETE FROM observations WHERE origin = ? RETURNING unit")?;
    query.query_map([origin], |row| row.get("unit"))?.try_for_each(|group| catalog_due::mark_observed(db, group?))
}

pub fn remove_group(db: &Connection, group: GroupId) -> Result<()> {
    db.execute("DELETE FROM observations WHERE unit = ?", [group])?;
    catalog_due::mark_observed(db, group)
}
