//! Reads the table of threads. A thread is kept as JSON lines: each message, and lastly the row with what describes
//! the thread. It is kept unpacked, so that a new version shares its start with the one before and takes little room.

use std::io::Read;
use std::path::Path;

use anyhow::ensure;
use rusqlite::{Connection, OptionalExtension};
use schema::Role;
use serde_json::{Value, json};

use super::usage;
use crate::json::Lenient;
use crate::rows::{Table, has_tables, json_lines};
use crate::source::open_foreign;
use crate::text::hash;
use crate::{Log, Store, scrub};

const COLUMNS: &[&str] = &["id", "parent_id", "summary", "folder_paths", "data_type", "created_at", "updated_at"];

/// A thread that unpacks to more than this is taken for damaged.
const LARGEST_THREAD: u64 = 1 << 30;

pub fn read(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    let Some(threads) = Table::find(&db, "threads", COLUMNS)? else {
        ensure!(!has_tables(&db)?, "the database has no table of threads");
        return Ok(());
    };
    for row in threads.rows("ORDER BY updated_at DESC", [])? {
        let (log, token) =
            (Log::new(row["id"].string(), "threads.db", Role::Snapshot), hash(row.to_string().as_bytes()));
        if store.wants(&log, &token)
            && let Some(data) = data(&db, &log.session)?
        {
            store.keep(&log, &token, &lines(row, &data))?;
        }
    }
    Ok(())
}

/// `None` if the thread was deleted meanwhile.
fn data(db: &Connection, id: &str) -> rusqlite::Result<Option<Vec<u8>>> {
    let select = "SELECT CAST(ifnull(data, '') AS BLOB) FROM threads WHERE id = ?";
    db.prepare_cached(select)?.query_row([id], |row| row.get(0)).optional()
}

fn lines(mut row: Value, data: &[u8]) -> Vec<u8> {
    let thread =
        if row["data_type"] == "zstd" { unpack(data).and_then(|json| scrub::parse(&json)) } else { scrub::parse(data) };
    let thread = thread.unwrap_or_default();
    // Only the path and the branch are kept of a snapshot, which also holds a diff of the uncommitted changes.
    let worktree = |snapshot: &Value| {
        let git = &snapshot["git_state"];
        json!({"path": snapshot["worktree_path"], "branch": git["current_branch"]})
    };
    row["worktrees"] = thread["initial_project_snapshot"]["worktree_snapshots"].items().iter().map(worktree).collect();
    row["version"] = thread["version"].clone();
    row["model"] = thread["model"].clone();
    row[usage::TOTAL] = thread[usage::TOTAL].clone();
    row["is_damaged"] = (!thread["messages"].is_array()).into();
    let messages = thread["messages"].items().iter().map(|message| json!({"message": message}));
    json_lines(messages.chain([json!({"thread": row})]))
}

fn unpack(data: &[u8]) -> Option<Vec<u8>> {
    let mut json = Vec::new();
    zstd::Decoder::new(data).ok()?.take(LARGEST_THREAD).read_to_end(&mut json).ok()?;
    Some(json)
}
