//! Replaces damaged blocks with the same bytes from the tool's log.

use std::io::{Cursor, Read};
use std::path::Path;

use adapters::{Log, Source, Store};
use anyhow::{Context, Result};

use super::kept::block_size;
use crate::archive::Archive;
use crate::archive::keep::Block;
use crate::archive::logs::{Generation, KeptLog, Unit};
use crate::archive::raw::{BlockId, Raw};
use crate::sync;

/// A log as it is on disk now.
struct Original {
    bytes: Box<dyn Read>,
    /// Whether it has not changed since it was kept as this generation. It then also mends a block whose hash is lost.
    is_unchanged: bool,
}

/// `damaged` holds the numbers of blocks, in order.
pub fn from_log(archive: &Archive, unit: &Unit, log: &KeptLog, kept: &Generation, damaged: &[u64]) -> Result<()> {
    let db = &archive.db;
    let mut query = db
        .prepare("SELECT path, token, coalesce(stamp, '') FROM sightings LEFT JOIN files USING (path) WHERE log = ?")?;
    let places: Vec<(String, String, String)> =
        query.query_map([log.id], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let mut has_hash =
        db.prepare("SELECT 1 FROM blocks WHERE log = ? AND generation = ? AND number = ? AND hash = ?")?;
    for (path, token, stamp) in places {
        let original = match log.rows {
            true => in_store(unit, log, kept, Path::new(&path), &token),
            false => in_file(kept, Path::new(&path), &token, &stamp),
        };
        let Ok(mut original) = original else { continue };
        for number in 0..=damaged.last().copied().unwrap_or_default() {
            let mut bytes = vec![0; block_size(kept, number) as usize];
            if original.bytes.read_exact(&mut bytes).is_err() {
                break;
            }
            let key = (log.id, kept.number, number, *blake3::hash(&bytes).as_bytes());
            if damaged.contains(&number) && (original.is_unchanged || has_hash.exists(key)?) {
                let id = BlockId { log: log.id, generation: kept.number, number };
                Block::pack(&mut Raw::new(db), id, &bytes)?.store(db)?;
                // What was derived meanwhile went without this block.
                db.execute("UPDATE units SET derived = -1 WHERE id = ?", [unit.id])?;
            }
        }
    }
    Ok(())
}

fn in_file(kept: &Generation, path: &Path, token: &str, stamp: &str) -> Result<Original> {
    let file = Source::file(path.to_owned()).context("the log is gone")?;
    Ok(Original {
        bytes: sync::open_log(path)?,
        is_unchanged: token == kept.number.to_string() && file.stamp() == stamp,
    })
}

fn in_store(unit: &Unit, log: &KeptLog, kept: &Generation, path: &Path, token: &str) -> Result<Original> {
    let mut wanted = Wanted { log: &log.log, found: None };
    adapters::by_id(&unit.tool).context("the tool is unknown")?.read_store(path, &mut wanted)?;
    let (now, lines) = wanted.found.context("the session is gone")?;
    let is_unchanged = now == token && kept.number == log.latest().number;
    Ok(Original { bytes: Box::new(Cursor::new(lines)), is_unchanged })
}

/// Takes one log, with its token, out of a store.
struct Wanted<'a> {
    log: &'a Log,
    found: Option<(String, Vec<u8>)>,
}

impl Store for Wanted<'_> {
    fn wants(&mut self, log: &Log, _token: &str) -> bool {
        (&log.session, &log.name) == (&self.log.session, &self.log.name)
    }

    fn keep(&mut self, log: &Log, token: &str, lines: &[u8]) -> Result<()> {
        if self.wants(log, token) {
            self.found = Some((token.to_owned(), lines.to_vec()));
        }
        Ok(())
    }
}
