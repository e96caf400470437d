//! Streams a log group's transcripts through the parser, a line at a time.

use std::ops::ControlFlow;

use adapters::Parsed;
use schema::{ParsedMessage, Role};

use super::builder::SessionBuilder;
use super::rewinds::Rewinds;
use super::state::{Extent, ParserState, Position, collect_problems};
use super::{BATCH, Derivation, LARGEST_RECORD, lines};
use crate::base::error::{Context, Result, ensure};
use crate::store::archive::logs::{ArchivedLog, Generation};
use crate::store::archive::raw::Raw;
use crate::store::messages::Record;

/// How much of a log is parsed at most between saved states, however few rows that gives.
const LONGEST_STRETCH: u64 = 16 << 20;

fn extent(generation: &Generation) -> Extent {
    Extent { log: generation.log, generation: generation.number, size: generation.size }
}

impl<'a> Derivation<'a> {
    pub(super) fn stream_transcripts(&mut self, saved: Option<ParserState>) -> Result<()> {
        let logs = self.logs_of(Role::Transcript);
        let streams: Vec<_> =
            logs.flat_map(|log| log.generations.iter().map(move |generation| (log, generation))).collect();
        let plan: Vec<_> = streams.iter().map(|(_, generation)| extent(generation)).collect();
        if let Some(saved) = saved.filter(|saved| self.can_resume(saved, &plan)) {
            (self.position, self.header, self.problems) = (saved.position, saved.header, saved.problems);
            for (name, state) in saved.sessions {
                self.sessions.insert(name.clone(), SessionBuilder::resume(self.db, self.group, &name, state)?);
            }
        }
        if self.stream_all(&streams)?.is_break() {
            let rewinds = Rewinds::find(self.db, self.adapter, &streams)?;
            self.position = Position { rewinds, ..Position::default() };
            (self.header, self.problems, self.sessions, self.unsent) = Default::default();
            // Rows that were sent may not be stored yet, so the new ones cannot be compared with them.
            self.afresh |= self.has_sent;
            ensure!(self.stream_all(&streams)?.is_continue(), "the log's rewinds differ between two readings");
        }
        Ok(())
    }

    /// Parses from `position` on, and breaks off at a rewind that was not known.
    fn stream_all(&mut self, streams: &[(&ArchivedLog, &Generation)]) -> Result<ControlFlow<()>> {
        for (n, (log, generation)) in streams.iter().enumerate().skip(self.position.streams.len().saturating_sub(1)) {
            if n == self.position.streams.len() {
                (self.position.offset, self.position.parser, self.header.moved_to) = (0, None, None);
            }
            self.position.streams = streams[..=n].iter().map(|(_, generation)| extent(generation)).collect();
            if self.stream(n, log, generation)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Whether all that the saved state has seen is still the start of what there is to parse.
    fn can_resume(&self, saved: &ParserState, plan: &[Extent]) -> bool {
        let Some((last, earlier)) = saved.position.streams.split_last() else { return false };
        plan.starts_with(earlier)
            && plan.get(earlier.len()).is_some_and(|now| (now.log, now.generation) == (last.log, last.generation))
            && saved.position.side_files.iter().all(|(name, then)| self.side_file(name).map(extent) == *then)
    }

    fn stream(&mut self, n: usize, log: &ArchivedLog, generation: &Generation) -> Result<ControlFlow<()>> {
        let mut parser =
            self.adapter.parser(&log.log, self.position.parser.take()).context("the tool has no transcripts")?;
        let mut parsed = Parsed::default();
        let mut sent_at = self.position.offset;
        let flow = lines::each(self.db, generation, self.position.offset, |line| {
            std::mem::swap(&mut parsed.header, &mut self.header);
            line.parse(&mut *parser, &mut parsed);
            std::mem::swap(&mut parsed.header, &mut self.header);
            if !parsed.rewinds.drain(..).all(|rewind| self.position.rewinds.knows(&rewind)) {
                return Ok(ControlFlow::Break(()));
            }
            collect_problems(&mut self.problems, &log.path, &mut parsed);
            for message in parsed.messages.drain(..) {
                let mut message = self.with_side_file(message)?;
                message.rewound |= self.position.rewinds.undoes((n, line.offset));
                let record = Record { generation, offset: line.offset, bytes: line.bytes };
                self.add(message, generation.created_at, Some(record))?;
            }
            self.spend(parsed.usage.drain(..), generation.created_at)?;
            self.position.offset = line.end;
            if self.unsent > BATCH || line.end - sent_at > LONGEST_STRETCH {
                self.save_parser(parser.state());
                let state = self.packed_state()?;
                self.send(Some(state), false)?;
                sent_at = line.end;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        self.save_parser(parser.state());
        self.problems.unfinished.remove(&log.path);
        self.problems.unfinished.extend((self.position.offset < generation.size).then(|| log.path.clone()));
        Ok(flow)
    }

    fn save_parser(&mut self, mut state: serde_json::Value) {
        self.masker.mask_json(&mut state);
        self.position.parser = Some(state);
    }

    fn side_file(&self, name: &str) -> Option<&'a Generation> {
        self.logs_of(Role::Attachment).find(|kept| kept.log.name == name).map(ArchivedLog::latest)
    }

    pub(super) fn with_side_file(&mut self, mut message: ParsedMessage) -> Result<ParsedMessage> {
        if let Some(name) = message.side_file.take() {
            let file = self.side_file(&name);
            if let Some(file) = file.filter(|file| file.size <= LARGEST_RECORD) {
                message.text = String::from_utf8_lossy(&Raw::new(self.db).whole(file)?).into_owned();
            }
            self.position.side_files.insert(name, file.map(extent));
        }
        Ok(message)
    }
}
