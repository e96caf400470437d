//! Streams a unit's transcripts through the parser, a line at a time.

use std::io::{BufRead, Read};

use adapters::{Parsed, jsonl};
use anyhow::{Context, Result};
use schema::{Entry, Role};

use super::body::Record;
use super::checkpoint::{Checkpoint, Extent};
use super::thread::Thread;
use super::{BATCH, Derivation, LARGEST_RECORD};
use crate::archive::logs::{Generation, KeptLog};
use crate::archive::raw::{BLOCK, Raw};

/// How much of a log is parsed at most between checkpoints, however few rows that gives.
const LONGEST_STRETCH: u64 = 16 << 20;

fn extent(generation: &Generation) -> Extent {
    (generation.log, generation.number, generation.size)
}

impl<'a> Derivation<'a> {
    pub(super) fn stream_transcripts(&mut self, saved: Option<Checkpoint>) -> Result<()> {
        let logs = self.logs_of(Role::Transcript);
        let streams: Vec<_> =
            logs.flat_map(|log| log.generations.iter().map(move |generation| (log, generation))).collect();
        let plan: Vec<_> = streams.iter().map(|(_, generation)| extent(generation)).collect();
        if let Some(saved) = saved.filter(|saved| self.leads_on(saved, &plan)) {
            (self.reached, self.header, self.tally) = (saved.reached, saved.header, saved.tally);
            for (name, state) in saved.threads {
                self.threads.insert(name.clone(), Thread::resume(self.db, self.unit, &name, state)?);
            }
        }
        for (n, (log, generation)) in streams.into_iter().enumerate().skip(self.reached.streams.len().saturating_sub(1))
        {
            if n == self.reached.streams.len() {
                (self.reached.offset, self.reached.parser) = (0, None);
            }
            self.reached.streams = plan[..=n].to_vec();
            self.stream(log, generation)?;
        }
        Ok(())
    }

    /// Whether all that the checkpoint has seen is still the start of what there is to parse.
    fn leads_on(&self, saved: &Checkpoint, plan: &[Extent]) -> bool {
        let Some((last, earlier)) = saved.reached.streams.split_last() else { return false };
        plan.starts_with(earlier)
            && plan.get(earlier.len()).is_some_and(|now| (now.0, now.1) == (last.0, last.1))
            && saved.reached.side_files.iter().all(|(name, then)| self.side_file(name).map(extent) == *then)
    }

    fn stream(&mut self, log: &KeptLog, generation: &Generation) -> Result<()> {
        let mut parser =
            self.adapter.parser(&log.log, self.reached.parser.take()).context("the tool has no transcripts")?;
        let mut raw = Raw::new(self.db);
        let mut reader = raw.reader(generation, self.reached.offset);
        let mut parsed = Parsed::default();
        let mut line = Vec::new();
        let mut sent_at = self.reached.offset;
        let save = |this: &mut Self, mut state| {
            this.masker.mask_json(&mut state);
            this.reached.parser = Some(state);
        };
        loop {
            line.clear();
            let offset = self.reached.offset;
            if (&mut reader).take(LARGEST_RECORD).read_until(b'\n', &mut line).is_err() {
                // A damaged block costs its own messages, and not those of the blocks after it.
                parsed.problem(offset, "the archive's copy is damaged here; run `session-memory doctor --deep`");
                self.tally.absorb(&log.path, &mut parsed);
                self.reached.offset = (offset + line.len() as u64 + 1).next_multiple_of(BLOCK).min(generation.size);
                drop(reader);
                reader = raw.reader(generation, self.reached.offset);
                continue;
            }
            let mut length = line.len() as u64;
            if line.ends_with(b"\n") || (length < LARGEST_RECORD && jsonl::is_whole(&line)) {
                std::mem::swap(&mut parsed.header, &mut self.header);
                let read = jsonl::records(&line, |record| parser.record(record, offset, &mut parsed));
                std::mem::swap(&mut parsed.header, &mut self.header);
                read.unwrap_or_else(|error| parsed.problem(offset, error));
            } else if length == LARGEST_RECORD {
                length += reader.skip_until(b'\n')? as u64;
                parsed.problem(
                    offset,
                    format!("a record is over {} MiB, so it is kept but not searchable", LARGEST_RECORD >> 20),
                );
            } else {
                break;
            }
            self.tally.absorb(&log.path, &mut parsed);
            for entry in parsed.entries.drain(..) {
                let entry = self.with_side_file(entry)?;
                self.add(entry, generation.created_at, Some(Record { generation, offset, bytes: &line }))?;
            }
            self.reached.offset += length;
            if self.unsent > BATCH || self.reached.offset - sent_at > LONGEST_STRETCH {
                save(self, parser.state());
                let checkpoint = self.checkpoint()?;
                self.send(Some(checkpoint), false)?;
                sent_at = self.reached.offset;
            }
        }
        save(self, parser.state());
        Ok(())
    }

    fn side_file(&self, name: &str) -> Option<&'a Generation> {
        self.logs_of(Role::Attachment).find(|kept| kept.log.name == name).map(KeptLog::latest)
    }

    fn with_side_file(&mut self, mut entry: Entry) -> Result<Entry> {
        if let Some(name) = entry.side_file.take() {
            let file = self.side_file(&name);
            if let Some(file) = file.filter(|file| file.size <= LARGEST_RECORD) {
                entry.text = String::from_utf8_lossy(&Raw::new(self.db).whole(file)?).into_owned();
            }
            self.reached.side_files.insert(name, file.map(extent));
        }
        Ok(entry)
    }
}
