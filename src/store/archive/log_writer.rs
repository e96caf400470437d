//! Stores a log's bytes: appended to the generation that they continue, or else as a new generation.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use adapters::Log;
use rusqlite::{Connection, params};
use schema::{GroupId, LogId, Role, Time};

use super::logs::{Generation, generations};
use super::packing::compress;
use super::raw::{BLOCK, BlockId, Raw};
use super::{Sink, Write, groups};
use crate::base::error::Result;
use crate::base::ids;

/// A file counts as merely grown if this many bytes match the archive, both at its start and before the archived end.
const SAMPLE: u64 = 4096;

/// How many of its latest generations a transcript is compared with. A stale copy of the file may match an older one.
const COMPARED: usize = 4;

/// A log as it is being read.
#[derive(Clone)]
pub struct Incoming {
    pub tool: String,
    pub log: Log,
    /// Relative to a home directory, with forward slashes.
    pub path: String,
    pub rows: bool,
    pub machine: String,
    pub modified_at: Time,
}

impl Incoming {
    pub fn group(&self) -> GroupId {
        ids::group(&self.tool, &self.log.session)
    }

    pub fn id(&self) -> LogId {
        ids::log(&self.tool, &self.log.session, &self.log.name)
    }
}

pub struct Kept {
    /// The generation that now holds the input.
    pub generation: u32,
    pub new_bytes: u64,
}

/// Stores one log. It reads archived bytes through `db`, which must see all earlier writes to this log.
pub struct LogWriter<'a> {
    raw: Raw<'a>,
    sink: Sink<'a>,
    incoming: Arc<Incoming>,
    generations: Vec<Generation>,
}

impl<'a> LogWriter<'a> {
    pub fn new(db: &'a Connection, sink: Sink<'a>, incoming: Incoming) -> Result<Self> {
        Ok(Self { raw: Raw::new(db), sink, generations: generations(db, incoming.id())?, incoming: Arc::new(incoming) })
    }

    /// Reads only the new end of a file that has grown since it was kept as `generation`. `None` if it has changed
    /// in some other way.
    pub fn append(&mut self, file: &mut File, generation: u32) -> Result<Option<Kept>> {
        let own = self.generations.iter().find(|kept| kept.number == generation && kept.pulled.is_none());
        let Some(size) = own.map(|kept| kept.size) else {
            return Ok(None);
        };
        if file.metadata()?.len() <= size {
            return Ok(None);
        }
        for range in [0..size.min(SAMPLE), size.saturating_sub(SAMPLE)..size] {
            let mut sample = vec![0; (range.end - range.start) as usize];
            file.seek(SeekFrom::Start(range.start))?;
            file.read_exact(&mut sample)?;
            if self.raw.read(self.incoming.id(), generation, range).ok() != Some(sample) {
                return Ok(None);
            }
        }
        let last_block = self.raw.read(self.incoming.id(), generation, size - size % BLOCK..size)?;
        let end = self.write(generation, size / BLOCK, last_block, file)?;
        Ok(Some(Kept { generation, new_bytes: end - size }))
    }

    /// Compares the whole input with what is kept, a block at a time, and keeps what is new.
    pub fn whole(&mut self, mut input: impl Read) -> Result<Kept> {
        let grows = self.incoming.log.role == Role::Transcript;
        let mut agreeing: Vec<_> =
            self.generations.iter().rev().take(if grows { COMPARED } else { 1 }).cloned().collect();
        let fresh = self.generations.iter().map(|generation| generation.number + 1).max().unwrap_or(0);
        let mut number = 0;
        loop {
            let mut bytes = Vec::new();
            fill_block(&mut bytes, &mut input)?;
            let end = number * BLOCK + bytes.len() as u64;
            let agreed = agreeing.first().map(|generation| generation.number);
            let mut still = Vec::new();
            for generation in agreeing {
                // A damaged generation is skipped, so that it cannot keep good bytes out of the archive.
                let Ok(kept) = self.raw.block(self.block(generation.number, number)) else { continue };
                let kept = kept.unwrap_or_default();
                // A truncated transcript holds nothing new. For any other log, a shorter file is different content.
                if bytes.starts_with(&kept) || (grows && kept.starts_with(&bytes)) {
                    still.push(generation);
                }
            }
            let at_end = (bytes.len() as u64) < BLOCK;
            let holding = still.iter().find(|generation| generation.size >= end).map(|generation| generation.number);
            // Only the machine that read a generation adds to it.
            match (holding, still.iter().find(|generation| generation.pulled.is_none())) {
                (Some(generation), _) if at_end => {
                    return self.note(generation, None).map(|()| Kept { generation, new_bytes: 0 });
                }
                (Some(_), _) => {
                    still.retain(|generation| generation.size >= end);
                    (agreeing, number) = (still, number + 1);
                }
                (None, Some(continued)) => {
                    let end = self.write(continued.number, number, bytes, input)?;
                    return Ok(Kept { generation: continued.number, new_bytes: end - continued.size });
                }
                (None, None) => {
                    for same in 0..number {
                        let bytes = self.raw.block(self.block(agreed.unwrap_or_default(), same))?.unwrap_or_default();
                        self.write_block(fresh, same, &bytes)?;
                    }
                    let end = self.write(fresh, number, bytes, input)?;
                    return Ok(Kept { generation: fresh, new_bytes: end });
                }
            }
        }
    }

