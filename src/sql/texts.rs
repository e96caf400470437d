//! `_text(place)`: a message's text, read from the archive when a query needs it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use crate::archive::Archive;
use crate::archive::messages::Messages;
use crate::archive::place::Place;

/// A long tool text costs the unpacking of a block of its log, so those that follow it are read while that is at hand.
const READ_AHEAD: u32 = 64;

/// Only the messages of `threads` can be read, even by a query that calls the function itself.
pub fn define(db: &Connection, archive: Arc<Mutex<Archive>>, threads: HashSet<i64>) -> rusqlite::Result<()> {
    let read = RefCell::new(HashMap::new());
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    db.create_scalar_function("_text", 1, flags, move |call| {
        // The place is NULL on the empty side of an outer join.
        let place = call.get::<Option<i64>>(0)?.map(Place).filter(|place| threads.contains(&place.thread()));
        let Some(place) = place else { return Ok(None) };
        let archive = archive.lock().map_err(|_| anyhow!("an earlier read failed"));
        let text = archive.and_then(|archive| text_at(&archive, place, &mut read.borrow_mut()));
        text.map(Some).map_err(|error| rusqlite::Error::UserFunctionError(error.into()))
    })
}

fn text_at(archive: &Archive, place: Place, read: &mut HashMap<Place, String>) -> Result<String> {
    if let Some(text) = read.get(&place) {
        return Ok(text.clone());
    }
    let sql = "SELECT place FROM entries WHERE place BETWEEN ? AND ? AND body IS NULL ORDER BY place LIMIT ?";
    let mut in_logs = archive.db.prepare_cached(sql)?;
    let mut messages = Messages::new(archive);
    if in_logs.exists((place.0, place.0, 1))? {
        read.clear();
        let end = *Place::span(place.thread(), 0).end();
        for next in in_logs.query_map((place.0, end, READ_AHEAD), |row| row.get(0).map(Place))? {
            let next = next?;
            read.insert(next, messages.read(next)?.text);
        }
    }
    Ok(messages.read(place)?.text)
}
