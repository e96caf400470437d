//! Reads kept bytes back. Each block is checked against its hash, so damage is never passed on.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::rc::Rc;

use rusqlite::{Connection, OptionalExtension};
use schema::LogId;

use super::logs::Generation;
use super::packing::decompress;
use crate::base::error::{Context, Result, ensure};

/// Large enough to compress well, and small enough that an append or a snippet unpacks little.
pub const BLOCK: u64 = 512 * 1024;

const CACHED_BLOCKS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockId {
    pub log: LogId,
    pub generation: u32,
    pub number: u64,
}

struct StoredBlock {
    size: usize,
    hash: Vec<u8>,
    /// The generation whose block of the same number this one is a delta of, and how many of that block's bytes it
    /// uses.
    base: Option<u32>,
    base_size: Option<usize>,
    data: Vec<u8>,
}

/// Reads the bytes of archived logs, and keeps the last few blocks unpacked.
pub struct Raw<'db> {
    db: &'db Connection,
    cache: VecDeque<(BlockId, Rc<Vec<u8>>)>,
}

impl<'db> Raw<'db> {
    pub fn new(db: &'db Connection) -> Self {
        Self { db, cache: VecDeque::new() }
    }

    /// `None` past the generation's end.
    pub fn block(&mut self, id: BlockId) -> Result<Option<Rc<Vec<u8>>>> {
        if let Some((_, bytes)) = self.cache.iter().find(|(cached, _)| *cached == id) {
            return Ok(Some(bytes.clone()));
        }
        let sql =
            "SELECT size, hash, base, base_size, data FROM blocks WHERE log = ? AND generation = ? AND number = ?";
        let mut query = self.db.prepare_cached(sql)?;
        let stored = query.query_row((id.log, id.generation, id.number), |row| {
            Ok(StoredBlock {
                size: row.get("size")?,
                hash: row.get("hash")?,
                base: row.get("base")?,
                base_size: row.get("base_size")?,
                data: row.get("data")?,
            })
        });
        let Some(StoredBlock { size, hash, base, base_size, data }) = stored.optional()? else { return Ok(None) };
        drop(query);
        let damaged = || format!("kept block {} of generation {} is damaged", id.number, id.generation);
        ensure!(size as u64 <= BLOCK && base.is_none_or(|base| base < id.generation), damaged());
        let base =
            base.map(|generation| self.block(BlockId { generation, ..id })).transpose()?.flatten().unwrap_or_default();
        let prefix = base.get(..base_size.unwrap_or(0)).with_context(damaged)?;
        let bytes = decompress(&data, prefix, size).with_context(damaged)?;
        ensure!(blake3::hash(&bytes).as_bytes()[..] == hash[..], damaged());
        let bytes = Rc::new(bytes);
        self.cache.truncate(CACHED_BLOCKS - 1);
        self.cache.push_front((id, bytes.clone()));
        Ok(Some(bytes))
    }

    pub fn read(&mut self, log: LogId, generation: u32, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // A damaged size must give an error when it is read, and not here.
        let _ = bytes.try_reserve_exact(range.end.saturating_sub(range.start) as usize);
        Reader { raw: self, log, generation, range, block: Rc::default() }.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn whole(&mut self, generation: &Generation) -> Result<Vec<u8>> {
        self.read(generation.log, generation.number, 0..generation.size)
    }

    /// Streams a generation from `start` to its end.
    pub fn reader(&mut self, generation: &Generation, start: u64) -> impl BufRead {
        let range = start..generation.size;
        Reader { raw: self, log: generation.log, generation: generation.number, range, block: Rc::default() }
    }
}

struct Reader<'a, 'db> {
    raw: &'a mut Raw<'db>,
    log: LogId,
    generation: u32,
    range: Range<u64>,
    block: Rc<Vec<u8>>,
}

impl BufRead for Reader<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.range.is_empty() {
            return Ok(&[]);
        }
        let number = self.range.start / BLOCK;
        let id = BlockId { log: self.log, generation: self.generation, number };
        self.block = self.raw.block(id).map_err(io::Error::other)?.unwrap_or_default();
        let within = (self.range.start % BLOCK) as usize..(self.range.end - number * BLOCK).min(BLOCK) as usize;
        self.block.get(within).ok_or_else(|| io::Error::other(format!("kept block {number} is missing")))
    }

    fn consume(&mut self, amount: usize) {
        self.range.start += amount as u64;
    }
}

impl Read for Reader<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}
