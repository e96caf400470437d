//! Recorded events and resolutions on their way. Their ids are random, so they merge by union.

use anyhow::{Result, ensure};
use rusqlite::{Connection, OptionalExtension, params};
use schema::{Author, Detail, Time};
use serde::{Deserialize, Serialize};

use super::coverage::Content;
use crate::archive::Archive;
use crate::project::Projects;
use crate::{forget, ids};

const VERDICTS: [&str; 3] = ["done", "dismissed", "reopened"];

#[derive(Serialize, Deserialize)]
pub struct Event {
    pub id: String,
    kind: String,
    text: String,
    author: Author,
    tool: Option<String>,
    folder: String,
    remote: Option<String>,
    branch: Option<String>,
    session: Option<String>,
    detail: Option<String>,
    machine: String,
    at: Time,
    /// The id of the session whose tombstone covers it.
    pub unit: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Resolution {
    pub id: String,
    pub event: String,
    verdict: String,
    note: Option<String>,
    session: Option<String>,
    quote: String,
    author: Author,
    machine: String,
    at: Time,
    pub unit: Option<String>,
}

/// A row's item is the hash that its tombstone would have.
pub fn content(id: &str, unit: Option<&str>, verdict_on: Option<&str>) -> Content {
    let item = |id| ids::unit(forget::RECORDED_EVENT, id);
    Content {
        unit: unit.and_then(|unit| u64::from_str_radix(unit, 16).ok()).map(u64::cast_signed),
        item: item(id),
        base: verdict_on.map(|event| (item(event), 0)),
        ..Content::default()
    }
}

/// An inline subagent is forgotten with the session whose log it is in.
fn unit_of(archive: &Archive, session: Option<String>) -> Result<Option<String>> {
    let mut query = archive.db.prepare_cached("SELECT unit FROM threads WHERE id = ?")?;
    Ok(query.query_row([&session], |row| row.get(0)).optional()?.map(ids::hex).or(session))
}

impl Event {
    pub fn all(archive: &Archive) -> Result<Vec<Self>> {
        let mut query = archive.recorded.prepare(
            "SELECT id, kind, text, author, tool, folder, remote, branch, session, detail, machine, at FROM events",
        )?;
        let rows = query.query_and_then([], |row| {
            let (id, kind, text, author, tool, folder, remote, branch, session, detail, machine, at) =
                row.try_into()?;
            let unit = unit_of(archive, row.get(8)?)?;
            Ok(Self { id, kind, text, author, tool, folder, remote, branch, session, detail, machine, at, unit })
        })?;
        rows.collect()
    }

    pub fn is_excluded(&self, projects: &Projects) -> bool {
        projects.excludes(&self.folder, &projects.on(&self.machine, &self.folder, self.remote.as_deref()))
    }

    /// One row that readers cannot take would stop them all.
    pub fn check(&self) -> Result<()> {
        let is_readable = self.detail.as_deref().is_none_or(|json| serde_json::from_str::<Detail>(json).is_ok());
        ensure!(is_readable, "event {} has details that this version cannot read", self.id);
        Ok(())
    }

    pub fn insert(&self, recorded: &Connection) -> Result<usize> {
        let Self { id, kind, text, author, tool, folder, remote, branch, session, detail, machine, at, .. } = self;
        let mut insert =
            recorded.prepare_cached("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        Ok(insert
            .execute(params![id, kind, text, author, tool, folder, remote, branch, session, detail, machine, at])?)
    }
}

impl Resolution {
    pub fn all(archive: &Archive) -> Result<Vec<Self>> {
        let sql = "SELECT id, event, verdict, note, session, quote, author, machine, at FROM resolutions";
        let mut query = archive.recorded.prepare(sql)?;
        let rows = query.query_and_then([], |row| {
            let (id, event, verdict, note, session, quote, author, machine, at) = row.try_into()?;
            let unit = unit_of(archive, row.get(4)?)?;
            Ok(Self { id, event, verdict, note, session, quote, author, machine, at, unit })
        })?;
        rows.collect()
    }

    pub fn check(&self) -> Result<()> {
        ensure!(VERDICTS.contains(&&*self.verdict), "resolution {} has a verdict that this version lacks", self.id);
        Ok(())
    }

    pub fn insert(&self, recorded: &Connection) -> Result<usize> {
        let Self { id, event, verdict, note, session, quote, author, machine, at, .. } = self;
        let mut insert =
            recorded.prepare_cached("INSERT OR IGNORE INTO resolutions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        Ok(insert.execute(params![id, event, verdict, note, session, quote, author, machine, at])?)
    }
}

/// Notes that a row is about to come from another machine, unless it is here already.
pub fn note_pulled(archive: &Archive, id: &str, origin: &str) -> Result<()> {
    let sql = "SELECT 1 FROM events WHERE id = ?1 UNION ALL SELECT 1 FROM resolutions WHERE id = ?1";
    if !archive.recorded.prepare_cached(sql)?.exists([id])? {
        archive.db.prepare_cached("INSERT OR IGNORE INTO pulled_rows VALUES (?, ?)")?.execute([id, origin])?;
    }
    Ok(())
}

/// Whether the row was recorded here, or on a machine that this one has taken over.
pub fn is_ours(archive: &Archive, id: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM pulled_rows WHERE id = ? AND origin NOT IN adopted";
    Ok(!archive.db.prepare_cached(sql)?.exists([id])?)
}
