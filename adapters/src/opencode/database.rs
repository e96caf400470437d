//! Reads both generations of tables. The database also holds accounts and keys, in tables that are never named here.

use std::collections::HashMap;
use std::path::Path;

use anyhow::ensure;
use rusqlite::Connection;
use schema::Role;
use serde_json::Value;

use super::records::{FIELDS, record, revert};
use crate::json::Lenient;
use crate::rows::{Table, has_tables, json_lines};
use crate::source::{name_at, open_foreign};
use crate::text::hash;
use crate::{Log, Store};

const SESSION_COLUMNS: &[&str] = &[
    "id",
    "project_id",
    "parent_id",
    "fork_session_id",
    "directory",
    "title",
    "version",
    "revert",
    "time_created",
    "time_updated",
];

/// The tables that hold messages and their parts in one generation.
struct Conversation<'a> {
    message_table: &'static str,
    part_table: &'static str,
    messages: Table<'a>,
    parts: Option<Table<'a>>,
}

pub fn read(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    let old = Conversation::find(&db, "message", "part")?;
    let new = Conversation::find(&db, "session_message", "session_part")?;
    let (first, second) =
        (Table::find(&db, "session", SESSION_COLUMNS)?, Table::find(&db, "session_v2", SESSION_COLUMNS)?);
    // Betas of the second generation paired its messages with the first one's sessions.
    let beta = new.as_ref().filter(|_| second.is_none());
    let generations = [("v1", first, [old.as_ref(), beta]), ("v2", second, [new.as_ref(), None])];
    let cursors = cursors(&db)?;
    let worktrees = worktrees(&db)?;
    let mut known = false;
    for (generation, sessions, conversations) in generations {
        let conversations: Vec<_> = conversations.into_iter().flatten().collect();
        let Some(sessions) = sessions.filter(|_| !conversations.is_empty()) else { continue };
        known = true;
        for session in sessions.rows("ORDER BY time_created DESC", [])? {
            let session = completed(session, &worktrees);
            let id = session["id"].string();
            let log = Log::new(id, format!("{generation}/{}", name_at(path, 0)), Role::Snapshot);
            let progress = match cursors.get(id) {
                Some(cursor) => cursor.clone(),
                None => conversations.iter().map(|tables| tables.progress(id)).collect::<Result<_, _>>()?,
            };
            // A release that keeps more fields reads each session again.
            let token = hash(format!("{session}{progress}{}", FIELDS.len()).as_bytes());
            if store.wants(&log, &token) {
                store.keep(&log, &token, &lines(&db, session, &conversations)?)?;
            }
        }
    }
    ensure!(known || !has_tables(&db)?, "the database has none of the tables that chats are known to be kept in");
    Ok(())
}

/// Each project's folder, by its id.
fn worktrees(db: &Connection) -> rusqlite::Result<HashMap<String, Value>> {
    let Some(table) = Table::find(db, "project", &["id", "worktree"])? else { return Ok(HashMap::new()) };
    let rows = table.rows("", [])?;
    Ok(rows.iter().map(|row| (row["id"].string().to_owned(), row["worktree"].clone())).collect())
}

/// A session's row as it is kept: its project's folder is added if it has none, and `revert` is cut down to its ids.
fn completed(mut session: Value, worktrees: &HashMap<String, Value>) -> Value {
    let project = session.as_object_mut().and_then(|columns| columns.shift_remove("project_id")).unwrap_or_default();
    if let Some(worktree) = worktrees.get(project.string()).filter(|_| session["directory"].string().is_empty()) {
        session["worktree"] = worktree.clone();
    }
    if let Some(column) = session.get_mut("revert") {
        *column = revert(&column.unwrapped());
    }
    session
}

/// A number for each session that rises with every write to it. Early versions have none.
fn cursors(db: &Connection) -> rusqlite::Result<HashMap<String, String>> {
    let Some(table) = Table::find(db, "event_sequence", &["aggregate_id", "seq"])? else { return Ok(HashMap::new()) };
    let rows = table.rows("", [])?;
    Ok(rows.iter().map(|row| (row["aggregate_id"].string().to_owned(), row["seq"].to_string())).collect())
}

fn lines(db: &Connection, session: Value, conversations: &[&Conversation]) -> rusqlite::Result<Vec<u8>> {
    // One transaction, so that no part is read without its message.
    let _snapshot = db.unchecked_transaction()?;
    let mut records = Vec::new();
    for conversation in conversations {
        if records.is_empty() {
            records = conversation.records(session["id"].string())?;
        }
    }
    Ok(json_lines([record("session", session)].into_iter().chain(records)))
}

impl<'a> Conversation<'a> {
    fn find(
        db: &'a Connection,
        message_table: &'static str,
        part_table: &'static str,
    ) -> rusqlite::Result<Option<Self>> {
        let messages = Table::find(db, message_table, &["id", "type", "seq", "time_created", "data"])?;
        let parts = Table::find(db, part_table, &["id", "message_id", "ordinal", "type", "data"])?;
        Ok(messages.map(|messages| Self { message_table, part_table, messages, parts }))
    }

    /// A value that changes whenever the session's messages do. The session's own `time_updated` does not.
    fn progress(&self, session: &str) -> rusqlite::Result<String> {
        let tables = [&self.messages].into_iter().chain(&self.parts);
        tables.map(|table| table.digest("count(*) || ':' || ifnull(max(time_updated), 0) || ' '", session)).collect()
    }

    fn records(&self, session: &str) -> rusqlite::Result<Vec<Value>> {
        let mut parts = HashMap::<String, Vec<Value>>::new();
        if let Some(table) = &self.parts {
            let order = if table.has("ordinal") { "ordinal" } else { "id" };
            for part in table.rows(&format!("WHERE session_id = ?1 ORDER BY {order}"), [session])? {
                parts.entry(part["message_id"].string().to_owned()).or_default().push(record(self.part_table, part));
            }
        }
        // Ids hold a clock that wraps around, so they only break ties.
        let order = if self.messages.has("seq") { "seq" } else { "time_created, id" };
        let mut records = Vec::new();
        for message in self.messages.rows(&format!("WHERE session_id = ?1 ORDER BY {order}"), [session])? {
            let own_parts = parts.remove(message["id"].string()).unwrap_or_default();
            records.push(record(self.message_table, message));
            records.extend(own_parts);
        }
        Ok(records)
    }
}
