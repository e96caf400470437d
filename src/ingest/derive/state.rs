//! What is saved of a log group between syncs, so that a sync parses only the new bytes.

use std::collections::BTreeMap;

use adapters::Parsed;
use schema::{Header, LogId};
use serde::{Deserialize, Serialize};

use super::builder::BuilderState;
use super::rewinds::Rewinds;
use crate::base::error::Result;
use crate::store::archive::packing::compress;
use crate::store::progress::ParseProblems;

/// How many problems of one session are named.
const NAMED_PROBLEMS: usize = 20;

/// A generation of a log, with the size that it had.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub log: LogId,
    pub generation: u32,
    pub size: u64,
}

#[derive(Serialize, Deserialize)]
pub struct ParserState {
    /// The `rules::VERSION` that saved it.
    #[serde(default)]
    pub version: u32,
    pub position: Position,
    pub header: Header,
    pub problems: ParseProblems,
    /// By name, as in `Derivation`.
    pub sessions: BTreeMap<String, BuilderState>,
}

/// How far parsing has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Position {
    /// The transcripts parsed so far. Of the last, only `offset` bytes are.
    pub streams: Vec<Extent>,
    pub offset: u64,
    /// What the adapter's line parser remembers.
    pub parser: Option<serde_json::Value>,
    pub rewinds: Rewinds,
    /// The attachments that messages named, as they were then.
    pub side_files: BTreeMap<String, Option<Extent>>,
    /// For each snapshot, the newest generation parsed, then the older ones that hold messages which it lacks.
    pub needed: BTreeMap<LogId, Vec<u32>>,
}

impl ParserState {
    pub fn pack(&self) -> Result<Vec<u8>> {
        compress(&serde_json::to_vec(self)?, &[])
    }

    /// `None` for a state that cannot be read. The log group is then parsed from its start.
    pub fn unpack(packed: &[u8]) -> Option<Self> {
        serde_json::from_slice(&zstd::decode_all(packed).ok()?).ok()
    }
}

/// Moves what a parser could not use in the log at `path` to `problems`.
pub fn collect_problems(problems: &mut ParseProblems, path: &str, parsed: &mut Parsed) {
    for (name, count) in std::mem::take(&mut parsed.unknown) {
        *problems.unknown.entry(name).or_default() += count;
    }
    if !parsed.problems.is_empty() {
        *problems.damaged_totals.entry(path.to_owned()).or_default() += parsed.problems.len() as u64;
    }
    let room = NAMED_PROBLEMS.saturating_sub(problems.damaged.len());
    let named = parsed.problems.drain(..).take(room);
    problems
        .damaged
        .extend(named.map(|problem| (path.to_owned(), format!("at byte {}: {}", problem.offset, problem.message))));
}
