//! Reads a session's messages.

use anyhow::{Context, Result, bail};
use rusqlite::Row;
use rusqlite::types::ValueRef;
use schema::{Kind, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::Archive;
use super::catalog::{Catalog, Session};
use super::place::Place;
use super::raw::Raw;
use crate::ids;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Message {
    pub id: String,
    pub kind: Kind,
    pub text: String,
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
}

/// A message without its text, which may have to be unpacked.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub place: Place,
    pub id: i64,
}

/// A session's messages in order, with those that a fork shares with its parent first.
pub fn outline(archive: &Archive, catalog: &Catalog, session: &Session) -> Result<Vec<Slot>> {
    let mut query = archive.db.prepare_cached(
        "SELECT place, id FROM entries WHERE place BETWEEN ?1 AND ?2 AND (?3 IS NULL OR (ordinal < ?3 AND at <= ?4))",
    )?;
    let mut slots = Vec::new();
    for (part, shared) in catalog.history(session) {
        let (span, (before, until)) = (Place::span(part.number, 1), shared.unzip());
        let rows = query.query_map((span.start(), span.end(), before, until), |row| {
            Ok(Slot { place: Place(row.get(0)?), id: row.get(1)? })
        })?;
        slots.extend(rows.collect::<Result<Vec<_>, _>>()?);
    }
    Ok(slots)
}

/// Where in `outline` the message with this id, or unique start of an id, is.
pub fn find(outline: &[Slot], id: &str) -> Result<usize> {
    let id = id.to_ascii_lowercase();
    let mut found = outline.iter().enumerate().filter(|(_, slot)| ids::hex(slot.id).starts_with(&id));
    match (found.next(), found.next()) {
        (Some((index, _)), None) => Ok(index),
        (None, _) => bail!("the session has no message {id:?}; `search --json` and `show --json` give message ids"),
        _ => bail!("several messages' ids start with {id:?}; give more of the id"),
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

    pub fn read(&mut self, place: Place) -> Result<Message> {
        let mut query = self.archive.db.prepare_cached(
            "SELECT id, at, tool, call, action, exit_code, body, log, generation, start, length FROM entries WHERE place = ?",
        )?;
        query
            .query_and_then([place.0], |row| {
                Ok(Message {
                    id: ids::hex(row.get(0)?),
                    kind: place.kind().context("a title is no message")?,
                    at: row.get(1)?,
                    tool: row.get(2)?,
                    call: row.get::<_, Option<i64>>(3)?.map(ids::hex),
                    action: row.get(4)?,
                    exit_code: row.get(5)?,
                    text: self
                        .text(row)
                        .unwrap_or_else(|error| format!("[{error:#}; run `session-memory doctor --deep`]")),
                })
            })?
            .next()
            .context("the session changed while it was being read; try again")?
    }

    pub fn read_all(&mut self, slots: &[Slot]) -> Result<Vec<Message>> {
        slots.iter().map(|slot| self.read(slot.place)).collect()
    }

    fn text(&mut self, row: &Row) -> Result<String> {
        Ok(match row.get_ref(6)? {
            ValueRef::Blob(packed) => String::from_utf8(zstd::decode_all(packed)?)?,
            ValueRef::Null => {
                let (start, length): (u64, u64) = (row.get(9)?, row.get(10)?);
                let escaped = self.raw.read(row.get(7)?, row.get(8)?, start..start + length)?;
                serde_json::from_slice(&[b"\"", &escaped[..], b"\""].concat())?
            }
            plain => plain.as_str()?.to_owned(),
        })
    }
}

/// The names of the files that the tool keeps with the session, with the ids of the messages that hold them.
pub fn artifacts(archive: &Archive, session: &Session) -> Result<Vec<Artifact>> {
    let span = Place::span(session.number, 1);
    let mut query =
        archive.db.prepare("SELECT tool, id FROM entries WHERE place BETWEEN ? AND ? AND action = 'artifact'")?;
    let rows = query.query_map([span.start(), span.end()], |row| {
        Ok(Artifact { name: row.get(0)?, message: ids::hex(row.get(1)?) })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

#[derive(Serialize, JsonSchema)]
pub struct Artifact {
    pub name: String,
    pub message: String,
}
