//! The kept logs of a log group, and their generations.

use std::collections::HashMap;

use adapters::Log;
use rusqlite::Connection;
use schema::{GroupId, LogId, Time};

use super::groups::LogGroup;
use crate::base::error::Result;

#[derive(Clone, Debug)]
pub struct ArchivedLog {
    pub id: LogId,
    pub log: Log,
    /// Where it was last seen, relative to a home directory and with forward slashes.
    pub path: String,
    /// Whether the log is one session's rows of a tool's database, and not a file of its own.
    pub rows: bool,
    /// Oldest first, and never empty.
    pub generations: Vec<Generation>,
}

#[derive(Clone, Debug)]
pub struct Generation {
    pub log: LogId,
    pub number: u32,
    pub size: u64,
    pub machine: String,
    pub created_at: Time,
    pub modified_at: Time,
    /// `None` if this machine read it.
    pub pulled: Option<Pulled>,
}

/// Where a pulled generation came from, and what that machine knew about it.
#[derive(Clone, Debug)]
pub struct Pulled {
    pub origin: String,
    /// The generation's number on that machine.
    pub origin_generation: u32,
    pub path: String,
    pub hint: Option<String>,
}

impl Generation {
    pub fn origin(&self) -> Option<&str> {
        self.pulled.as_ref().map(|pulled| pulled.origin.as_str())
    }

    /// Its number on the machine that read it.
    pub fn origin_generation(&self) -> u32 {
        self.pulled.as_ref().map_or(self.number, |pulled| pulled.origin_generation)
    }
}

impl LogGroup {
    /// In the order in which they are derived: by role, then by name.
    pub fn logs(&self, db: &Connection) -> Result<Vec<ArchivedLog>> {
        let mut query = db.prepare_cached("SELECT id, name, role, hint, path, rows FROM logs WHERE unit = ?")?;
        let rows = query.query_and_then([self.id], |row| -> Result<_> {
            let log = Log {
                session: self.key.clone(),
                name: row.get("name")?,
                role: row.get("role")?,
                hint: row.get("hint")?,
            };
            let id = row.get("id")?;
            let mut kept = ArchivedLog {
                id,
                log,
                path: row.get("path")?,
                rows: row.get("rows")?,
                generations: generations(db, id)?,
            };
            if let Some(pulled) = kept.generations.last().and_then(|latest| latest.pulled.clone()) {
                (kept.path, kept.log.hint) = (pulled.path, pulled.hint);
            }
            Ok(kept)
        })?;
        let mut logs = rows.collect::<Result<Vec<_>>>()?;
        logs.retain(|kept| !kept.generations.is_empty());
        logs.sort_by(|a, b| (a.log.role, &a.log.name).cmp(&(b.log.role, &b.log.name)));
        Ok(logs)
    }
}

impl ArchivedLog {
    pub fn latest(&self) -> &Generation {
        &self.generations[self.generations.len() - 1]
    }

    /// The generation that tells on which machine, and when, the log began.
    pub fn earliest(&self) -> &Generation {
        let earliest = self.generations.iter().min_by_key(|generation| (generation.created_at, &generation.machine));
        earliest.unwrap_or(self.latest())
    }

    /// The largest generation. Ties go to the latest.
    pub fn fullest(&self) -> &Generation {
        self.generations.iter().max_by_key(|generation| generation.size).unwrap_or(self.latest())
    }
}

/// A log's generations, oldest first. The order is the same on every machine: by time, except that generations from one
/// machine stay in the order in which it read them.
pub fn generations(db: &Connection, log: LogId) -> Result<Vec<Generation>> {
    let mut query = db.prepare_cached(
        "SELECT generation, size, machine, created_at, modified_at, origin, turn, path, hint
         FROM generations WHERE log = ? ORDER BY coalesce(turn, generation)",
    )?;
    let rows = query.query_map([log], |row| {
        let pulled = match row.get("origin")? {
            Some(origin) => Some(Pulled {
                origin,
                origin_generation: row.get("turn")?,
                path: row.get("path")?,
                hint: row.get("hint")?,
            }),
            None => None,
        };
        Ok(Generation {
            log,
            number: row.get("generation")?,
            size: row.get("size")?,
            machine: row.get("machine")?,
            created_at: row.get("created_at")?,
            modified_at: row.get("modified_at")?,
            pulled,
        })
    })?;
    let mut reached = HashMap::<Option<String>, Time>::new();
    let mut timed = Vec::new();
    for generation in rows {
        let generation = generation?;
        let time = reached.entry(generation.origin().map(str::to_owned)).or_default();
        *time = generation.modified_at.max(*time);
        timed.push(((*time, generation.origin_generation(), generation.size, generation.machine.clone()), generation));
    }
    timed.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(timed.into_iter().map(|(_, generation)| generation).collect())
}

/// When a sync last found something new in a tool's logs.
pub fn last_read(db: &Connection, tool: &str) -> Result<Option<Time>> {
    let sql = "SELECT max(read_at) AS at FROM units JOIN logs ON logs.unit = units.id JOIN generations ON log = logs.id WHERE tool = ?";
    Ok(db.query_row(sql, [tool], |row| row.get("at"))?)
}

/// How many bytes each log group's compressed blocks take.
pub fn stored_sizes(db: &Connection) -> Result<HashMap<GroupId, u64>> {
    let mut query =
        db.prepare("SELECT unit, sum(length(data)) AS bytes FROM blocks JOIN logs ON logs.id = log GROUP BY unit")?;
    Ok(query.query_map([], |row| Ok((row.get("unit")?, row.get("bytes")?)))?.collect::<Result<_, _>>()?)
}
