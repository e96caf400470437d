//! What a pack holds: lines of JSON, where the line of a piece is followed by its bytes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::coverage::Content;
use super::rows::{self, Event, Resolution};
use crate::base::error::{Context, Result};
use crate::base::ids;
use crate::store::archive::pulled::SharedGeneration;
use crate::store::archive::raw::BLOCK;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Piece(Box<Piece>),
    Event(Box<Event>),
    Resolution(Box<Resolution>),
}

/// A generation's bytes from `start` to `end`, all within one block. An empty piece only updates the generation's
/// metadata.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    #[serde(rename = "stream")]
    pub generation: SharedGeneration,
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

/// What a piece is a delta of: an earlier generation from the same origin. The same block of that generation, up to
/// `end`, is the prefix that zstd compresses against.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Base {
    #[serde(rename = "turn")]
    pub origin_generation: u32,
    pub end: u64,
}

impl SharedGeneration {
    /// The hash that stands in the manifest for one of the generations that this origin has of this log.
    pub fn item(&self, origin_generation: u32) -> i64 {
        ids::hash(&[&self.origin, &self.log().to_string(), &origin_generation.to_string()])
    }

    /// A hash of the metadata that can change while the bytes do not, so that such a change is pushed too.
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
            Self::Event(event) => Some(&event.row.id),
            Self::Resolution(verdict) => Some(&verdict.row.id),
        }
    }

    pub fn content(&self) -> Content {
        match self {
            Self::Piece(piece) => Content {
                group: Some(piece.generation.group()),
                item: piece.generation.item(piece.generation.origin_generation),
                start: piece.start,
                end: piece.end,
                base: piece.base.map(|base| (piece.generation.item(base.origin_generation), base.end)),
                version: piece.generation.version(),
            },
            Self::Event(event) => rows::content(&event.row.id, event.group.as_deref(), None),
            Self::Resolution(verdict) => {
                rows::content(&verdict.row.id, verdict.group.as_deref(), Some(&verdict.row.event))
            }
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
