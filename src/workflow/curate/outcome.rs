//! What an answer changed, or what a run that was taken back had.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use crate::base::text::count;
use crate::store::recorded::curation::{Entry, Row};

#[derive(Default, Serialize)]
pub struct Outcome {
    /// How many sessions were read, how many quotes kept and how many items closed.
    pub sessions: usize,
    pub kept: usize,
    pub closed: usize,
    pub rejected: Vec<Rejection>,
    #[serde(skip)]
    read: HashSet<String>,
}

#[derive(Serialize)]
pub struct Rejection {
    pub reason: &'static str,
    /// How the entry began, masked.
    pub entry: String,
}

impl Outcome {
    pub(super) fn of<'r>(rows: impl Iterator<Item = &'r Row>, rejected: Vec<Rejection>) -> Self {
        let mut outcome = Self { rejected, ..Self::default() };
        for row in rows {
            match row.entry {
                Entry::Kept { .. } => outcome.kept += 1,
                Entry::Closed { .. } => outcome.closed += 1,
                Entry::Read { .. } | Entry::Undone => outcome.read.extend(row.session.clone()),
            }
        }
        Self { sessions: outcome.read.len(), ..outcome }
    }

    /// A session that took several requests counts once.
    pub fn add(&mut self, other: Self) {
        self.read.extend(other.read);
        self.rejected.extend(other.rejected);
        (self.sessions, self.kept, self.closed) = (self.read.len(), self.kept + other.kept, self.closed + other.closed);
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (sessions, kept) = (count(self.sessions, "session"), count(self.kept, "quote"));
        write!(f, "{sessions}: {kept} kept, {} closed", count(self.closed, "item"))?;
        if self.rejected.is_empty() { Ok(()) } else { write!(f, ", {} rejected", self.rejected.len()) }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {}", self.entry, self.reason)
    }
}
