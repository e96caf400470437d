//! Adds a pulled piece to the kept data.

use std::path::{Component, Path};

use adapters::Home;
use rusqlite::Connection;

use super::pack::{Piece, Record, block_around};
use crate::base::error::{Error, ErrorKind, Result, ensure};
use crate::store::archive::log_writer::Block;
use crate::store::archive::packing::decompress;
use crate::store::archive::pulled::{LocalCopy, SharedGeneration};
use crate::store::archive::raw::{BLOCK, BlockId, Raw};
use crate::store::progress;

/// No log is this large, and SQLite can store any offset below it.
const FARTHEST: u64 = 1 << 60;

pub enum Outcome {
    /// The archive has the piece, whether from this call or an earlier one.
    Merged,
    /// The bytes before the piece, or those that it is a delta of, have not come yet.
    AfterGap,
    Refused(String),
}

/// Whether a record is fit to be stored, whatever the archive holds.
pub fn check(record: &Record) -> Result<()> {
    let piece = match record {
        Record::Event(event) => return event.check(),
        Record::Resolution(verdict) => return verdict.check(),
        Record::Piece(piece) => piece,
    };
    let (SharedGeneration { tool, path, .. }, block) = (&piece.generation, block_around(piece.start));
    let adapter = adapters::by_id(tool).ok_or_else(|| {
        Error::new(ErrorKind::NewerFormat, format!("it holds logs of {tool:?}")).with_hint("upgrade session-memory")
    })?;
    // `restore` writes to this path.
    let is_plain = |part: &str| matches!(Path::new(part).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
    let is_inside = adapter.roots(&Home::at("")).iter().any(|root| path.starts_with(&format!("{}/", root.usual)));
    ensure!(is_inside && path.split(['/', '\\']).all(is_plain), "{path:?} is no place for a log of {}", adapter.name());
    let is_in_block = |end: u64| (piece.start..=block.end).contains(&end);
    let is_sound =
        piece.start < FARTHEST && is_in_block(piece.end) && piece.base.is_none_or(|base| is_in_block(base.end));
    ensure!(is_sound, "a piece of {path:?} has impossible offsets");
    Ok(())
}

pub fn piece(db: &Connection, piece: &Piece) -> Result<Outcome> {
    let generation = &piece.generation;
    let kept = generation.find(db, generation.origin_generation)?;
    let size = kept.map_or(0, |kept| kept.size);
    let base = piece.base.map(|base| generation.find(db, base.origin_generation)).transpose()?.flatten();
    let number = match kept {
        Some(_) if piece.end < size => return Ok(Outcome::Merged),
        Some(kept) if piece.end == size => return describe(db, generation, kept),
        Some(kept) => kept.number,
        None => generation.free_number(db)?,
    };
    if piece.start > size || piece.base.is_some_and(|needed| base.is_none_or(|base| base.size < needed.end)) {
        return Ok(Outcome::AfterGap);
    }
    let bytes = match unpack(db, piece, LocalCopy { number, size }, base) {
        Ok(bytes) => bytes,
        Err(error) => return Ok(Outcome::Refused(format!("{error}"))),
    };
    let id = BlockId { log: generation.log(), generation: number, number: piece.start / BLOCK };
    Block::pack(&mut Raw::new(db), id, &bytes)?.store(db)?;
    describe(db, generation, LocalCopy { number, size: piece.end })
}

/// The piece's block, up to the piece's end.
fn unpack(db: &Connection, piece: &Piece, kept: LocalCopy, base: Option<LocalCopy>) -> Result<Vec<u8>> {
    let (log, mut raw, block) = (piece.generation.log(), Raw::new(db), block_around(piece.start));
    let prefix = base.zip(piece.base).map(|(base, needed)| raw.read(log, base.number, block.start..needed.end));
    let new = decompress(&piece.data, &prefix.transpose()?.unwrap_or_default(), (piece.end - piece.start) as usize)?;
    let before = raw.read(log, kept.number, block.start..kept.size)?;
    let bytes = [&before[..(piece.start - block.start) as usize], &new].concat();
    let is_whole = block.start + bytes.len() as u64 == piece.end && blake3::hash(&bytes).to_string() == piece.hash;
    ensure!(is_whole && bytes.starts_with(&before), "its bytes do not continue those pulled before");
    Ok(bytes)
}

/// Stores the generation's metadata and its new size.
fn describe(db: &Connection, generation: &SharedGeneration, copy: LocalCopy) -> Result<Outcome> {
    // A saved parser state takes for granted that one origin's generations come in order.
    if generation.store(db, copy)? && generation.is_overtaken(db)? {
        progress::drop_state(db, generation.group())?;
    }
    Ok(Outcome::Merged)
}
