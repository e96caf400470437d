//! Finds what one tool's logs held that could not be used.

use std::collections::{BTreeMap, BTreeSet};

use indicatif::DecimalBytes;
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::groups::LogGroup;
use crate::store::catalog::Catalog;
use crate::store::{progress, seen};

/// A log without messages is a problem only above this size. An unused session's log holds settings and instructions,
/// but fewer bytes of them.
const LARGEST_BLANK_LOG: u64 = 256 << 10;

/// A log that has ended in the middle of a record for this many milliseconds is no longer being written.
const LONGEST_WRITE: i64 = 60 * 60 * 1000;

#[derive(Serialize, JsonSchema)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

/// A log of which a part could not be read.
#[derive(Serialize, JsonSchema)]
pub struct FaultyLog {
    pub path: String,
    /// The session that the rest of it gave, if it did.
    pub session: Option<String>,
    pub damaged_records: u64,
    /// When it was last written, if it has ended in the middle of a record for an hour or more.
    pub unfinished_since: Option<Time>,
}

/// What one tool's logs held that could not be parsed.
#[derive(Default)]
pub struct Unparsed {
    pub damaged: Vec<Problem>,
    pub faulty_logs: Vec<FaultyLog>,
    pub unknown_types: BTreeMap<String, u64>,
}

/// The files that could not be read, and those that hold data but gave no message.
pub fn unreadable(archive: &Archive, tool: &str) -> Result<Vec<Problem>> {
    let failed = seen::files_with_problems(&archive.db)?.into_iter().filter(|file| file.tool == tool);
    let mut problems: BTreeMap<_, _> = failed.map(|file| (file.path, file.problem.unwrap_or_default())).collect();
    for (path, size) in seen::silent_files(&archive.db, tool, LARGEST_BLANK_LOG)? {
        let size = DecimalBytes(size);
        problems.entry(path).or_insert(format!(
            "it holds {size} but no message that this version can read. The bytes are archived, so an upgrade that \
             knows the format will read them"
        ));
    }
    Ok(problems.into_iter().map(|(path, message)| Problem { path, message }).collect())
}

pub fn unparsed(archive: &Archive, catalog: &Catalog, tool: &str) -> Result<Unparsed> {
    let (db, mut found) = (&archive.db, Unparsed::default());
    for (group, problems) in progress::problems_of(db, tool)? {
        for (name, count) in problems.unknown {
            *found.unknown_types.entry(name).or_default() += count;
        }
        let logs = if problems.unfinished.is_empty() { Vec::new() } else { LogGroup::load(db, group)?.logs(db)? };
        let unfinished = logs.iter().filter(|log| problems.unfinished.contains(&log.path));
        let abandoned: BTreeMap<_, _> = unfinished
            .map(|log| (&log.path, log.latest().modified_at))
            .filter(|(_, written)| Time::now().millis() - written.millis() > LONGEST_WRITE)
            .collect();
        let named = || problems.damaged.iter().map(|(path, _)| path);
        let paths: BTreeSet<_> =
            named().chain(problems.damaged_totals.keys()).chain(abandoned.keys().copied()).collect();
        for path in paths {
            // A log group that was given up on has a problem, but no total.
            let (total, unfinished_since) = (problems.damaged_totals.get(path), abandoned.get(path).copied());
            let session =
                catalog.fetch(archive, &group.to_string())?.filter(|_| total.is_some() || unfinished_since.is_some());
            found.faulty_logs.push(FaultyLog {
                path: seen::full_path(db, group, path)?,
                session: session.map(|session| session.id.clone()),
                damaged_records: total.copied().unwrap_or(named().filter(|named| *named == path).count() as u64),
                unfinished_since,
            });
        }
        for (usual_path, message) in problems.damaged {
            found.damaged.push(Problem { path: seen::full_path(db, group, &usual_path)?, message });
        }
    }
    found.damaged.sort_by(|a, b| a.path.cmp(&b.path));
    found.faulty_logs.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}
