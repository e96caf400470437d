//! Merges all versions of a session that is rewritten whole, so that what the tool dropped stays.

use std::collections::HashMap;

use schema::{ParsedMessage, Time};

use super::state::ParserState;
use super::{BATCH, Derivation};
use crate::base::error::Result;

/// The newest version of each message, with the time of the version that stands in for its own.
#[derive(Default)]
struct Merged {
    messages: Vec<(ParsedMessage, Time)>,
}

impl Merged {
    /// Puts the messages that only `older` has after the message that they followed. Tells whether there were any.
    ///
    /// With `deletes_rewound`, those at the end of `older` were taken back. Any before a message that is still there
    /// were only cut to save room.
    fn add_older(&mut self, older: Vec<ParsedMessage>, seen_at: Time, deletes_rewound: bool) -> bool {
        let id = |message: &ParsedMessage| (message.subagent.clone(), message.key.clone());
        let places: HashMap<_, _> =
            self.messages.iter().enumerate().map(|(n, (message, _))| (id(message), n + 1)).collect();
        let mut dropped = Vec::new();
        let (mut after, mut tail) = (0, 0);
        for message in older {
            match places.get(&id(&message)) {
                Some(&place) => (after, tail) = (place, dropped.len()),
                None => dropped.push((after, (message, seen_at))),
            }
        }
        if deletes_rewound && !self.messages.is_empty() {
            dropped[tail..].iter_mut().for_each(|(_, (message, _))| message.rewound = true);
        }
        let any = !dropped.is_empty();
        let mut all: Vec<_> = (1..).zip(self.messages.drain(..)).chain(dropped).collect();
        all.sort_by_key(|(place, _)| *place);
        self.messages = all.into_iter().map(|(_, message)| message).collect();
        any
    }
}

impl Derivation<'_> {
    pub(super) fn merge_snapshots(&mut self, saved: Option<ParserState>) -> Result<()> {
        let known = saved.map(|saved| saved.position.needed).unwrap_or_default();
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
                let before = (!needed.is_empty()).then(|| (self.header.clone(), self.problems.clone()));
                let older = self.parse_whole(log, generation)?;
                let added = merged.add_older(older, generation.modified_at, self.adapter.deletes_rewound());
                if let Some((newer, problems)) = before {
                    // The newest header stands, unless it is that of a version with no conversation left.
                    self.problems = problems;
                    if !added || newer.cwd.is_some() {
                        self.header = newer;
                    }
                }
                if added || needed.is_empty() {
                    needed.push(generation.number);
                }
            }
            self.position.needed.insert(log.id, needed);
            versions.push(merged);
        }
        let mut merged = versions.pop().unwrap_or_default();
        for older in versions.into_iter().rev() {
            let seen_at = older.messages.last().map_or_else(Time::default, |(_, seen_at)| *seen_at);
            merged.add_older(older.messages.into_iter().map(|(message, _)| message).collect(), seen_at, false);
        }
        // With no time in the log, the session began when it was first seen, and its last message came with the last change.
        let undated = merged.messages.iter().all(|(message, _)| message.at.is_none());
        if let Some((last, seen_at)) = merged.messages.last_mut().filter(|_| undated) {
            last.at = Some(*seen_at);
        }
        for (message, _) in merged.messages {
            let message = self.with_side_file(message)?;
            self.add(message, self.first.earliest().created_at, None)?;
            if self.unsent > BATCH {
                self.send(None, false)?;
            }
        }
        Ok(())
    }
}
