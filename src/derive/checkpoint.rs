//! What is saved of a unit between syncs, so that the work follows the new bytes.

use std::collections::BTreeMap;

use adapters::Parsed;
use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use schema::Header;
use serde::{Deserialize, Serialize};

use super::thread::State;
use crate::archive::packing::compress;

/// How many problems of one session are named.
const NAMED_PROBLEMS: usize = 20;

/// A log, a generation of it and that generation's size.
pub type Extent = (i64, u32, u64);

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub reached: Reached,
    pub header: Header,
    pub tally: Tally,
    pub threads: BTreeMap<String, State>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reached {
    /// The transcripts parsed so far. Of the last, only `offset` bytes are.
    pub streams: Vec<Extent>,
    pub offset: u64,
    pub parser: Option<serde_json::Value>,
    /// The attachments that messages named, as they were then.
    pub side_files: BTreeMap<String, Option<Extent>>,
    /// For each snapshot, the older generations that hold messages which newer ones lack, and the newest looked at.
    pub needed: BTreeMap<i64, Vec<u32>>,
}

/// What a unit's logs held that could not be used.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub unknown: BTreeMap<String, u64>,
    /// A log's path, and what was wrong where.
    pub problems: Vec<(String, String)>,
}

impl Tally {
    pub(super) fn absorb(&mut self, path: &str, parsed: &mut Parsed) {
        for (name, count) in std::mem::take(&mut parsed.unknown) {
            *self.unknown.entry(name).or_default() += count;
        }
        let room = NAMED_PROBLEMS.saturating_sub(self.problems.len());
        let problems = parsed.problems.drain(..).take(room);
        self.problems.extend(
            problems.map(|problem| (path.to_owned(), format!("at byte {}: {}", problem.offset, problem.message))),
        );
    }
}

impl Checkpoint {
    pub fn pack(&self) -> Result<Vec<u8>> {
        compress(&serde_json::to_vec(self)?, &[])
    }
}

/// A checkpoint that cannot be read is as good as none: the unit is parsed from its start.
pub fn load(db: &Connection, unit: i64) -> Result<(Option<Checkpoint>, Tally)> {
    let mut query = db.prepare_cached("SELECT checkpoint, tally FROM progress WHERE unit = ?")?;
    let row: Option<(Option<Vec<u8>>, Option<String>)> = query.query_row([unit], |row| row.try_into()).optional()?;
    let (packed, tally) = row.unwrap_or_default();
    let checkpoint = packed.and_then(|packed| serde_json::from_slice(&zstd::decode_all(&packed[..]).ok()?).ok());
    Ok((checkpoint, tally.and_then(|tally| serde_json::from_str(&tally).ok()).unwrap_or_default()))
}

pub fn save(db: &Connection, unit: i64, tally: &Tally, checkpoint: Option<Vec<u8>>) -> Result<()> {
    let tally = (*tally != Tally::default()).then(|| serde_json::to_string(tally)).transpose()?;
    db.prepare_cached("INSERT OR REPLACE INTO progress VALUES (?, ?, ?)")?.execute((unit, tally, checkpoint))?;
    Ok(())
}
