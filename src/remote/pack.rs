//! What a pack holds: lines of JSON, where the line of a piece is followed by its bytes.

use std::ops::Range;

use anyhow::{Context, Result};
use schema::{Role, Time};
use serde::{Deserialize, Serialize};

use super::coverage::Content;
use super::rows::{self, Event, Resolution};
use crate::archive::raw::BLOCK;
use crate::ids;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Piece(Box<Piece>),
    Event(Box<Event>),
    Resolution(Box<Resolution>),
}

/// One generation of a log, as the machine that read it knows it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stream {
    pub tool: String,
    pub key: String,
    pub name: String,
    pub origin: String,
    pub turn: u32,
    pub role: Role,
    pub rows: bool,
    pub path: String,
    pub hint: Option<String>,
    pub machine: String,
    pub created_at: Time,
    pub modified_at: Time,
    pub read_at: Time,
    pub sent_at: Time,
    /// The session's folder and repository, by which a machine that excludes them leaves the log out.
    pub folder: Option<String>,
    pub remote: Option<String>,
}

/// A stream's bytes from `start` to `end`, all within one block. With none, it only brings news of the stream.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub stream: Stream,
    pub start: u64,
    pub end: u64,
    /// BLAKE3 of the block up to `end`.
    pub hash: String,
    pub base: Option<Base>,
    /// How many bytes `data` has.
    pub length: usize,
    /// One zstd frame.
    #[serde(skip)]
    pub data: Vec<u8>,
}

/// An earlier generation from the same origin, whose same block, up to `end`, is zstd's prefix.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Base {
    pub turn: u32,
    pub end: u64,
}

impl Stream {
    pub fn unit(&self) -> i64 {
        ids::unit(&self.tool, &self.key)
    }

    pub fn log(&self) -> i64 {
        ids::log(&self.tool, &self.key, &self.name)
    }

    /// Stands for one of the generations that this origin has of this log.
    pub fn item(&self, turn: u32) -> i64 {
        ids::hash(&[&self.origin, &ids::hex(self.log()), &turn.to_string()])
    }

    /// Changes with all that can change while the bytes do not.
    pub fn version(&self) -> i64 {
        ids::hash(&[&self.path, self.hint.as_deref().unwrap_or_default(), &self.modified_at.to_string()])
    }
}

/// The offsets of the block that `offset` is in.
pub fn block_around(offset: u64) -> Range<u64> {
    let start = offset - offset % BLOCK;
    start..start.saturating_add(BLOCK)
}

impl Record {
    pub fn row_id(&self) -> Option<&str> {
        match self {
            Self::Piece(_) => None,
            Self::Event(event) => Some(&event.id),
            Self::Resolution(verdict) => Some(&verdict.id),
        }
    }

    pub fn content(&self) -> Content {
        match self {
            Self::Piece(piece) => Content {
                unit: Some(piece.stream.unit()),
                item: piece.stream.item(piece.stream.turn),
                start: piece.start,
                end: piece.end,
                base: piece.base.map(|base| (piece.stream.item(base.turn), base.end)),
                version: piece.stream.version(),
            },
            Self::Event(event) => rows::content(&event.id, event.unit.as_deref(), None),
            Self::Resolution(verdict) => rows::content(&verdict.id, verdict.unit.as_deref(), Some(&verdict.event)),
        }
    }
}

#[derive(Default)]
pub struct Pack {
    pub body: Vec<u8>,
    pub contents: Vec<Content>,
}

impl Pack {
    pub fn add(&mut self, record: &Record) -> Result<()> {
        serde_json::to_writer(&mut self.body, record)?;
        self.body.push(b'\n');
        if let Record::Piece(piece) = record {
            self.body.extend(&piece.data);
        }
        self.contents.push(record.content());
        Ok(())
    }
}

pub fn parse(mut body: &[u8]) -> Result<Vec<Record>> {
    const CUT: &str = "it ends within a record";
    let mut records = Vec::new();
    while !body.is_empty() {
        let (line, rest) = body.split_at(memchr::memchr(b'\n', body).context(CUT)? + 1);
        let mut record = serde_json::from_slice(line).context("it holds a record that this version cannot read")?;
        body = rest;
        if let Record::Piece(piece) = &mut record {
            piece.data = body.split_off(..piece.length).context(CUT)?.to_vec();
        }
        records.push(record);
    }
    Ok(records)
}