    fn block(&self, generation: u32, number: u64) -> BlockId {
        BlockId { log: self.incoming.id(), generation, number }
    }

    /// Writes `bytes` and then `input` as the blocks from `number` on, and returns the generation's new size.
    fn write(&mut self, generation: u32, mut number: u64, mut bytes: Vec<u8>, mut input: impl Read) -> Result<u64> {
        loop {
            fill_block(&mut bytes, &mut input)?;
            if !bytes.is_empty() || number == 0 {
                self.write_block(generation, number, &bytes)?;
            }
            if (bytes.len() as u64) < BLOCK {
                return Ok(number * BLOCK + bytes.len() as u64);
            }
            bytes.clear();
            number += 1;
        }
    }

    fn write_block(&mut self, generation: u32, number: u64, bytes: &[u8]) -> Result<()> {
        let id = self.block(generation, number);
        let block = Block::pack(&mut self.raw, id, bytes)?;
        self.note(generation, Some(block))
    }

    /// Records the log, and `block` if there is one. A block commits together with its generation's new size, so a kill
    /// neither loses nor duplicates bytes.
    fn note(&self, generation: u32, block: Option<Block>) -> Result<()> {
        let incoming = self.incoming.clone();
        (self.sink)(Write::new(block.as_ref().map_or(0, |block| block.data.len()), move |db| {
            let (group, id, log) = (incoming.group(), incoming.id(), &incoming.log);
            groups::add(db, group, &incoming.tool, &log.session)?;
            db.prepare_cached("INSERT OR REPLACE INTO logs VALUES (?1, ?2, ?3, ?4, ?5, ?6, coalesce(?7, (SELECT hint FROM logs WHERE id = ?1)))")?
                .execute((id, group, &log.name, log.role, &incoming.path, incoming.rows, &log.hint))?;
            let Some(block) = block else { return Ok(()) };
            block.store(db)?;
            db.prepare_cached(
                "INSERT OR FAIL INTO generations (log, generation, size, machine, created_at, modified_at, read_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6)
                 ON CONFLICT DO UPDATE SET size = ?3, modified_at = ?5, read_at = ?6",
            )?
            .execute((
                id,
                generation,
                block.id.number * BLOCK + block.size,
                &incoming.machine,
                incoming.modified_at,
                Time::now(),
            ))?;
            groups::mark_changed(db, group)
        }))
    }
}

pub struct Block {
    id: BlockId,
    size: u64,
    hash: blake3::Hash,
    /// The generation that this block is a delta of, and the size of that generation's block.
    base: Option<(u32, usize)>,
    data: Vec<u8>,
}

impl Block {
    pub fn pack(raw: &mut Raw, id: BlockId, bytes: &[u8]) -> Result<Self> {
        let base = base_of(id.generation);
        // If the base is damaged, the block is stored in full.
        let prefix = base.and_then(|generation| raw.block(BlockId { generation, ..id }).ok().flatten());
        let prefix = prefix.unwrap_or_default();
        Ok(Self {
            id,
            size: bytes.len() as u64,
            hash: blake3::hash(bytes),
            base: base.filter(|_| !prefix.is_empty()).map(|base| (base, prefix.len())),
            data: compress(bytes, &prefix)?,
        })
    }

    pub fn store(&self, db: &Connection) -> Result<()> {
        let (BlockId { log, generation, number }, (base, base_size)) = (self.id, self.base.unzip());
        db.prepare_cached("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?.execute(params![
            log,
            generation,
            number,
            self.size,
            self.hash.as_bytes(),
            base,
            base_size,
            self.data
        ])?;
        Ok(())
    }
}

/// The generation that this one is a delta of: usually the previous one, but every 16th goes back 16, every 256th 256,
/// and so on. That keeps delta chains short however often a file is rewritten.
fn base_of(generation: u32) -> Option<u32> {
    (generation > 0).then(|| generation - (1 << (generation.trailing_zeros() / 4 * 4)))
}

fn fill_block(bytes: &mut Vec<u8>, input: &mut impl Read) -> Result<()> {
    let missing = BLOCK - bytes.len() as u64;
    bytes.reserve_exact(missing as usize);
    input.take(missing).read_to_end(bytes)?;
    Ok(())
}
