//! Replaces damaged blocks with the same bytes from the tool's log.

use std::io::{Cursor, Read};
use std::path::Path;

use adapters::{Log, Source, Store};

use super::kept::block_size;
use crate::base::error::{Context, Result};
use crate::ingest::sync;
use crate::store::archive::groups::LogGroup;
use crate::store::archive::log_writer::Block;
use crate::store::archive::logs::{ArchivedLog, Generation};
use crate::store::archive::raw::{BlockId, Raw};
use crate::store::archive::{Archive, groups};
use crate::store::seen::{self, Sighting};

/// A log as it is on disk now.
struct Original {
    bytes: Box<dyn Read>,
    /// Whether the log is unchanged since it was archived as this generation. If so, its bytes are trusted even for a
    /// block whose hash is lost.
    is_unchanged: bool,
}

/// Repairs the `damaged` blocks (their numbers, in order) from the tool's log, where that still has the same bytes.
pub fn from_log(
    archive: &Archive,
    group: &LogGroup,
    log: &ArchivedLog,
    kept: &Generation,
    damaged: &[u64],
) -> Result<()> {
    let db = &archive.db;
    let files = seen::files(db)?;
    let mut has_hash =
        db.prepare("SELECT 1 FROM blocks WHERE log = ? AND generation = ? AND number = ? AND hash = ?")?;
    for Sighting { path, token, .. } in seen::sightings(db, group.id)?.into_iter().filter(|one| one.log == log.id) {
        let stamp = files.iter().find(|file| file.path == path).map_or("", |file| &file.stamp);
        let original = match log.rows {
            true => in_store(group, log, kept, Path::new(&path), &token),
            false => in_file(kept, Path::new(&path), &token, stamp),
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
                // Rows derived while the block was damaged lack its content.
                groups::mark_outdated(db, group.id)?;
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

fn in_store(group: &LogGroup, log: &ArchivedLog, kept: &Generation, path: &Path, token: &str) -> Result<Original> {
    let mut wanted = Wanted { log: &log.log, found: None };
    adapters::by_id(&group.tool).context("the tool is unknown")?.read_store(path, &mut wanted)?;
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

    fn keep(&mut self, log: &Log, token: &str, lines: &[u8]) -> anyhow::Result<()> {
        if self.wants(log, token) {
            self.found = Some((token.to_owned(), lines.to_vec()));
        }
        Ok(())
    }
}
