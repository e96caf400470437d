//! The tables in which this machine keeps track of targets: the objects that it has written or merged, what is in them,
//! other machines' indexes, and which recorded rows came from where.

use std::collections::{BTreeMap, HashMap};

use rusqlite::{Connection, Row, Transaction, TransactionBehavior, params};

use super::coverage::Content;
use super::format::{Index, Object};
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::lock::Lock;
use crate::store::recorded::rows;

/// Runs `change` in one transaction. The archive's lock is held only for that long, so that a slow network never holds
/// up a sync.
pub fn write<T>(archive: &Archive, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let _lock = Lock::wait(archive)?;
    let transaction = Transaction::new_unchecked(&archive.db, TransactionBehavior::Immediate)?;
    let changed = change(&archive.db)?;
    transaction.commit()?;
    Ok(changed)
}

/// An object that this machine has written or merged.
#[derive(Clone)]
pub struct KnownObject {
    pub id: i64,
    pub size: u64,
    /// The size in bytes before compression, by which small packs are joined. 0 for another machine's object.
    pub unpacked: usize,
    /// Whether the object has been replaced or found damaged, and is to be deleted from the target.
    pub retired: bool,
    /// Set if only part of the pack was merged: the `exclude` setting at the time. If that changes, it is merged again.
    pub partial: Option<String>,
}

