//! Adds a pulled piece to the kept data. Each origin's generation stays one of its own, which only that origin extends.

use std::path::{Component, Path};

use adapters::Home;
use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, params};

use super::pack::{Piece, Record, Stream, block_around};
use crate::archive::keep::Block;
use crate::archive::packing::decompress;
use crate::archive::raw::{BLOCK, BlockId, Raw};

/// No log is this large, and SQLite can store any offset below it.
const FARTHEST: u64 = 1 << 60;

pub enum Outcome {
    /// Now, or before.
    Merged,
    /// The bytes before it, or those that it is a delta of, have not come yet.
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
    let (Stream { tool, path, .. }, block) = (&piece.stream, block_around(piece.start));
    let adapter =
        adapters::by_id(tool).with_context(|| format!("it holds logs of {tool:?}; upgrade session-memory"))?;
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
    let stream = &piece.stream;
    let kept = find(db, stream, stream.turn)?;
    let size = kept.map_or(0, |kept| kept.size);
    let base = piece.base.map(|base| find(db, stream, base.turn)).transpose()?.flatten();
    let number = match kept {
        Some(_) if piece.end < size => return Ok(Outcome::Merged),
        Some(kept) if piece.end == size => return describe(db, stream, kept.number, size),
        Some(kept) => kept.number,
        None => db.query_row(
            "SELECT coalesce(max(generation) + 1, 0) FROM generations WHERE log = ?",
            [stream.log()],
            |row| row.get(0),
        )?,
    };
    if piece.start > size || piece.base.is_some_and(|needed| base.is_none_or(|base| base.size < needed.end)) {
        return Ok(Outcome::AfterGap);
    }
    let bytes = match unpack(db, piece, Kept { number, size }, base) {
        Ok(bytes) => bytes,
        Err(error) => return Ok(Outcome::Refused(format!("{error:#}"))),
    };
    let id = BlockId { log: stream.log(), generation: number, number: piece.start / BLOCK };
    Block::pack(&mut Raw::new(db), id, &bytes)?.store(db)?;
    describe(db, stream, number, piece.end)
}

#[derive(Clone, Copy)]
struct Kept {
    number: u32,
    size: u64,
}

fn find(db: &Connection, stream: &Stream, turn: u32) -> Result<Option<Kept>> {
    let mut query =
        db.prepare_cached("SELECT generation, size FROM generations WHERE log = ? AND origin = ? AND turn = ?")?;
    let kept = |row: &rusqlite::Row| Ok(Kept { number: row.get(0)?, size: row.get(1)? });
    Ok(query.query_row((stream.log(), &stream.origin, turn), kept).optional()?)
}

/// The piece's block, up to the piece's end.
fn unpack(db: &Connection, piece: &Piece, kept: Kept, base: Option<Kept>) -> Result<Vec<u8>> {
    let (log, mut raw, block) = (piece.stream.log(), Raw::new(db), block_around(piece.start));
    let prefix = base.zip(piece.base).map(|(base, needed)| raw.read(log, base.number, block.start..needed.end));
    let new = decompress(&piece.data, &prefix.transpose()?.unwrap_or_default(), (piece.end - piece.start) as usize)?;
    let before = raw.read(log, kept.number, block.start..kept.size)?;
    let bytes = [&before[..(piece.start - block.start) as usize], &new].concat();
    let is_whole = block.start + bytes.len() as u64 == piece.end && blake3::hash(&bytes).to_string() == piece.hash;
    ensure!(is_whole && bytes.starts_with(&before), "its bytes do not continue those pulled before");
    Ok(bytes)
}

/// Records the generation as `size` bytes long, unless later news of it has come already.
fn describe(db: &Connection, stream: &Stream, number: u32, size: u64) -> Result<Outcome> {
    let (unit, log) = (stream.unit(), stream.log());
    let Stream { tool, key, name, origin, turn, role, rows, path, hint, machine, .. } = stream;
    db.prepare_cached("INSERT OR IGNORE INTO units (id, tool, key) VALUES (?, ?, ?)")?.execute((unit, tool, key))?;
    db.prepare_cached("INSERT OR IGNORE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)")?
        .execute((log, unit, name, role, path, rows, hint))?;
    let mut upsert = db.prepare_cached(
        "INSERT INTO generations VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
         ON CONFLICT DO UPDATE SET size = ?3, modified_at = ?6, read_at = ?7, path = ?10, hint = ?11, sent_at = ?12
         WHERE size < ?3 OR sent_at < ?12",
    )?;
    let Stream { created_at, modified_at, read_at, sent_at, .. } = stream;
    let row = params![log, number, size, machine, created_at, modified_at, read_at, origin, turn, path, hint, sent_at];
    if upsert.execute(row)? > 0 {
        db.prepare_cached("UPDATE units SET kept = kept + 1 WHERE id = ?")?.execute([unit])?;
        // A checkpoint takes for granted that one origin's generations come in order.
        let mut later = db.prepare_cached("SELECT 1 FROM generations WHERE log = ? AND origin = ? AND turn > ?")?;
        if later.exists((log, origin, turn))? {
            db.prepare_cached("UPDATE progress SET checkpoint = NULL WHERE unit = ?")?.execute([unit])?;
        }
    }
    Ok(Outcome::Merged)
}
