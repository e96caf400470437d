//! Writes and removes the rows of messages, with their entries in the index.

use rusqlite::types::{Null, ToSql};
use rusqlite::{Connection, named_params};
use schema::{Kind, MessageId, SessionNumber, Time};

use super::Body;
use crate::base::error::Result;
use crate::store::archive::row_id::MessageRowId;
use crate::store::index;

/// What tells that a stored row need not be written again.
#[derive(Clone, Copy, PartialEq)]
pub struct Fingerprint {
    pub id: MessageId,
    pub at: Time,
    /// A hash of kind and text, which is equal in a fork's copy.
    pub digest: i64,
    pub exit_code: Option<i32>,
    pub rewound: bool,
}

pub struct MessageRow {
    pub position: u32,
    pub kind: Kind,
    pub fingerprint: Fingerprint,
    pub ordinal: Option<i64>,
    /// A hash of the native id that a call and its result share.
    pub call: Option<i64>,
    pub tool: Option<String>,
    pub action: Option<&'static str>,
    /// The text as the index takes it.
    pub words: String,
    pub body: Body,
}

pub fn insert(db: &Connection, session: SessionNumber, rows: &[MessageRow]) -> Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT OR FAIL INTO entries
             (place, id, at, digest, ordinal, call, tool, action, exit_code, rewound, log, generation, start, length,
              body)
         VALUES (:place, :id, :at, :digest, :ordinal, :call, :tool, :action, :exit_code, :rewound, :log, :generation,
                 :start, :length, :body)",
    )?;
    for row in rows {
        let row_id = MessageRowId::new(session, row.position, row.kind);
        let Fingerprint { id, at, digest, exit_code, rewound } = row.fingerprint;
        let [log, generation, start, length, body]: [&dyn ToSql; 5] = match &row.body {
            Body::Plain(text) => [&Null, &Null, &Null, &Null, text],
            Body::Packed(bytes) => [&Null, &Null, &Null, &Null, bytes],
            Body::InLog { log, generation, start, length } => [log, generation, start, length, &Null],
        };
        insert.execute(named_params! {
            ":place": row_id, ":id": id, ":at": at, ":digest": digest, ":ordinal": row.ordinal, ":call": row.call,
            ":tool": row.tool, ":action": row.action, ":exit_code": exit_code, ":rewound": rewound,
            ":log": log, ":generation": generation, ":start": start, ":length": length, ":body": body,
        })?;
        if let Some(table) = index::index_of(row.kind) {
            index::insert(db, table, row_id, &row.words)?;
        }
    }
    Ok(())
}

/// Removes a session's messages from `position` on. From 0, its title leaves the index too.
pub fn remove_from(db: &Connection, session: SessionNumber, position: u32) -> Result<()> {
    let span = MessageRowId::span(session, position);
    index::remove(db, &span)?;
    db.execute("DELETE FROM entries WHERE place BETWEEN ? AND ?", [span.start(), span.end()])?;
    Ok(())
}

pub fn clear(db: &Connection) -> Result<()> {
    index::clear(db)?;
    Ok(db.execute_batch("DELETE FROM entries")?)
}

/// Those of a session's stored messages, in order.
pub fn fingerprints(db: &Connection, session: SessionNumber) -> Result<Vec<(MessageRowId, Fingerprint)>> {
    let span = MessageRowId::span(session, 1);
    let mut query =
        db.prepare_cached("SELECT place, id, at, digest, exit_code, rewound FROM entries WHERE place BETWEEN ? AND ?")?;
    let rows = query.query_map([span.start(), span.end()], |row| {
        let fingerprint = Fingerprint {
            id: row.get("id")?,
            at: row.get("at")?,
            digest: row.get("digest")?,
            exit_code: row.get("exit_code")?,
            rewound: row.get("rewound")?,
        };
        Ok((row.get("place")?, fingerprint))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn exists(db: &Connection, session: SessionNumber, id: MessageId) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM entries WHERE place >> 26 = ? AND id = ?")?.exists((session, id))?)
}
