//! Finds the changed chats of the global database without reading all of it.
//!
//! Neither rowids nor `lastUpdatedAt` show every change, as some builds update rows in place. So the token of a recent
//! chat covers all of its rows. That of an older one covers its own row, the keys and rowids of its messages (from the
//! index alone) and its newest message, and expires once a week. A chat with a call still running is read on every pass.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::ensure;
use regex::bytes::Regex;
use rusqlite::Connection;
use schema::{Role, Time};

use super::lines::{self, TABLE};
use super::workspaces::Folders;
use super::{has_table, value};
use crate::cursor::EDITOR_DATABASE;
use crate::source::open_foreign;
use crate::text::hash;
use crate::{Log, Store};

/// How many bytes of the most recent chats are compared on each pass.
const COMPARED_BYTES: usize = 8 << 20;
const WEEK_MILLIS: i64 = 7 * 24 * 60 * 60 * 1000;

/// A chat's messages, as the index shows them.
#[derive(Default)]
struct Rows {
    keys: Vec<String>,
    rowids: Vec<i64>,
}

impl Rows {
    fn newest(&self) -> Option<(i64, &String)> {
        self.rowids.iter().copied().zip(&self.keys).max()
    }
}

pub fn read_chats(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    if !has_table(&db, TABLE)? {
        return ensure_no_chats(&db);
    }
    let mut chats = Vec::from_iter(list(&db)?);
    if chats.is_empty() {
        return ensure_no_chats(&db);
    }
    chats.sort_by_cached_key(|(_, rows)| Reverse(rows.rowids.iter().copied().max()));
    let folders = Folders::new(&db, path);
    let mut budget = COMPARED_BYTES;
    for (id, rows) in &chats {
        let chat = value(&db, TABLE, &format!("composerData:{id}"))?;
        let Some(log) = log_of(id, &chat, rows) else { continue };
        let mut token = token(&db, id, &chat, rows, &mut budget)?;
        if !store.wants(&log, &token) {
            continue;
        }
        let kept = lines::of_chat(&db, id, &chat, &rows.keys, &folders)?;
        if kept.unfinished {
            // The plain token will differ from this one, and so bring the next pass here too.
            token = format!("{token}+{}", hash(&kept.bytes));
            if !store.wants(&log, &token) {
                continue;
            }
        }
        store.keep(&log, &token, &kept.bytes)?;
    }
    Ok(())
}

/// Fails if chats are listed though none has rows: Cursor then keeps them in a place that this version does not know.
fn ensure_no_chats(db: &Connection) -> anyhow::Result<()> {
    let listed = has_table(db, "composerHeaders")? && db.prepare("SELECT 1 FROM composerHeaders")?.exists([])?;
    ensure!(!listed, "the database lists chats, but holds them in an unknown form");
    Ok(())
}

fn list(db: &Connection) -> rusqlite::Result<BTreeMap<String, Rows>> {
    let mut chats = BTreeMap::<String, Rows>::new();
    // A range reads only the index, where LIKE would scan the table.
    let mut select = db.prepare(&format!("SELECT key, rowid FROM {TABLE} WHERE key > ? AND key < ? ORDER BY key"))?;
    for family in ["composerData", "bubbleId"] {
        let prefix = format!("{family}:");
        let mut found = select.query([&prefix, &format!("{family};")])?;
        while let Some(row) = found.next()? {
            let Ok(key) = row.get::<_, String>(0) else { continue };
            let name = key.strip_prefix(&prefix).unwrap_or(&key);
            if family == "composerData" {
                chats.entry(name.to_owned()).or_default();
            } else if let Some((chat, _)) = name.split_once(':') {
                let rows = chats.entry(chat.to_owned()).or_default();
                rows.rowids.push(row.get(1)?);
                rows.keys.push(key);
            }
        }
    }
    Ok(chats)
}

/// `None` for a draft. A chat whose messages are lost is only a supplement, so that its transcript can stand in.
fn log_of(id: &str, chat: &[u8], rows: &Rows) -> Option<Log> {
    static INLINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""conversation"\s*:\s*\[\s*\{"#).unwrap());
    static LISTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""bubbleId"|"conversationState"\s*:\s*"~\w"#).unwrap());
    if !rows.keys.is_empty() || INLINE.is_match(chat) {
        Some(Log::new(id, EDITOR_DATABASE, Role::Snapshot))
    } else {
        let is_draft = chat.is_empty() || (chat.starts_with(b"{") && !LISTED.is_match(chat));
        (!is_draft).then(|| Log::new(id, "composerData", Role::Supplement))
    }
}

/// A chat's change token. The bytes that are read for it are deducted from `budget`.
fn token(db: &Connection, id: &str, chat: &[u8], rows: &Rows, budget: &mut usize) -> rusqlite::Result<String> {
    let mut seen = blake3::Hasher::new();
    let mut is_whole = true;
    for (key, rowid) in rows.keys.iter().zip(&rows.rowids) {
        seen.update(key.as_bytes()).update(&rowid.to_le_bytes());
        is_whole &= *budget > 0;
        if is_whole {
            let message = value(db, TABLE, key)?;
            *budget = budget.saturating_sub(message.len());
            seen.update(&message);
        }
    }
    if let Some((_, newest)) = rows.newest().filter(|_| !is_whole) {
        // Each chat's week starts at its own time, so that no pass reads them all.
        let start = WEEK_MILLIS / 256 * i64::from(blake3::hash(id.as_bytes()).as_bytes()[0]);
        seen.update(&value(db, TABLE, newest)?).update(&((Time::now().millis() + start) / WEEK_MILLIS).to_le_bytes());
    }
    Ok(hash(chat) + &hash(seen.finalize().as_bytes()))
}
