//! The kept logs of a unit, and their generations.

use std::collections::HashMap;

use adapters::Log;
use anyhow::Result;
use rusqlite::Connection;
use schema::Time;

#[derive(Clone, Debug)]
pub struct Unit {
    pub id: i64,
    pub tool: String,
    pub key: String,
}

#[derive(Clone, Debug)]
pub struct KeptLog {
    pub id: i64,
    pub log: Log,
    /// Where it was last seen, relative to a home directory and with forward slashes.
    pub path: String,
    /// Whether it is a session's share of a larger store, and no file of its own.
    pub rows: bool,
    /// Oldest first, and never empty.
    pub generations: Vec<Generation>,
}

#[derive(Clone, Debug)]
pub struct Generation {
    pub log: i64,
    pub number: u32,
    pub size: u64,
    pub machine: String,
    pub created_at: Time,
    pub modified_at: Time,
    /// `None` if this machine read it.
    pub pulled: Option<Pulled>,
}

/// What the machine that read a generation knew of it.
#[derive(Clone, Debug)]
pub struct Pulled {
    pub origin: String,
    /// The generation's number there.
    pub turn: u32,
    pub path: String,
    pub hint: Option<String>,
}

impl Generation {
    pub fn origin(&self) -> Option<&str> {
        self.pulled.as_ref().map(|pulled| pulled.origin.as_str())
    }

    /// Its number on the machine that read it.
    pub fn turn(&self) -> u32 {
        self.pulled.as_ref().map_or(self.number, |pulled| pulled.turn)
    }
}

impl Unit {
    pub fn load(db: &Connection, id: i64) -> Result<Self> {
        let mut query = db.prepare_cached("SELECT tool, key FROM units WHERE id = ?")?;
        Ok(query.query_row([id], |row| Ok(Self { id, tool: row.get(0)?, key: row.get(1)? }))?)
    }

    /// In the order in which they are derived: by role, then by name.
    pub fn logs(&self, db: &Connection) -> Result<Vec<KeptLog>> {
        let mut query = db.prepare_cached("SELECT id, name, role, hint, path, rows FROM logs WHERE unit = ?")?;
        let rows = query.query_and_then([self.id], |row| -> Result<_> {
            let log = Log { session: self.key.clone(), name: row.get(1)?, role: row.get(2)?, hint: row.get(3)? };
            let id = row.get(0)?;
            let mut kept = KeptLog { id, log, path: row.get(4)?, rows: row.get(5)?, generations: generations(db, id)? };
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

impl KeptLog {
    pub fn latest(&self) -> &Generation {
        &self.generations[self.generations.len() - 1]
    }

    /// The generation that tells on which machine, and when, the log began.
    pub fn earliest(&self) -> &Generation {
        let earliest = self.generations.iter().min_by_key(|generation| (generation.created_at, &generation.machine));
        earliest.unwrap_or(self.latest())
    }

    /// The largest generation, and of equals the latest.
    pub fn fullest(&self) -> &Generation {
        self.generations.iter().max_by_key(|generation| generation.size).unwrap_or(self.latest())
    }
}

/// Oldest first, in an order that is the same on every machine: by time, with each machine's in the order it read them.
pub fn generations(db: &Connection, log: i64) -> Result<Vec<Generation>> {
    let mut query = db.prepare_cached(
        "SELECT generation, size, machine, created_at, modified_at, origin, turn, path, hint
         FROM generations WHERE log = ? ORDER BY coalesce(turn, generation)",
    )?;
    let rows = query.query_map([log], |row| {
        let pulled = match row.get(5)? {
            Some(origin) => Some(Pulled { origin, turn: row.get(6)?, path: row.get(7)?, hint: row.get(8)? }),
            None => None,
        };
        Ok(Generation {
            log,
            number: row.get(0)?,
            size: row.get(1)?,
            machine: row.get(2)?,
            created_at: row.get(3)?,
            modified_at: row.get(4)?,
            pulled,
        })
    })?;
    let mut reached = HashMap::<Option<String>, Time>::new();
    let mut timed = Vec::new();
    for generation in rows {
        let generation = generation?;
        let time = reached.entry(generation.origin().map(str::to_owned)).or_default();
        *time = generation.modified_at.max(*time);
        timed.push(((*time, generation.turn(), generation.size, generation.machine.clone()), generation));
    }
    timed.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(timed.into_iter().map(|(_, generation)| generation).collect())
}
