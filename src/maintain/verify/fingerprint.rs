//! Hashes all that is derived from each log group into one number, which does not depend on the order of import.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rusqlite::Row;
use rusqlite::types::ValueRef;
use schema::{GroupId, SessionNumber};

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::index::{PROSE_INDEX, TOOL_INDEX};
use crate::store::messages::Messages;

/// By log group. Rows that belong to no session are under `None`.
pub type Fingerprints = HashMap<Option<GroupId>, u64>;

#[derive(Default)]
struct Sums {
    /// Maps a session's number, which differs between databases, to its log group and the hash of its id.
    sessions: HashMap<SessionNumber, (GroupId, u64)>,
    fingerprints: Fingerprints,
}

impl Sums {
    fn add(&mut self, session: SessionNumber, value: impl Hash) {
        let (group, id) = self.sessions.get(&session).copied().unzip();
        let sum = self.fingerprints.entry(group).or_default();
        *sum = sum.wrapping_add(hash((id, value)));
    }
}

pub fn of(archive: &Archive) -> Result<Fingerprints> {
    let each_row = |sql: &str, visit: &mut dyn FnMut(&Row) -> Result<()>| -> Result<()> {
        archive.db.prepare(sql)?.query_and_then([], |row| visit(row))?.collect()
    };
    let mut sums = Sums::default();
    each_row("SELECT * FROM threads", &mut |row| {
        let number = row.get("number")?;
        sums.sessions.insert(number, (row.get("unit")?, hash(row.get::<_, String>("id")?)));
        sums.add(number, other_columns(row)?);
        Ok(())
    })?;
    for table in ["facts", "usage"] {
        each_row(&format!("SELECT * FROM {table}"), &mut |row| {
            sums.add(row.get("thread")?, other_columns(row)?);
            Ok(())
        })?;
    }
    // A text can be stored in several ways, so hash the message as it is read back.
    let mut messages = Messages::new(archive);
    each_row("SELECT place, digest, ordinal FROM entries", &mut |row| {
        let row_id = row.get("place")?;
        let message = serde_json::to_vec(&messages.read(row_id)?)?;
        sums.add(row_id.session(), (row_id.position(), message, other_columns(row)?));
        Ok(())
    })?;
    for index in [PROSE_INDEX, TOOL_INDEX] {
        archive.db.execute_batch(&format!(
            "DROP TABLE IF EXISTS temp.words; CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, {index}, instance)"
        ))?;
        each_row("SELECT doc, term, offset FROM temp.words", &mut |row| {
            let (row_id, offset): (MessageRowId, i64) = (row.get("doc")?, row.get("offset")?);
            let within_session = row_id.0 - MessageRowId::of_title(row_id.session()).0;
            sums.add(row_id.session(), (within_session, row.get_ref("term")?.as_bytes()?, offset));
            Ok(())
        })?;
        archive.db.execute_batch("DROP TABLE temp.words")?;
    }
    Ok(sums.fingerprints)
}

/// A hash of all columns but the first.
fn other_columns(row: &Row) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    for column in 1..row.as_ref().column_count() {
        match row.get_ref(column)? {
            ValueRef::Null => hasher.write_u8(0),
            ValueRef::Integer(number) => number.hash(&mut hasher),
            ValueRef::Real(number) => number.to_bits().hash(&mut hasher),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.hash(&mut hasher),
        }
    }
    Ok(hasher.finish())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
