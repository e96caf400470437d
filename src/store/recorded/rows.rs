//! The rows of `recorded.db` as they are stored. This is also their form in a pushed pack. Their ids are random, so
//! the rows of two machines merge by union.

use rusqlite::{Connection, Params, named_params};
use schema::{Author, Time};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::store::project::Location;

#[derive(Serialize, Deserialize)]
pub struct EventRow {
    pub id: String,
    /// An `EventKind`, the start or end of a recorded session, or a kind that only a newer release knows.
    pub kind: String,
    pub text: String,
    pub author: Author,
    pub tool: Option<String>,
    /// The project's root on the machine that recorded it.
    pub folder: String,
    pub remote: Option<String>,
    pub repository: Option<String>,
    pub branch: Option<String>,
    pub session: Option<String>,
    /// A `Detail` as JSON.
    pub detail: Option<String>,
    pub machine: String,
    pub at: Time,
}

impl EventRow {
    /// Oldest first.
    pub fn all(recorded: &Connection) -> Result<Vec<Self>> {
        Self::select(recorded, "1", [])
    }

    /// Oldest first.
    pub fn except_kind(recorded: &Connection, kind: &str) -> Result<Vec<Self>> {
        Self::select(recorded, "kind <> ?", [kind])
    }

    /// The rows of one kind, oldest first. With `sessions`, only those that are of these or of none.
    pub fn of_kind(recorded: &Connection, kind: &str, sessions: Option<&[&str]>) -> Result<Vec<Self>> {
        let Some(sessions) = sessions else { return Self::select(recorded, "kind = ?", [kind]) };
        let condition = "kind = ? AND (session IS NULL OR session IN (SELECT value FROM json_each(?)))";
        Self::select(recorded, condition, [kind, &serde_json::to_string(sessions)?])
    }

    fn select(recorded: &Connection, condition: &str, values: impl Params) -> Result<Vec<Self>> {
        let mut query = recorded.prepare_cached(&format!("SELECT * FROM events WHERE {condition} ORDER BY at, id"))?;
        let rows = query.query_map(values, |row| {
            Ok(Self {
                id: row.get("id")?,
                kind: row.get("kind")?,
                text: row.get("text")?,
                author: row.get("author")?,
                tool: row.get("tool")?,
                folder: row.get("folder")?,
                remote: row.get("remote")?,
                repository: row.get("repository")?,
                branch: row.get("branch")?,
                session: row.get("session")?,
                detail: row.get("detail")?,
                machine: row.get("machine")?,
                at: row.get("at")?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Tells whether the row was new.
    pub fn insert(&self, recorded: &Connection) -> Result<bool> {
        let mut insert = recorded.prepare_cached(
            "INSERT OR IGNORE INTO events VALUES
             (:id, :kind, :text, :author, :tool, :folder, :remote, :branch, :session, :detail, :machine, :at, :repository)",
        )?;
        let added = insert.execute(named_params! {
            ":id": self.id, ":kind": self.kind, ":text": self.text, ":author": self.author, ":tool": self.tool,
            ":folder": self.folder, ":remote": self.remote, ":branch": self.branch, ":session": self.session,
            ":detail": self.detail, ":machine": self.machine, ":at": self.at, ":repository": self.repository,
        })?;
        Ok(added > 0)
    }

    pub fn location(&self) -> Location<'_> {
        let repository = self.repository.as_ref().and_then(|id| id.parse().ok());
        Location {
            folder: &self.folder,
            machine: &self.machine,
            at: self.at,
            remote: self.remote.as_deref(),
            repository,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct ResolutionRow {
    pub id: String,
    pub event: String,
    pub verdict: String,
    pub note: Option<String>,
    pub session: Option<String>,
    pub quote: String,
    pub author: Author,
    pub machine: String,
    pub at: Time,
}

impl ResolutionRow {
    /// Oldest first.
    pub fn all(recorded: &Connection) -> Result<Vec<Self>> {
        let mut query = recorded.prepare_cached("SELECT * FROM resolutions ORDER BY at, id")?;
        let rows = query.query_map([], |row| {
            Ok(Self {
                id: row.get("id")?,
                event: row.get("event")?,
                verdict: row.get("verdict")?,
                note: row.get("note")?,
                session: row.get("session")?,
                quote: row.get("quote")?,
                author: row.get("author")?,
                machine: row.get("machine")?,
                at: row.get("at")?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Tells whether the row was new.
    pub fn insert(&self, recorded: &Connection) -> Result<bool> {
        let mut insert = recorded.prepare_cached(
            "INSERT OR IGNORE INTO resolutions VALUES (:id, :event, :verdict, :note, :session, :quote, :author, :machine, :at)",
        )?;
        let added = insert.execute(named_params! {
            ":id": self.id, ":event": self.event, ":verdict": self.verdict, ":note": self.note,
            ":session": self.session, ":quote": self.quote, ":author": self.author, ":machine": self.machine,
            ":at": self.at,
        })?;
        Ok(added > 0)
    }
}

/// Whether an event or a resolution has this id.
pub fn exists(recorded: &Connection, id: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM events WHERE id = ?1 UNION ALL SELECT 1 FROM resolutions WHERE id = ?1";
    Ok(recorded.prepare_cached(sql)?.exists([id])?)
}

/// Removes the events and resolutions with these ids.
pub fn remove(recorded: &Connection, ids: &[&str]) -> Result<()> {
    let ids = serde_json::to_string(ids)?;
    // Resolutions go first. Some are found only through their events, so a kill in between must not leave them behind.
    recorded.execute("DELETE FROM resolutions WHERE id IN (SELECT value FROM json_each(?))", [&ids])?;
    recorded.execute("DELETE FROM events WHERE id IN (SELECT value FROM json_each(?))", [&ids])?;
    Ok(())
}

/// The time for a new row: now, or just after the latest row of the coming second. Ids are random, so only distinct
/// times keep rows in order.
pub fn next_time(recorded: &Connection) -> Result<Time> {
    let sql = "SELECT max(?1, coalesce(max(at) + 1, 0)) AS next
               FROM (SELECT at FROM events UNION ALL SELECT at FROM resolutions) WHERE at BETWEEN ?1 AND ?1 + 1000";
    Ok(recorded.query_row(sql, [Time::now()], |row| row.get("next"))?)
}

/// The last row ids of the two tables. They hold until rows are removed.
#[derive(Clone, Copy, PartialEq)]
pub struct Watermark {
    pub events: i64,
    pub resolutions: i64,
}

/// As much of a row as tells what it concerns.
pub struct AddedRow {
    pub at: Time,
    pub session: Option<String>,
    /// For an event, its kind.
    pub kind: Option<String>,
    /// For a resolution, the id of its event.
    pub event: Option<String>,
}

impl Watermark {
    pub fn now(recorded: &Connection) -> Result<Self> {
        let sql =
            "SELECT (SELECT coalesce(max(rowid), 0) FROM events), (SELECT coalesce(max(rowid), 0) FROM resolutions)";
        let (events, resolutions) = recorded.query_row(sql, [], |row| row.try_into())?;
        Ok(Self { events, resolutions })
    }

    pub fn added_since(self, recorded: &Connection) -> Result<Vec<AddedRow>> {
        let mut query = recorded.prepare_cached(
            "SELECT at, session, kind, NULL FROM events WHERE rowid > ?
             UNION ALL SELECT at, session, NULL, event FROM resolutions WHERE rowid > ?",
        )?;
        let rows = query.query_map([self.events, self.resolutions], |row| {
            let (at, session, kind, event) = row.try_into()?;
            Ok(AddedRow { at, session, kind, event })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
