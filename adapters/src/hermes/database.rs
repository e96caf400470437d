//! Reads `state.db`. A session is kept as its own row, then its rows of `messages`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::ensure;
use schema::Role;
use serde_json::Value;

use crate::json::Lenient;
use crate::rows::{Table, has_tables, json_lines};
use crate::source::open_foreign;
use crate::text::hash;
use crate::{Log, Store};

const SESSION_COLUMNS: &[&str] = &[
    "id",
    "source",
    "parent_session_id",
    "title",
    "model",
    "model_config",
    "cwd",
    "git_branch",
    "started_at",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
];

const MESSAGE_COLUMNS: &[&str] = &[
    "id",
    "role",
    "content",
    "tool_calls",
    "tool_call_id",
    "tool_name",
    "timestamp",
    "finish_reason",
    "reasoning",
    "reasoning_content",
    "active",
    "compacted",
];

pub fn read(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    let tables = Table::find(&db, "sessions", SESSION_COLUMNS)?.zip(Table::find(&db, "messages", MESSAGE_COLUMNS)?);
    let Some((sessions, messages)) = tables.filter(|(_, messages)| messages.has("role") && messages.has("content"))
    else {
        ensure!(!has_tables(&db)?, "the database does not have the tables that Hermes is known to keep chats in");
        return Ok(());
    };
    // Sessions have no time of update. Compaction and undo change only flags, and a rewrite only ids.
    let active = if messages.has("active") { "total(active)" } else { "0" };
    let progress = format!("count(*) || ':' || ifnull(max(id), 0) || ':' || {active}");
    let mut sessions = sessions.rows("ORDER BY started_at", [])?;
    inherit_folders(&mut sessions);
    for mut session in sessions.into_iter().rev() {
        reduce_config(&mut session);
        let id = session["id"].string();
        let log = Log::new(id, super::DATABASE, Role::Snapshot);
        let token = hash(format!("{session}{}", messages.digest(&progress, id)?).as_bytes());
        if store.wants(&log, &token) {
            let rows = messages.rows("WHERE session_id = ?1 ORDER BY id", [id])?;
            store.keep(&log, &token, &json_lines([session].into_iter().chain(rows)))?;
        }
    }
    Ok(())
}

/// A subagent's row names no folder. It is given its parent's, so that excluding the project leaves it out too.
fn inherit_folders(oldest_first: &mut [Value]) {
    let mut folders = HashMap::<String, Value>::new();
    for session in oldest_first {
        if let Some(folder) = session.get("cwd").or(folders.get(session["parent_session_id"].string())).cloned() {
            folders.insert(session["id"].string().to_owned(), folder.clone());
            session["cwd"] = folder;
        }
    }
}

/// Drops the model's settings, which can hold a key, except those that say where the session came from.
fn reduce_config(session: &mut Value) {
    let config = session["model_config"].unwrapped();
    let origin =
        ["_delegate_from", "_branched_from"].into_iter().filter_map(|name| Some((name, config[name].as_str()?)));
    let origin: Value = origin.collect();
    session["model_config"] = origin;
}
