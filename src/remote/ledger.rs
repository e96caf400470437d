//! This machine's account of the objects that it has written or merged, and of what is in them.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior, params};

use super::coverage::Content;
use super::format::Object;
use crate::archive::Archive;
use crate::sync::Lock;

/// One transaction. The lock is held for no longer, so that a slow network never holds up a sync.
pub fn write<T>(archive: &Archive, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let _lock = Lock::wait(archive)?;
    let transaction = Transaction::new_unchecked(&archive.db, TransactionBehavior::Immediate)?;
    let changed = change(&archive.db)?;
    transaction.commit()?;
    Ok(changed)
}

#[derive(Clone)]
pub struct Entry {
    pub id: i64,
    pub size: u64,
    pub unpacked: usize,
    pub retired: bool,
    /// The exclusions under which only part of it was merged.
    pub partial: Option<String>,
}

/// By name.
pub fn entries(db: &Connection, origin: &str) -> Result<HashMap<String, Entry>> {
    let mut query =
        db.prepare_cached("SELECT name, id, size, unpacked, retired, partial FROM objects WHERE origin = ?")?;
    let rows = query.query_map([origin], |row| {
        let (name, id, size, unpacked, retired, partial) = row.try_into()?;
        Ok((name, Entry { id, size, unpacked, retired, partial }))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub struct NewEntry<'a> {
    pub target: &'a str,
    pub origin: &'a str,
    pub object: &'a Object,
    pub unpacked: usize,
    pub partial: Option<&'a str>,
    pub contents: &'a [Content],
}

impl NewEntry<'_> {
    pub fn add(&self, db: &Connection) -> Result<Entry> {
        let Self { target, origin, object, unpacked, partial, contents } = *self;
        let id = db.query_row(
            "INSERT INTO objects (origin, name, target, size, unpacked, partial) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET partial = ?6 RETURNING id",
            params![origin, object.name, target, object.size, unpacked, partial],
            |row| row.get(0),
        )?;
        drop_contents(db, id)?;
        let mut insert = db.prepare_cached("INSERT INTO contents VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
        for Content { unit, item, start, end, base, version } in contents {
            let (base, base_end) = base.unzip();
            insert.execute(params![id, unit, item, start, end, base, base_end, version])?;
        }
        Ok(Entry { id, size: object.size, unpacked, retired: false, partial: partial.map(str::to_owned) })
    }
}

/// In the order of the pack.
pub fn contents(db: &Connection, object: i64) -> Result<Vec<Content>> {
    let sql = "SELECT unit, item, start, end, base, base_end, version FROM contents WHERE object = ? ORDER BY rowid";
    let mut query = db.prepare_cached(sql)?;
    let rows = query.query_map([object], |row| {
        let (unit, item, start, end, base, base_end, version) = row.try_into()?;
        Ok(Content { unit, item, start, end, base: Option::zip(base, base_end), version })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn retire(db: &Connection, object: i64) -> Result<()> {
    db.execute("UPDATE objects SET retired = 1 WHERE id = ?", [object])?;
    Ok(())
}

/// Its name is kept: a stale copy of the target may still have it, and it must not pass for another writer's.
pub fn note_deleted(db: &Connection, origin: &str, name: &str) -> Result<()> {
    let mut update =
        db.prepare_cached("UPDATE objects SET target = NULL WHERE origin = ? AND name = ? RETURNING id, retired")?;
    let deleted = update.query_map([origin, name], |row| <(i64, bool)>::try_from(row))?;
    for (object, _) in deleted.collect::<Result<Vec<_>, _>>()?.into_iter().filter(|(_, retired)| *retired) {
        drop_contents(db, object)?;
    }
    Ok(())
}

/// `listed` holds `ORIGIN/NAME` for every object of the target.
pub fn note_listing(db: &Connection, target: &str, listed: &[String]) -> Result<()> {
    let is_listed = "origin || '/' || name IN (SELECT value FROM json_each(?2))";
    let parameters = [target, &serde_json::to_string(listed)?];
    db.execute(&format!("UPDATE objects SET target = NULL WHERE target = ?1 AND NOT {is_listed}"), parameters)?;
    db.execute(&format!("UPDATE objects SET target = ?1 WHERE target IS NOT ?1 AND {is_listed}"), parameters)?;
    Ok(())
}

pub fn drop_origin(db: &Connection, origin: &str) -> Result<()> {
    db.execute("DELETE FROM contents WHERE object IN (SELECT id FROM objects WHERE origin = ?)", [origin])?;
    db.execute("DELETE FROM objects WHERE origin = ?", [origin])?;
    db.execute("DELETE FROM indexes WHERE origin = ?", [origin])?;
    Ok(())
}

fn drop_contents(db: &Connection, object: i64) -> Result<()> {
    db.prepare_cached("DELETE FROM contents WHERE object = ?")?.execute([object])?;
    Ok(())
}