/// The known objects of one origin, by name.
pub fn known_objects(db: &Connection, origin: &str) -> Result<HashMap<String, KnownObject>> {
    let mut query =
        db.prepare_cached("SELECT name, id, size, unpacked, retired, partial FROM objects WHERE origin = ?")?;
    let rows = query.query_map([origin], |row| {
        let (id, size, unpacked) = (row.get("id")?, row.get("size")?, row.get("unpacked")?);
        Ok((
            row.get("name")?,
            KnownObject { id, size, unpacked, retired: row.get("retired")?, partial: row.get("partial")? },
        ))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub struct NewObject<'a> {
    pub target: &'a str,
    pub origin: &'a str,
    pub object: &'a Object,
    pub unpacked: usize,
    pub partial: Option<&'a str>,
    pub contents: &'a [Content],
}

impl NewObject<'_> {
    pub fn add(&self, db: &Connection) -> Result<KnownObject> {
        let Self { target, origin, object, unpacked, partial, contents } = *self;
        let id = db.query_row(
            "INSERT INTO objects (origin, name, target, size, unpacked, partial) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET partial = ?6 RETURNING id",
            params![origin, object.name, target, object.size, unpacked, partial],
            |row| row.get("id"),
        )?;
        drop_contents(db, id)?;
        let mut insert = db.prepare_cached("INSERT INTO contents VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
        for Content { group, item, start, end, base, version } in contents {
            let (base, base_end) = base.unzip();
            insert.execute(params![id, group, item, start, end, base, base_end, version])?;
        }
        Ok(KnownObject { id, size: object.size, unpacked, retired: false, partial: partial.map(str::to_owned) })
    }
}

/// What the records of the pack `object` hold, in their order in the pack.
pub fn contents(db: &Connection, object: i64) -> Result<Vec<Content>> {
    let sql = "SELECT unit, item, start, end, base, base_end, version FROM contents WHERE object = ? ORDER BY rowid";
    let mut query = db.prepare_cached(sql)?;
    Ok(query.query_map([object], content)?.collect::<Result<_, _>>()?)
}

/// What a machine's objects on a target hold.
pub fn contents_on(db: &Connection, target: &str, origin: &str) -> Result<Vec<Content>> {
    let mut query = db.prepare_cached(
        "SELECT contents.* FROM contents JOIN objects ON objects.id = object WHERE target = ? AND origin = ?",
    )?;
    Ok(query.query_map([target, origin], content)?.collect::<Result<_, _>>()?)
}

fn content(row: &Row) -> rusqlite::Result<Content> {
    Ok(Content {
        // The SQL tables call a log group a unit.
        group: row.get("unit")?,
        item: row.get("item")?,
        start: row.get("start")?,
        end: row.get("end")?,
        base: Option::zip(row.get("base")?, row.get("base_end")?),
        version: row.get("version")?,
    })
}

pub fn retire(db: &Connection, object: i64) -> Result<()> {
    db.execute("UPDATE objects SET retired = 1 WHERE id = ?", [object])?;
    Ok(())
}

/// Notes that an object is off the target. Its row stays: a stale copy of the target might still have the object, which
/// must not be taken for another writer's.
pub fn note_deleted(db: &Connection, origin: &str, name: &str) -> Result<()> {
    let mut update =
        db.prepare_cached("UPDATE objects SET target = NULL WHERE origin = ? AND name = ? RETURNING id, retired")?;
    let deleted = update.query_map([origin, name], |row| Ok((row.get("id")?, row.get("retired")?)))?;
    for (object, _) in deleted.collect::<Result<Vec<(i64, bool)>, _>>()?.into_iter().filter(|(_, retired)| *retired) {
        drop_contents(db, object)?;
    }
    Ok(())
}

/// Updates which known objects are on the target. `listed` holds `ORIGIN/NAME` for every object that is there.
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

/// The newest index of each origin that was seen on the target, with the name of its object.
pub fn known_indexes(db: &Connection, target: &str) -> Result<BTreeMap<String, (String, Index)>> {
    let mut query = db.prepare("SELECT origin, name, body FROM indexes WHERE target = ?")?;
    let rows = query.query_and_then([target], |row| {
        Ok((row.get("origin")?, (row.get("name")?, serde_json::from_str(row.get_ref("body")?.as_str()?)?)))
    })?;
    rows.collect()
}

pub fn remember_index(db: &Connection, target: &str, origin: &str, name: &str, index: &Index) -> Result<()> {
    let row = (target, origin, name, serde_json::to_string(index)?);
    db.execute("INSERT OR REPLACE INTO indexes VALUES (?, ?, ?, ?)", row)?;
    Ok(())
}

pub fn drop_index(db: &Connection, target: &str, origin: &str) -> Result<()> {
    db.execute("DELETE FROM indexes WHERE target = ? AND origin = ?", [target, origin])?;
    Ok(())
}

/// The retired machines whose data this one pushes as its own.
pub fn adopted(db: &Connection) -> Result<Vec<String>> {
    Ok(db.prepare("SELECT origin FROM adopted")?.query_map([], |row| row.get("origin"))?.collect::<Result<_, _>>()?)
}

pub fn adopt(db: &Connection, origin: &str) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO adopted VALUES (?)", [origin])?;
    Ok(())
}

/// Notes that a recorded row is about to come from another machine, unless it is here already.
pub fn note_pulled_row(archive: &Archive, id: &str, origin: &str) -> Result<()> {
    if !rows::exists(&archive.recorded, id)? {
        archive.db.prepare_cached("INSERT OR IGNORE INTO pulled_rows VALUES (?, ?)")?.execute([id, origin])?;
    }
    Ok(())
}

/// Whether the row was recorded here, or on a machine that this one has taken over.
pub fn is_own_row(db: &Connection, id: &str) -> Result<bool> {
    Ok(!db.prepare_cached("SELECT 1 FROM pulled_rows WHERE id = ? AND origin NOT IN adopted")?.exists([id])?)
}

/// Whether any machine had pushed to the target when it was last listed.
pub fn was_in_use(db: &Connection, target: &str) -> Result<bool> {
    Ok(db.prepare("SELECT 1 FROM indexes WHERE target = ?")?.exists([target])?)
}

pub fn drop_indexes(db: &Connection, target: &str) -> Result<()> {
    db.execute("DELETE FROM indexes WHERE target = ?", [target])?;
    Ok(())
}
