//! Generations as they are pushed and pulled. Generations from different origins are never merged, and only its origin
//! extends one.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, Row, params};
use schema::{GroupId, LogId, Role, Time};
use serde::{Deserialize, Serialize};

use super::groups;
use crate::base::error::Result;
use crate::base::ids;

/// One generation of a log, as the machine that read it knows it. This is also its form in a pushed pack.
#[derive(Clone, Serialize, Deserialize)]
pub struct SharedGeneration {
    pub tool: String,
    pub key: String,
    pub name: String,
    /// The id of the data folder that read it.
    pub origin: String,
    /// The generation's number at its origin.
    #[serde(rename = "turn")]
    pub origin_generation: u32,
    pub role: Role,
    pub rows: bool,
    pub path: String,
    pub hint: Option<String>,
    pub machine: String,
    pub created_at: Time,
    pub modified_at: Time,
    pub read_at: Time,
    pub sent_at: Time,
    /// The session's folder and git remote, so that a machine which excludes them can skip the log.
    pub folder: Option<String>,
    pub remote: Option<String>,
}

/// A generation's number in this archive, and how many of its bytes are here.
#[derive(Clone, Copy)]
pub struct LocalCopy {
    pub number: u32,
    pub size: u64,
}

fn local_copy(row: &Row) -> rusqlite::Result<LocalCopy> {
    Ok(LocalCopy { number: row.get("generation")?, size: row.get("size")? })
}

impl SharedGeneration {
    pub fn group(&self) -> GroupId {
        ids::group(&self.tool, &self.key)
    }

    pub fn log(&self) -> LogId {
        ids::log(&self.tool, &self.key, &self.name)
    }

    /// The local copy of this log's generation `origin_generation` from the same origin.
    pub fn find(&self, db: &Connection, origin_generation: u32) -> Result<Option<LocalCopy>> {
        let mut query =
            db.prepare_cached("SELECT generation, size FROM generations WHERE log = ? AND origin = ? AND turn = ?")?;
        Ok(query.query_row((self.log(), &self.origin, origin_generation), local_copy).optional()?)
    }

    /// The next unused generation number of this log in this archive.
    pub fn free_number(&self, db: &Connection) -> Result<u32> {
        let sql = "SELECT coalesce(max(generation) + 1, 0) AS free FROM generations WHERE log = ?";
        Ok(db.query_row(sql, [self.log()], |row| row.get("free"))?)
    }

    /// Stores the generation's metadata and size, unless a later version is stored already. Returns whether it stored
    /// them.
    pub fn store(&self, db: &Connection, LocalCopy { number, size }: LocalCopy) -> Result<bool> {
        let (group, log) = (self.group(), self.log());
        let Self { tool, key, name, origin, origin_generation, role, rows, path, hint, machine, .. } = self;
        groups::add(db, group, tool, key)?;
        db.prepare_cached("INSERT OR IGNORE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)")?
            .execute((log, group, name, role, path, rows, hint))?;
        let mut upsert = db.prepare_cached(
            "INSERT INTO generations VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
             ON CONFLICT DO UPDATE SET size = ?3, modified_at = ?6, read_at = ?7, path = ?10, hint = ?11, sent_at = ?12
             WHERE size < ?3 OR sent_at < ?12",
        )?;
        let Self { created_at, modified_at, read_at, sent_at, .. } = self;
        let row = params![
            log,
            number,
            size,
            machine,
            created_at,
            modified_at,
            read_at,
            origin,
            origin_generation,
            path,
            hint,
            sent_at
        ];
        let is_new = upsert.execute(row)? > 0;
        if is_new {
            groups::mark_changed(db, group)?;
        }
        Ok(is_new)
    }

    /// Whether a later generation from the same origin is here.
    pub fn is_overtaken(&self, db: &Connection) -> Result<bool> {
        let mut later = db.prepare_cached("SELECT 1 FROM generations WHERE log = ? AND origin = ? AND turn > ?")?;
        Ok(later.exists((self.log(), &self.origin, self.origin_generation))?)
    }
}

/// The generations to push: those read here, labelled `own_origin`, and those of the `adopted` origins. Sorted by log
/// group, log, origin and generation.
pub fn to_push(db: &Connection, own_origin: &str, adopted: &[String]) -> Result<Vec<(SharedGeneration, LocalCopy)>> {
    let mut query = db.prepare(
        "SELECT tool, key, name, origin, coalesce(turn, generation) AS nth, role, rows,
                coalesce(generations.path, logs.path) AS path, iif(origin IS NULL, logs.hint, generations.hint) AS hint,
                machine, created_at, modified_at, read_at, sent_at, generation, size
         FROM generations JOIN logs ON logs.id = log JOIN units ON units.id = unit
         WHERE origin IS NULL OR origin IN (SELECT value FROM json_each(?))
         ORDER BY unit, log, origin, nth",
    )?;
    let now = Time::now();
    let rows = query.query_map([serde_json::to_string(adopted)?], |row| {
        let generation = SharedGeneration {
            tool: row.get("tool")?,
            key: row.get("key")?,
            name: row.get("name")?,
            origin: row.get::<_, Option<_>>("origin")?.unwrap_or_else(|| own_origin.to_owned()),
            origin_generation: row.get("nth")?,
            role: row.get("role")?,
            rows: row.get("rows")?,
            path: row.get("path")?,
            hint: row.get("hint")?,
            machine: row.get("machine")?,
            created_at: row.get("created_at")?,
            modified_at: row.get("modified_at")?,
            read_at: row.get("read_at")?,
            sent_at: row.get::<_, Option<_>>("sent_at")?.unwrap_or(now),
            folder: None,
            remote: None,
        };
        Ok((generation, local_copy(row)?))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// By origin, the name of each machine that generations were pulled from.
pub fn machines(db: &Connection) -> Result<BTreeMap<String, String>> {
    let mut query =
        db.prepare("SELECT origin, max(machine) AS name FROM generations WHERE origin NOT NULL GROUP BY origin")?;
    Ok(query.query_map([], |row| Ok((row.get("origin")?, row.get("name")?)))?.collect::<Result<_, _>>()?)
}
