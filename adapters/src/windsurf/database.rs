//! Reads the changed sessions of Devin's `sessions.db`.
//!
//! A session is kept as one line for each `node`, then one for each row of `subagent_heads`, and lastly the `session`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, ensure};
use rusqlite::Connection;
use schema::Role;
use serde_json::json;

use super::DATABASE;
use crate::json::Lenient;
use crate::rows::{Table, has_tables, json_lines};
use crate::scrub::{self, push_line};
use crate::source::open_foreign;
use crate::text::hash;
use crate::{Log, Store};

/// The columns that are kept. The others hold the client's settings.
const SESSION_COLUMNS: &[&str] = &[
    "id",
    "working_directory",
    "model",
    "agent_mode",
    "created_at",
    "last_activity_at",
    "title",
    "main_chain_id",
    "hidden",
];

/// How many nodes one transaction reads.
const PAGE: usize = 200;

pub fn read(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    if !has_tables(&db)? {
        return Ok(());
    }
    let sessions = Table::find(&db, "sessions", SESSION_COLUMNS)?.context("the database has no table of sessions")?;
    let sessions = sessions.rows("ORDER BY last_activity_at DESC", [])?;
    let subagents = Table::find(&db, "subagent_heads", &["agent_id", "chain_node_id"])?;
    // Hidden sessions are those that the client runs for itself.
    for session in sessions.into_iter().filter(|session| session["hidden"] != 1) {
        let id = session["id"].string();
        // Times are in whole seconds, and miss two writes in one second. These numbers do not, and need only the index.
        let select = "SELECT count(*), max(node_id), max(rowid) FROM message_nodes WHERE session_id = ?";
        let extent: [Option<i64>; 3] =
            db.prepare_cached(select)?.query_row([id], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?;
        if extent[0] == Some(0) {
            ensure!(
                session["main_chain_id"].is_null() || db.prepare("SELECT 1 FROM message_nodes")?.exists([])?,
                "the database lists sessions, but holds their messages in an unknown form"
            );
            continue;
        }
        let (log, token) = (Log::new(id, DATABASE, Role::Snapshot), hash(format!("{session}{extent:?}").as_bytes()));
        if store.wants(&log, &token) {
            let mut lines = nodes(&db, id)?;
            if let Some(subagents) = &subagents {
                lines.extend(json_lines(subagents.rows("WHERE session_id = ?", [id])?));
            }
            push_line(&mut lines, &json!({"session": session}));
            store.keep(&log, &token, &lines)?;
        }
    }
    Ok(())
}

/// A session's nodes as lines. Most are copies, which keep only the number of the first node with that message.
/// `row_id` and `created_at` are left out, as they change whenever a turn ends.
fn nodes(db: &Connection, session: &str) -> rusqlite::Result<Vec<u8>> {
    type Node = (i64, Option<i64>, Option<Vec<u8>>, Option<Vec<u8>>);
    let mut select = db.prepare_cached(
        "SELECT node_id, parent_node_id, CAST(chat_message AS BLOB), CAST(metadata AS BLOB) FROM message_nodes
         WHERE session_id = ? AND node_id > ? ORDER BY node_id LIMIT ?",
    )?;
    let (mut lines, mut firsts, mut last) = (Vec::new(), HashMap::new(), i64::MIN);
    loop {
        let page =
            select.query_map((session, last, PAGE), |row| Node::try_from(row))?.collect::<Result<Vec<_>, _>>()?;
        if page.is_empty() {
            return Ok(lines);
        }
        for (node, parent, message, metadata) in page {
            let (message, metadata) = (message.unwrap_or_default(), metadata.as_deref().and_then(scrub::parse));
            let mut line = json!({"node": node, "parent": parent, "metadata": metadata});
            match *firsts.entry(hash(&message)).or_insert(node) {
                first if first != node => line["same_as"] = first.into(),
                _ => line["message"] = scrub::parse(&message).unwrap_or_default(),
            }
            push_line(&mut lines, &line);
            last = node;
        }
    }
}
