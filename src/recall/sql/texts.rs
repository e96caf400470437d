//! `_text(row_id)`: a message's text, read from the archive when a query needs it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use crate::base::error::{Result, failure};
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::messages;
use crate::store::messages::Messages;

/// Reading a long tool text decompresses a whole block of its log, so the following messages are read at the same time.
const READ_AHEAD: u32 = 64;

/// Only the messages of `sessions` can be read, even by a query that calls the function itself.
pub fn define(
    db: &Connection,
    archive: Arc<Mutex<Archive>>,
    sessions: HashSet<schema::SessionNumber>,
) -> rusqlite::Result<()> {
    let read = RefCell::new(HashMap::new());
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    db.create_scalar_function("_text", 1, flags, move |call| {
        // The row id is NULL on the empty side of an outer join.
        let row_id =
            call.get::<Option<i64>>(0)?.map(MessageRowId).filter(|row_id| sessions.contains(&row_id.session()));
        let Some(row_id) = row_id else { return Ok(None) };
        let archive = archive.lock().map_err(|_| failure!("an earlier read failed"));
        let text = archive.and_then(|archive| text_at(&archive, row_id, &mut read.borrow_mut()));
        text.map(Some).map_err(|error| rusqlite::Error::UserFunctionError(error.into()))
    })
}

fn text_at(archive: &Archive, row_id: MessageRowId, read: &mut HashMap<MessageRowId, String>) -> Result<String> {
    if let Some(text) = read.get(&row_id) {
        return Ok(text.clone());
    }
    let mut reader = Messages::new(archive);
    let in_logs = messages::stored_in_logs(&archive.db, row_id, READ_AHEAD)?;
    if !in_logs.is_empty() {
        read.clear();
    }
    for next in in_logs {
        read.insert(next, reader.read(next)?.text.into());
    }
    Ok(reader.read(row_id)?.text.into())
}
