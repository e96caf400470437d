//! How a message's text is stored. Tool text is most of an archive's text, so it is not stored twice.

use anyhow::Result;
use schema::Kind;

use crate::archive::logs::Generation;
use crate::archive::packing::compress;

/// Below this, a text is smaller than the ways to save on it.
const SHORT: usize = 160;

/// How much of a text's start is searched for, before the rest is compared.
const PROBE: usize = 48;

/// The line of a log that a message was parsed from.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub generation: &'a Generation,
    pub offset: u64,
    pub bytes: &'a [u8],
}

pub enum Body {
    Plain(String),
    Packed(Vec<u8>),
    /// The inside of a JSON string in a log. A text that had a secret masked is never found there.
    InLog {
        log: i64,
        generation: u32,
        start: u64,
        length: usize,
    },
}

impl Body {
    pub fn new(kind: Kind, text: String, record: Option<Record>) -> Result<Self> {
        if text.len() < SHORT || !matches!(kind, Kind::ToolCall | Kind::ToolResult | Kind::Injected) {
            return Ok(Self::Plain(text));
        }
        if let Some(record) = record {
            let quoted = serde_json::to_vec(&text)?;
            let escaped = &quoted[1..quoted.len() - 1];
            let mut starts = memchr::memmem::find_iter(record.bytes, &escaped[..PROBE]).take(16);
            if let Some(start) = starts.find(|&start| record.bytes[start..].starts_with(escaped)) {
                let Generation { log, number, .. } = *record.generation;
                return Ok(Self::InLog {
                    log,
                    generation: number,
                    start: record.offset + start as u64,
                    length: escaped.len(),
                });
            }
        }
        Ok(Self::Packed(compress(text.as_bytes(), &[])?))
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Plain(text) => text.len(),
            Self::Packed(bytes) => bytes.len(),
            Self::InLog { .. } => 0,
        }
    }
}
