//! Sums up all that is derived from each unit in one number, which is the same however the rows came to be.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use rusqlite::Row;
use rusqlite::types::ValueRef;

use crate::archive::Archive;
use crate::archive::messages::Messages;
use crate::archive::place::{PROSE_INDEX, Place, TOOL_INDEX};

/// By unit. Rows that belong to no session are under `None`.
pub type Fingerprints = HashMap<Option<i64>, u64>;

#[derive(Default)]
struct Sums {
    /// By a thread's number, which is local to one database, its unit and the hash of its id.
    threads: HashMap<i64, (i64, u64)>,
    fingerprints: Fingerprints,
}

impl Sums {
    fn add(&mut self, thread: i64, value: impl Hash) {
        let (unit, id) = self.threads.get(&thread).copied().unzip();
        let sum = self.fingerprints.entry(unit).or_default();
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
        sums.threads.insert(number, (row.get("unit")?, hash(row.get::<_, String>("id")?)));
        sums.add(number, other_columns(row)?);
        Ok(())
    })?;
    each_row("SELECT * FROM facts", &mut |row| {
        sums.add(row.get("thread")?, other_columns(row)?);
        Ok(())
    })?;
    // A text may be stored in several ways, so it is compared as it reads.
    let mut messages = Messages::new(archive);
    each_row("SELECT place, digest, ordinal FROM entries", &mut |row| {
        let place = Place(row.get(0)?);
        let message = serde_json::to_vec(&messages.read(place)?)?;
        sums.add(place.thread(), (place.position(), message, other_columns(row)?));
        Ok(())
    })?;
    for index in [PROSE_INDEX, TOOL_INDEX] {
        archive.db.execute_batch(&format!(
            "DROP TABLE IF EXISTS temp.words; CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, {index}, instance)"
        ))?;
        each_row("SELECT doc, term, offset FROM temp.words", &mut |row| {
            let (place, offset): (_, i64) = (Place(row.get(0)?), row.get(2)?);
            let within_thread = place.0 - Place::of_title(place.thread()).0;
            sums.add(place.thread(), (within_thread, row.get_ref(1)?.as_bytes()?, offset));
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
