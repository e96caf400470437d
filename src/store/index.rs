//! The two full-text indexes. They hold words that `base::words` has split, under the row ids of their messages.
//!
//! Inserts say `OR FAIL`, here and in every table that an import writes. Without it SQLite opens a savepoint for the
//! statement, which makes FTS5 flush a segment, and a flush per session makes an import much slower.

use std::ops::RangeInclusive;

use rusqlite::Connection;
use schema::{Kind, SessionNumber};

use super::archive::row_id::MessageRowId;
use crate::base::error::Result;

pub const PROSE_INDEX: &str = "prose_index";
pub const TOOL_INDEX: &str = "tool_index";

/// The index that holds messages of this kind.
pub fn index_of(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Injected => None,
        Kind::ToolCall | Kind::ToolResult => Some(TOOL_INDEX),
        _ => Some(PROSE_INDEX),
    }
}

pub fn insert(db: &Connection, index: &str, row_id: MessageRowId, words: &str) -> Result<()> {
    // The statements are spelled out because formatting one per message measurably slows an import.
    let sql = match index {
        TOOL_INDEX => "INSERT OR FAIL INTO tool_index (rowid, text) VALUES (?, ?)",
        _ => "INSERT OR FAIL INTO prose_index (rowid, text) VALUES (?, ?)",
    };
    db.prepare_cached(sql)?.execute((row_id, words))?;
    Ok(())
}

pub fn remove_title(db: &Connection, session: SessionNumber) -> Result<()> {
    db.prepare_cached("DELETE FROM prose_index WHERE rowid = ?")?.execute([MessageRowId::of_title(session)])?;
    Ok(())
}

pub fn remove(db: &Connection, span: &RangeInclusive<i64>) -> Result<()> {
    for index in [PROSE_INDEX, TOOL_INDEX] {
        db.execute(&format!("DELETE FROM {index} WHERE rowid BETWEEN ? AND ?"), [span.start(), span.end()])?;
    }
    Ok(())
}

pub fn clear(db: &Connection) -> Result<()> {
    for index in [PROSE_INDEX, TOOL_INDEX] {
        db.execute(&format!("INSERT INTO {index} ({index}) VALUES ('delete-all')"), [])?;
    }
    Ok(())
}

/// The messages and titles that match an FTS5 expression, in order.
pub fn lookup(db: &Connection, index: &str, expression: &str) -> Result<Vec<MessageRowId>> {
    let mut query = db.prepare_cached(&format!("SELECT rowid FROM {index}(?) ORDER BY rowid"))?;
    Ok(query.query_map([expression], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub fn has_match(db: &Connection, index: &str, expression: &str) -> Result<bool> {
    Ok(db.prepare_cached(&format!("SELECT 1 FROM {index}(?)"))?.exists([expression])?)
}

pub fn lookup_in_session(
    db: &Connection,
    index: &str,
    expression: &str,
    session: SessionNumber,
) -> Result<Vec<MessageRowId>> {
    let span = MessageRowId::span(session, 0);
    let mut query = db.prepare_cached(&format!("SELECT rowid FROM {index}(?) WHERE rowid BETWEEN ? AND ?"))?;
    Ok(query.query_map((expression, span.start(), span.end()), |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Each match with FTS5's rank, where lower is better.
pub fn ranked(db: &Connection, index: &str, expression: &str) -> Result<Vec<(MessageRowId, f64)>> {
    let mut query = db.prepare_cached(&format!("SELECT rowid, rank FROM {index}(?)"))?;
    Ok(query.query_map([expression], |row| Ok((row.get("rowid")?, row.get("rank")?)))?.collect::<Result<_, _>>()?)
}
