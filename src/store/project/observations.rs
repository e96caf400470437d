//! The table of `observations`: which repository a session's folder belonged to when the session was first read.

use rusqlite::{Connection, Row};
use schema::{GroupId, Time};

use super::Observed;
use crate::base::error::Result;
use crate::store::archive::Archive;

#[derive(Clone, Debug)]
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
    Ok(())
}

pub fn remove_origin(db: &Connection, origin: &str) -> Result<()> {
    db.execute("DELETE FROM observations WHERE origin = ?", [origin])?;
    Ok(())
}

pub fn remove_group(db: &Connection, group: GroupId) -> Result<()> {
    db.execute("DELETE FROM observations WHERE unit = ?", [group])?;
    Ok(())
}
