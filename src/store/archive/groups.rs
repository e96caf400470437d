//! The table of log groups (`units`), and which of them are due to be derived.
//!
//! `kept` counts the changes to a group's logs, and `derived` is the count that its rows reflect. A negative `derived`
//! marks rows that are outdated only because the rules have changed.

use rusqlite::{Connection, Params};
use schema::GroupId;

use crate::base::error::Result;

/// All logs that one tool filed under one session key. They are derived together.
#[derive(Clone, Debug)]
pub struct LogGroup {
    pub id: GroupId,
    pub tool: String,
    pub key: String,
}

impl LogGroup {
    pub fn load(db: &Connection, id: GroupId) -> Result<Self> {
        let mut query = db.prepare_cached("SELECT tool, key FROM units WHERE id = ?")?;
        Ok(query.query_row([id], |row| Ok(Self { id, tool: row.get("tool")?, key: row.get("key")? }))?)
    }
}

pub struct Revision {
    /// How many times the group's logs have changed.
    pub changes: i64,
    pub is_outdated: bool,
}

pub fn revision(db: &Connection, id: GroupId) -> Result<Revision> {
    let mut query = db.prepare_cached("SELECT kept, derived < 0 AS outdated FROM units WHERE id = ?")?;
    Ok(query.query_row([id], |row| Ok(Revision { changes: row.get("kept")?, is_outdated: row.get("outdated")? }))?)
}

fn ids(db: &Connection, sql: &str, parameters: impl Params) -> Result<Vec<GroupId>> {
    Ok(db.prepare_cached(sql)?.query_map(parameters, |row| row.get("id"))?.collect::<Result<_, _>>()?)
}

pub fn all(db: &Connection) -> Result<Vec<GroupId>> {
    ids(db, "SELECT id FROM units ORDER BY tool, key", [])
}

pub fn exists(db: &Connection, id: GroupId) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM units WHERE id = ?")?.exists([id])?)
}

/// The groups to derive, newest first: those whose logs have changed. Groups marked as outdated are included only
/// `with_outdated`.
pub fn due(db: &Connection, with_outdated: bool) -> Result<Vec<GroupId>> {
    let sql = "SELECT id FROM units WHERE derived <> kept AND (derived >= 0 OR ?) ORDER BY
               (SELECT max(modified_at) FROM logs JOIN generations ON log = logs.id WHERE unit = units.id) DESC";
    ids(db, sql, [with_outdated])
}

pub fn any_due_of(db: &Connection, tool: &str) -> Result<bool> {
    Ok(db.prepare("SELECT 1 FROM units WHERE tool = ? AND derived <> kept")?.exists([tool])?)
}

pub fn any_outdated(db: &Connection) -> Result<bool> {
    Ok(db.prepare("SELECT 1 FROM units WHERE derived <> kept AND derived < 0")?.exists([])?)
}

fn change(db: &Connection, sql: &str, parameters: impl Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(parameters)?;
    Ok(())
}

pub fn add(db: &Connection, id: GroupId, tool: &str, key: &str) -> Result<()> {
    change(db, "INSERT OR IGNORE INTO units (id, tool, key) VALUES (?, ?, ?)", (id, tool, key))
}

pub fn mark_changed(db: &Connection, id: GroupId) -> Result<()> {
    change(db, "UPDATE OR FAIL units SET kept = kept + 1 WHERE id = ?", [id])
}

pub fn mark_derived(db: &Connection, id: GroupId, changes: i64) -> Result<()> {
    change(db, "UPDATE OR FAIL units SET derived = ? WHERE id = ?", (changes, id))
}

/// Clears the outdated mark once the group's old rows have been replaced. The group stays due until `mark_derived`.
pub fn mark_replaced(db: &Connection, id: GroupId) -> Result<()> {
    change(db, "UPDATE OR FAIL units SET derived = 0 WHERE id = ? AND derived < 0", [id])
}

pub fn mark_outdated(db: &Connection, id: GroupId) -> Result<()> {
    mark_derived(db, id, -1)
}

pub fn mark_all_outdated(db: &Connection) -> Result<()> {
    change(db, "UPDATE units SET derived = -1", [])
}

pub fn mark_all_underived(db: &Connection) -> Result<()> {
    change(db, "UPDATE units SET derived = 0", [])
}

/// Removes the group with its logs and their bytes.
pub fn remove(db: &Connection, id: GroupId) -> Result<()> {
    change(db, "DELETE FROM blocks WHERE log IN (SELECT id FROM logs WHERE unit = ?)", [id])?;
    change(db, "DELETE FROM generations WHERE log IN (SELECT id FROM logs WHERE unit = ?)", [id])?;
    change(db, "DELETE FROM logs WHERE unit = ?", [id])?;
    change(db, "DELETE FROM units WHERE id = ?", [id])
}
