//! Carries `forget` from one machine to the others.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::OptionalExtension;
use serde::Serialize;

use super::format::Tombstone;
use super::link::Link;
use crate::archive::Archive;
use crate::sync::Lock;
use crate::{forget, ids, text};

const LONGEST_TITLE: usize = 60;

/// A session or a recorded event that this machine had, and another has forgotten.
#[derive(Debug, Serialize)]
pub struct Forgotten {
    pub id: String,
    pub title: String,
    /// Where `forget` was run.
    pub machine: String,
}

pub fn all(archive: &Archive) -> Result<Vec<Tombstone>> {
    let mut query = archive.recorded.prepare("SELECT tool, key, machine, at FROM tombstones ORDER BY tool, key")?;
    let rows = query.query_map([], |row| {
        let (tool, key, machine, at) = row.try_into()?;
        Ok(Tombstone { tool, key, machine, at })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn hashes(archive: &Archive) -> Result<HashSet<i64>> {
    Ok(all(archive)?.iter().map(hash).collect())
}

pub fn hash(tombstone: &Tombstone) -> i64 {
    ids::unit(&tombstone.tool, &tombstone.key)
}

/// The id by which people knew what it stands for.
pub fn id(tombstone: &Tombstone) -> String {
    if tombstone.tool == forget::RECORDED_EVENT { tombstone.key.clone() } else { ids::hex(hash(tombstone)) }
}

pub fn honour<'a>(link: &mut Link, tombstones: impl Iterator<Item = &'a Tombstone>) -> Result<()> {
    let archive = link.archive;
    let mut known = hashes(archive)?;
    let new: Vec<_> = tombstones.filter(|tombstone| known.insert(hash(tombstone))).collect();
    if new.is_empty() {
        return Ok(());
    }
    let lock = Lock::wait(archive)?;
    // They are copied first, so that they keep their machine and time.
    let transaction = archive.recorded.unchecked_transaction()?;
    for tombstone in &new {
        let Tombstone { tool, key, machine, at } = tombstone;
        transaction.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?)", (tool, key, machine, at))?;
        if let Some(title) = title(archive, tombstone)? {
            let id = id(tombstone);
            (link.options.tell)(&format!("Forgot {} \"{title}\", as {machine} did.", ids::short(&id)));
            link.report.forgotten.push(Forgotten { id, title, machine: machine.clone() });
        }
    }
    transaction.commit()?;
    let names: Vec<_> = new.iter().map(|tombstone| (&tombstone.tool, &tombstone.key)).collect();
    forget::purge(archive, &lock, &names)
}

/// `None` if this machine never had it.
fn title(archive: &Archive, tombstone: &Tombstone) -> Result<Option<String>> {
    let (db, sql) = match tombstone.tool.as_str() {
        forget::RECORDED_EVENT => (&archive.recorded, "SELECT text FROM events WHERE id = ?"),
        _ => (&archive.db, "SELECT title FROM threads WHERE id = ? AND messages > 0"),
    };
    let title: Option<String> = db.query_row(sql, [id(tombstone)], |row| row.get(0)).optional()?;
    Ok(title.map(|title| text::clip(&text::one_line(&title), LONGEST_TITLE)))
}
