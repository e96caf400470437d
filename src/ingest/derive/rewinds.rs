//! Finds the stretches of a group's transcripts that the person took back.
//!
//! A transcript tells of a rewind only after the turns that it undoes, whose facts may have closed or amended earlier
//! ones by then. So a new rewind makes derivation start again, knowing all of them in advance.

use std::collections::{BTreeMap, HashSet};
use std::ops::{ControlFlow, Range};

use adapters::{Adapter, Parsed, Rewind, Undone};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::lines;
use crate::base::error::{Context, Result};
use crate::base::ids;
use crate::store::archive::logs::{ArchivedLog, Generation};

/// Where a line starts: the index of its generation among those parsed, and its offset there.
pub type LineStart = (usize, u64);

/// By the key of each rewind, the lines that it undoes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rewinds(BTreeMap<String, Range<LineStart>>);

/// A message that has not been taken back so far.
struct Standing {
    key: i64,
    ordinal: Option<i64>,
    line: LineStart,
}

impl Rewinds {
    pub fn find(db: &Connection, adapter: &dyn Adapter, streams: &[(&ArchivedLog, &Generation)]) -> Result<Self> {
        let (mut found, mut parsed) = (Self::default(), Parsed::default());
        let (mut standing, mut seen) = (Vec::new(), HashSet::new());
        for (n, (log, generation)) in streams.iter().enumerate() {
            let mut parser = adapter.parser(&log.log, None).context("the tool has no transcripts")?;
            let _ = lines::each(db, generation, 0, |line| {
                let here = (n, line.offset);
                line.parse(&mut *parser, &mut parsed);
                parsed.problems.clear();
                for Rewind { key, undone } in parsed.rewinds.drain(..) {
                    found.0.entry(key).or_insert_with(|| take_back(&mut standing, &undone).unwrap_or(here)..here);
                }
                let messages = parsed.messages.drain(..);
                let messages =
                    messages.map(|it| Standing { key: ids::hash(&[&it.key]), ordinal: it.ordinal, line: here });
                standing.extend(messages.filter(|message| seen.insert(message.key)));
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(found)
    }

    pub fn knows(&self, rewind: &Rewind) -> bool {
        self.0.contains_key(&rewind.key)
    }

    pub fn undoes(&self, line: LineStart) -> bool {
        self.0.values().any(|lines| lines.contains(&line))
    }
}

/// Removes the undone messages, and returns the line of the first.
fn take_back(standing: &mut Vec<Standing>, undone: &Undone) -> Option<LineStart> {
    let index_of = |key: &str| {
        let key = ids::hash(&[key]);
        standing.iter().rposition(|message| message.key == key)
    };
    let first = match undone {
        Undone::From(key) => index_of(key)?,
        Undone::After(Some(key)) => index_of(key)? + 1,
        Undone::After(None) => 0,
        Undone::FromOrdinal(first) => standing.iter().position(|message| message.ordinal >= Some(*first))?,
    };
    standing.drain(first..).next().map(|message| message.line)
}
