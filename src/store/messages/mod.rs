//! The table of messages (`entries`).

mod body;
pub mod write;

pub use body::{Body, Record};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use schema::{Kind, MessageId, SessionNumber, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::archive::Archive;
use super::archive::raw::Raw;
use super::archive::row_id::MessageRowId;
use super::catalog::{Catalog, HistoryPart, Session};
use crate::base::error::{Context, Error, Result};
use crate::base::ids;
use crate::base::mask::Masked;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Message {
    pub id: String,
    pub kind: Kind,
    pub text: Masked,
    pub at: Time,
    /// The native name of the tool that a call names, or the name of an artifact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The same on a tool call and its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// `command`, `edit`, `todos`, `plan`, `question`, `answer`, `failed`, `rejected` or `artifact`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Whether the person took back its turn. Nothing said in it is current.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rewound: bool,
}

impl Message {
    fn from_row(row: &Row, row_id: MessageRowId, text: Masked) -> Result<Self> {
        Ok(Self {
            id: row.get::<_, MessageId>("id")?.to_string(),
            kind: row_id.kind().context("a title is no message")?,
            text,
            at: row.get("at")?,
            tool: row.get("tool")?,
            call: row.get::<_, Option<i64>>("call")?.map(ids::hex),
            action: row.get("action")?,
            exit_code: row.get("exit_code")?,
            rewound: row.get("rewound")?,
        })
    }
}

/// Stands for a message whose text, which may have to be unpacked, has not been read.
#[derive(Clone, Copy, Debug)]
pub struct MessageRef {
    pub row_id: MessageRowId,
    pub id: MessageId,
}

impl MessageRef {
    pub fn is(&self, kind: Kind) -> bool {
        self.row_id.kind() == Some(kind)
    }
}

/// A session's messages in order, with those that a fork shares with its parent first.
pub fn list_messages(archive: &Archive, catalog: &Catalog, session: &Session) -> Result<Vec<MessageRef>> {
    let parts = catalog.history(session).into_iter().map(|part| list_part(&archive.db, &part));
    Ok(parts.collect::<Result<Vec<_>>>()?.concat())
}

/// The messages that one session adds to a history.
pub fn list_part(db: &Connection, part: &HistoryPart) -> Result<Vec<MessageRef>> {
    let mut query = db.prepare_cached(
        "SELECT place, id FROM entries WHERE place BETWEEN ?1 AND ?2 AND (?3 IS NULL OR (ordinal < ?3 AND at <= ?4))",
    )?;
    let span = MessageRowId::span(part.session.number, 1);
    let (before, until) = part.fork_point.map(|point| (point.ordinal, point.at)).unzip();
    let rows = query.query_map((span.start(), span.end(), before, until), |row| {
        Ok(MessageRef { row_id: row.get("place")?, id: row.get("id")? })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Where in `messages` the one with this id, or unique start of an id, is.
pub fn find(messages: &[MessageRef], id: &str) -> Result<usize> {
    let id = id.trim().to_ascii_lowercase();
    let mut found = messages.iter().enumerate().filter(|(_, message)| message.id.to_string().starts_with(&id));
    match (found.next(), found.next()) {
        (Some((index, _)), None) => Ok(index),
        (None, _) => Err(Error::not_found("message", format!("the session has no message {id:?}"))
            .with_hint("`search --json` and `show --json` give message ids")),
        _ => Err(Error::ambiguous("message", format!("several messages' ids start with {id:?}"))),
    }
}

/// Reads messages, unpacking each block of a log once for its neighbours.
pub struct Messages<'a> {
    archive: &'a Archive,
    raw: Raw<'a>,
}

impl<'a> Messages<'a> {
    pub fn new(archive: &'a Archive) -> Self {
        Self { archive, raw: Raw::new(&archive.db) }
    }

    pub fn read(&mut self, row_id: MessageRowId) -> Result<Message> {
        let mut query = self.archive.db.prepare_cached(
            "SELECT id, at, tool, call, action, exit_code, rewound, body, log, generation, start, length
             FROM entries WHERE place = ?",
        )?;
        let mut rows = query.query([row_id])?;
        let row = rows.next()?.context("the session changed while it was being read; try again")?;
        let text = self.text(row).unwrap_or_else(|error| format!("[{error}; run `session-memory doctor --deep`]"));
        Message::from_row(row, row_id, self.archive.row_masker()?.text(text))
    }

    fn text(&mut self, row: &Row) -> Result<String> {
        Ok(match row.get_ref("body")? {
            ValueRef::Blob(packed) => String::from_utf8(zstd::decode_all(packed)?)?,
            ValueRef::Null => {
                let (start, length): (u64, u64) = (row.get("start")?, row.get("length")?);
                let escaped = self.raw.read(row.get("log")?, row.get("generation")?, start..start + length)?;
                serde_json::from_slice(&[b"\"", &escaped[..], b"\""].concat())?
            }
            plain => plain.as_str()?.to_owned(),
        })
    }
}

/// The messages in a range of row ids, each with an empty text.
pub fn without_text(db: &Connection, span: std::ops::RangeInclusive<i64>) -> Result<Vec<(MessageRowId, Message)>> {
    let mut query = db.prepare_cached(
        "SELECT place, id, at, tool, call, action, exit_code, rewound FROM entries WHERE place BETWEEN ? AND ?",
    )?;
    let rows = query.query_and_then([span.start(), span.end()], |row| {
        let row_id = row.get("place")?;
        Ok((row_id, Message::from_row(row, row_id, Masked::default())?))
    })?;
    rows.collect()
}

/// Of a session's messages from `first` on, the first `limit` whose text has to be read out of a log.
pub fn stored_in_logs(db: &Connection, first: MessageRowId, limit: u32) -> Result<Vec<MessageRowId>> {
    let sql = "SELECT place FROM entries WHERE place BETWEEN ?1 AND ?2 AND body IS NULL
               AND (SELECT body IS NULL FROM entries WHERE place = ?1) ORDER BY place LIMIT ?3";
    let end = *MessageRowId::span(first.session(), 0).end();
    Ok(db.prepare_cached(sql)?.query_map((first, end, limit), |row| row.get("place"))?.collect::<Result<_, _>>()?)
}

/// Whether the person took back the turn of the message at a position.
pub fn is_rewound(db: &Connection, session: SessionNumber, position: u32, id: &str) -> Result<bool> {
    let [from, to] = [position, position.saturating_add(1)].map(|it| *MessageRowId::span(session, it).start());
    let mut query = db.prepare_cached("SELECT 1 FROM entries WHERE place >= ? AND place < ? AND id = ? AND rewound")?;
    Ok(query.exists((from, to, ids::parse_hex(id)))?)
}

/// Whether one of the session's `last` messages is the tool call with this native id.
pub fn has_recent_call(db: &Connection, session: SessionNumber, call: &str, last: u32) -> Result<bool> {
    let span = MessageRowId::span(session, 1);
    let mut query = db.prepare_cached(
        "SELECT 1 FROM (SELECT call FROM entries WHERE place BETWEEN ? AND ? ORDER BY place DESC LIMIT ?) WHERE call = ?",
    )?;
    Ok(query.exists((span.start(), span.end(), last, ids::hash(&[call])))?)
}

/// A file that the tool keeps with a session.
#[derive(Serialize, JsonSchema)]
pub struct Artifact {
    pub name: String,
    /// The id of the message that holds it.
    pub message: String,
}

pub fn artifacts(archive: &Archive, session: &Session) -> Result<Vec<Artifact>> {
    let span = MessageRowId::span(session.number, 1);
    let mut query =
        archive.db.prepare("SELECT tool, id FROM entries WHERE place BETWEEN ? AND ? AND action = 'artifact'")?;
    let rows = query.query_map([span.start(), span.end()], |row| {
        Ok(Artifact { name: row.get("tool")?, message: row.get::<_, MessageId>("id")?.to_string() })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
