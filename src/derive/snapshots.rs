//! Merges all versions of a session that is rewritten whole, so that what the tool dropped stays.

use std::collections::HashMap;

use anyhow::Result;
use schema::{Entry, Time};

use super::checkpoint::Checkpoint;
use super::{BATCH, Derivation};

/// The newest version of each message, with the time of the version that stands in for its own.
#[derive(Default)]
struct Merged {
    entries: Vec<(Entry, Time)>,
}

impl Merged {
    /// Puts the messages that only `older` has after the message that they followed. Tells whether there were any.
    fn add_older(&mut self, older: Vec<Entry>, seen_at: Time) -> bool {
        let id = |entry: &Entry| (entry.thread.clone(), entry.key.clone());
        let places: HashMap<_, _> = self.entries.iter().enumerate().map(|(n, (entry, _))| (id(entry), n + 1)).collect();
        let mut dropped = Vec::new();
        let mut after = 0;
        for entry in older {
            match places.get(&id(&entry)) {
                Some(&place) => after = place,
                None => dropped.push((after, (entry, seen_at))),
            }
        }
        let any = !dropped.is_empty();
        let mut all: Vec<_> = (1..).zip(self.entries.drain(..)).chain(dropped).collect();
        all.sort_by_key(|(place, _)| *place);
        self.entries = all.into_iter().map(|(_, entry)| entry).collect();
        any
    }
}

impl Derivation<'_> {
    pub(super) fn merge_snapshots(&mut self, saved: Option<Checkpoint>) -> Result<()> {
        let known = saved.map(|saved| saved.reached.needed).unwrap_or_default();
        let mut versions = Vec::new();
        for log in self.logs_of(self.first.log.role) {
            let mut merged = Merged::default();
            let mut needed = Vec::new();
            // A generation that once added nothing to the newer ones never will, so it need not be parsed again.
            // That is told by their numbers, which are in order only while one machine has read them all.
            let in_order = log.generations.iter().all(|generation| generation.origin() == log.latest().origin());
            let known = known.get(&log.id).filter(|_| in_order).map_or(&[][..], Vec::as_slice);
            let wanted = |number: u32| known.first().is_none_or(|newest| number > *newest) || known.contains(&number);
            for generation in log.generations.iter().rev().filter(|generation| wanted(generation.number)) {
                let before = (!needed.is_empty()).then(|| (self.header.clone(), self.tally.clone()));
                let added = merged.add_older(self.parse_whole(log, generation)?, generation.modified_at);
                if let Some((newer, tally)) = before {
                    // The newest header stands, unless it is that of a version with no conversation left.
                    self.tally = tally;
                    if !added || newer.cwd.is_some() {
                        self.header = newer;
                    }
                }
                if added || needed.is_empty() {
                    needed.push(generation.number);
                }
            }
            self.reached.needed.insert(log.id, needed);
            versions.push(merged);
        }
        let mut merged = versions.pop().unwrap_or_default();
        for older in versions.into_iter().rev() {
            let seen_at = older.entries.last().map_or_else(Time::default, |(_, seen_at)| *seen_at);
            merged.add_older(older.entries.into_iter().map(|(entry, _)| entry).collect(), seen_at);
        }
        // With no time in the log, the session began when it was first seen, and its last message came with the last change.
        let undated = merged.entries.iter().all(|(entry, _)| entry.at.is_none());
        if let Some((last, seen_at)) = merged.entries.last_mut().filter(|_| undated) {
            last.at = Some(*seen_at);
        }
        for (entry, _) in merged.entries {
            self.add(entry, self.first.earliest().created_at, None)?;
            if self.unsent > BATCH {
                self.send(None, false)?;
            }
        }
        Ok(())
    }
}
