//! Reads a kept transcript a line at a time, so that memory does not grow with its size.

use std::io::{BufRead, Read};
use std::ops::ControlFlow;

use adapters::{LineParser, Parsed, jsonl};
use rusqlite::Connection;

use super::LARGEST_RECORD;
use crate::base::error::Result;
use crate::store::archive::logs::Generation;
use crate::store::archive::raw::{BLOCK, Raw};

pub struct Line<'a> {
    pub offset: u64,
    /// The offset of the next line.
    pub end: u64,
    /// Empty for a stretch that cannot be parsed.
    pub bytes: &'a [u8],
    problem: Option<String>,
}

impl Line<'_> {
    pub fn parse(&self, parser: &mut dyn LineParser, out: &mut Parsed) {
        let read = jsonl::records(self.bytes, |record| parser.record(record, self.offset, out));
        if let Some(problem) = read.err().or_else(|| self.problem.clone()) {
            out.problem(self.offset, problem);
        }
    }
}

/// Visits each line from `offset` on, until `visit` breaks off. A last line that is still being written is left out.
pub fn each(
    db: &Connection,
    generation: &Generation,
    mut offset: u64,
    mut visit: impl FnMut(Line) -> Result<ControlFlow<()>>,
) -> Result<ControlFlow<()>> {
    let mut raw = Raw::new(db);
    let mut reader = raw.reader(generation, offset);
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        let read = (&mut reader).take(LARGEST_RECORD).read_until(b'\n', &mut bytes);
        let length = bytes.len() as u64;
        let line = if read.is_err() {
            // A damaged block costs its own messages, and not those of the blocks after it.
            let end = (offset + length + 1).next_multiple_of(BLOCK).min(generation.size);
            drop(reader);
            reader = raw.reader(generation, end);
            let problem = "the archive's copy is damaged here; run `session-memory doctor --deep`".to_owned();
            Line { offset, end, bytes: &[], problem: Some(problem) }
        } else if bytes.ends_with(b"\n") || (length < LARGEST_RECORD && jsonl::is_whole(&bytes)) {
            Line { offset, end: offset + length, bytes: &bytes, problem: None }
        } else if length == LARGEST_RECORD {
            let end = offset + length + reader.skip_until(b'\n')? as u64;
            let problem = format!("a record is over {} MiB, so it is kept but not searchable", LARGEST_RECORD >> 20);
            Line { offset, end, bytes: &[], problem: Some(problem) }
        } else {
            return Ok(ControlFlow::Continue(()));
        };
        offset = line.end;
        if visit(line)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
}
