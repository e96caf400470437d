//! Removes sessions for good.
//!
//! A tombstone is written first, and is all that must survive a kill: `finish` does whatever the tombstones still
//! ask for, in steps that can each be repeated.

mod copies;
mod forks;
mod plan;
mod scrub;

use std::collections::HashSet;

use anyhow::Result;
pub use plan::Plan;
use rusqlite::Connection;
use schema::Time;

use crate::archive::Archive;
use crate::archive::logs::Unit;
use crate::sync::Lock;
use crate::{derive, ids};

/// Stands for the tool in the tombstone of one recorded event, whose id is the key.
pub const RECORDED_EVENT: &str = "recorded-event";

/// Removes the units with these tools and keys, and keeps any later sync from reading them again. No transaction may
/// be open.
pub fn purge(archive: &Archive, lock: &Lock, units: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<()> {
    entomb(archive, units.iter().map(|(tool, key)| (tool.as_ref(), key.as_ref())))?;
    finish(archive, lock)
}

/// Removes what is left of all that has a tombstone. With nothing left, it writes nothing.
pub fn finish(archive: &Archive, _lock: &Lock) -> Result<()> {
    let mut forgotten = forgotten_units(archive)?;
    if forgotten.is_empty() {
        return Ok(());
    }
    let mut units = still_kept(&archive.db, &forgotten)?;
    if !units.is_empty() {
        // Forks and subagents are known only once their logs are derived.
        forks::derive_due(archive)?;
    }
    let subagents = subagents_of(&archive.db, &mut forgotten)?;
    entomb(archive, subagents.iter().map(|unit| (&*unit.tool, &*unit.key)))?;
    units.extend(subagents.iter().map(|unit| unit.id));
    remove_recorded(archive, &forgotten)?;
    if !units.is_empty() {
        let transaction = archive.db.unchecked_transaction()?;
        forks::hand_down(archive, &forgotten)?;
        units.iter().try_for_each(|unit| remove_unit(&archive.db, *unit))?;
        scrub::schedule(archive, scrub::Database::Archive)?;
        transaction.commit()?;
    }
    scrub::run(archive)
}

/// Whether `name` is the id or the native id of a forgotten session, or the start of one.
pub fn is_forgotten(archive: &Archive, name: &str) -> Result<bool> {
    let names = |(tool, key): &(String, String)| {
        tool != RECORDED_EVENT && (key.starts_with(name) || ids::session(tool, key, None).starts_with(name))
    };
    Ok(!name.is_empty() && tombstones(archive)?.iter().any(names))
}

fn entomb<'a>(archive: &Archive, names: impl Iterator<Item = (&'a str, &'a str)>) -> Result<()> {
    let transaction = archive.recorded.unchecked_transaction()?;
    for (tool, key) in names {
        let row = (tool, key, archive.settings.machine(), Time::now());
        transaction.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?)", row)?;
    }
    Ok(transaction.commit()?)
}

fn tombstones(archive: &Archive) -> Result<Vec<(String, String)>> {
    let mut query = archive.recorded.prepare("SELECT tool, key FROM tombstones")?;
    Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

fn forgotten_units(archive: &Archive) -> Result<HashSet<i64>> {
    Ok(tombstones(archive)?.iter().map(|(tool, key)| ids::unit(tool, key)).collect())
}

fn still_kept(db: &Connection, units: &HashSet<i64>) -> Result<Vec<i64>> {
    let (mut query, mut kept) = (db.prepare("SELECT 1 FROM units WHERE id = ?")?, Vec::new());
    for &unit in units {
        kept.extend(query.exists([unit])?.then_some(unit));
    }
    Ok(kept)
}

/// Adds the subagents of `units` to them, at any depth, and returns those. They may have been read after their parent
/// was forgotten, or have said nothing and so be in no catalog.
fn subagents_of(db: &Connection, units: &mut HashSet<i64>) -> Result<Vec<Unit>> {
    let mut query = db.prepare("SELECT unit, parent FROM threads WHERE relation <> 'fork' AND parent IS NOT NULL")?;
    let links: Vec<(i64, String)> = query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let mut found = Vec::new();
    loop {
        let (parents, before) = (session_ids(units), found.len());
        for (unit, _) in links.iter().filter(|(unit, parent)| parents.contains(parent) && units.insert(*unit)) {
            found.push(Unit::load(db, *unit)?);
        }
        if found.len() == before {
            return Ok(found);
        }
    }
}

fn session_ids(units: &HashSet<i64>) -> HashSet<String> {
    units.iter().map(|unit| ids::hex(*unit)).collect()
}

/// Removes what was recorded in these units' sessions, single events with a tombstone, and the verdicts on either.
fn remove_recorded(archive: &Archive, units: &HashSet<i64>) -> Result<()> {
    let mut sessions = session_ids(units);
    // An inline subagent has an id of its own.
    let mut query = archive.db.prepare_cached("SELECT id FROM threads WHERE unit = ?")?;
    for unit in units {
        sessions.extend(query.query_map([unit], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?);
    }
    let parameters = (serde_json::to_string(&sessions)?, RECORDED_EVENT);
    let of_sessions = "session IN (SELECT value FROM json_each(?1))";
    let entombed = "(SELECT key FROM tombstones WHERE tool = ?2)";
    let events = format!("FROM events WHERE {of_sessions} OR id IN {entombed}");
    let verdicts =
        format!("FROM resolutions WHERE {of_sessions} OR event IN {entombed} OR event IN (SELECT id {events})");
    let any = format!("SELECT 1 {events} UNION ALL SELECT 1 {verdicts}");
    if archive.recorded.prepare(&any)?.exists(parameters.clone())? {
        scrub::schedule(archive, scrub::Database::Recorded)?;
        archive.recorded.execute(&format!("DELETE {verdicts}"), parameters.clone())?;
        archive.recorded.execute(&format!("DELETE {events}"), parameters)?;
    }
    Ok(())
}

fn remove_unit(db: &Connection, unit: i64) -> Result<()> {
    derive::remove_unit(db, unit)?;
    for sql in [
        "DELETE FROM blocks WHERE log IN (SELECT id FROM logs WHERE unit = ?)",
        "DELETE FROM generations WHERE log IN (SELECT id FROM logs WHERE unit = ?)",
        "DELETE FROM logs WHERE unit = ?",
        "DELETE FROM sightings WHERE unit = ?",
        "DELETE FROM units WHERE id = ?",
    ] {
        db.prepare_cached(sql)?.execute([unit])?;
    }
    Ok(())
}
