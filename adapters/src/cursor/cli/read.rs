//! Follows a chat's references from its latest root, which leaves out abandoned blobs.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, ensure};
use rusqlite::{Connection, OptionalExtension};
use schema::Role;
use serde_json::{Value, json};

use super::protobuf::Message;
use crate::cursor::CLI_DATABASE;
use crate::json::Lenient;
use crate::rows::has_tables;
use crate::scrub::{self, push_line};
use crate::source::{name_at, open_foreign};
use crate::text::{hash, path_of_uri};
use crate::{Log, Source, Store};

/// Holds the chat's title and folder.
const DETAILS: &str = "meta.json";
const CHAT_FIELDS: &[&str] = &["agentId", "name", "createdAt", "mode", "lastUsedModel", "subagentInfo"];

// The fields of the root blob.
const MESSAGES: u64 = 1;
const TURNS: u64 = 8;
const WORKSPACE: u64 = 9;
const ARCHIVES: u64 = 13;

pub fn with_details(database: Source) -> Source {
    match Source::file(database.path.with_file_name(DETAILS)) {
        Some(details) => database.including(&details),
        None => database,
    }
}

pub fn read(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    let Some(chat) = chat(&db)? else { return Ok(()) };
    let Some(root) = chat.first_of(&["latestRootBlobId"]) else { return Ok(()) };
    let details = crate::source::read_file(path.with_file_name(DETAILS)).ok().and_then(|bytes| scrub::parse(&bytes));
    let details = scrub::only(&details.unwrap_or_default(), &["cwd", "title"]);
    let log = Log::new(chat.first_of(&["agentId"]).unwrap_or(name_at(path, 1)), CLI_DATABASE, Role::Snapshot);
    let token = hash(format!("{chat}{details}").as_bytes());
    if !store.wants(&log, &token) {
        return Ok(());
    }

    let root = blob(&db, root)?.context("the chat's latest state is missing")?;
    let root = Message::parse(&root).context("the chat's latest state is in an unknown form")?;
    let mut lines = Vec::new();
    if write_messages(&db, &root, &mut lines)? == 0 {
        ensure!(lines.is_empty() && root.all(TURNS).next().is_none(), "none of the chat's messages can be read");
        return Ok(());
    }
    write_steps(&db, &root, &mut lines)?;
    let (chat, workspace) = (scrub::only(&chat, CHAT_FIELDS), path_of_uri(root.text(WORKSPACE)));
    push_line(&mut lines, &json!({"chat": chat, "details": details, "workspace": workspace}));
    store.keep(&log, &token, &lines)
}

/// The chat's description, or `None` while the database is being set up.
fn chat(db: &Connection) -> anyhow::Result<Option<Value>> {
    if !has_tables(db)? {
        return Ok(None);
    }
    let select = "SELECT CAST(value AS BLOB) FROM meta WHERE key = '0'";
    let Some(row) = db.query_row(select, [], |row| row.get::<_, Vec<u8>>(0)).optional()? else {
        ensure!(!db.prepare("SELECT 1 FROM blobs")?.exists([])?, "the chat has data but no description");
        return Ok(None);
    };
    let chat = scrub::parse(&hex::decode(&row).unwrap_or(row)).filter(|chat| chat["latestRootBlobId"].is_string());
    chat.context("the chat's description is in an unknown form").map(Some)
}

fn blob(db: &Connection, id: &str) -> rusqlite::Result<Option<Vec<u8>>> {
    let mut select = db.prepare_cached("SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?")?;
    Ok(select.query_row([id], |row| row.get::<_, Option<_>>(0)).optional()?.map(Option::unwrap_or_default))
}

/// The blob that a field refers to. A field that names no blob holds its content itself.
fn resolve(db: &Connection, field: &[u8]) -> rusqlite::Result<Vec<u8>> {
    let referred = if field.len() == 32 { blob(db, &hex::encode(field))? } else { None };
    Ok(referred.unwrap_or_else(|| field.to_vec()))
}

/// Writes what compactions have set aside, then the current messages. Returns how many could be read.
fn write_messages(db: &Connection, root: &Message, lines: &mut Vec<u8>) -> rusqlite::Result<usize> {
    let archives = root.all(ARCHIVES).map(|field| resolve(db, field)).collect::<Result<Vec<_>, _>>()?;
    let archives: Vec<_> = archives.iter().filter_map(|archive| Message::parse(archive)).collect();
    let mut written = HashSet::new();
    for (number, part) in archives.iter().chain([root]).enumerate() {
        // A compaction carries some messages over. After the first new reply, an equal message is a new one.
        let mut carrying = number > 0;
        for field in part.all(MESSAGES) {
            let id = hash(field);
            if carrying && written.contains(&id) {
                continue;
            }
            match scrub::parse(&resolve(db, field)?) {
                Some(message) => {
                    carrying &= message["role"] != "assistant" || super::messages::is_summary(&message);
                    push_line(lines, &json!({"id": id, "message": message}));
                    written.insert(id);
                }
                None => push_line(lines, &json!({"damaged": id})),
            }
        }
        if number < archives.len() {
            push_line(lines, &json!({"summary": part.text(2)}));
        }
    }
    Ok(written.len())
}

/// Writes the times of the turns' steps, since messages have none. A step is tied to its message by a call's id or the
/// hash of a text. The bare numbers are those of Cursor's protobuf fields.
fn write_steps(db: &Connection, root: &Message, lines: &mut Vec<u8>) -> rusqlite::Result<()> {
    let prose = |step: &Message, time| json!({"step": hash(step.text(1).trim().as_bytes()), "at": step.number(time)});
    for turn in root.all(TURNS) {
        let turn = resolve(db, turn)?;
        let turn = Message::parse(&turn).and_then(|turn| turn.message(1)).unwrap_or_default();
        for prompt in turn.all(1) {
            push_line(lines, &prose(&Message::parse(&resolve(db, prompt)?).unwrap_or_default(), 25));
        }
        for step in turn.all(2) {
            let step = resolve(db, step)?;
            let step = Message::parse(&step).unwrap_or_default();
            let line = match (step.message(1), step.message(2), step.message(3)) {
                (Some(reply), ..) => prose(&reply, 2),
                (_, Some(call), _) => json!({"step": call.text(57), "at": call.number(59), "end": call.number(60)}),
                (.., Some(thinking)) => prose(&thinking, 3),
                _ => continue,
            };
            push_line(lines, &line);
        }
    }
    Ok(())
}
