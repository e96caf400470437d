//! A fork may have no copy of its history, only a pointer into its parent's log. Before the parent's log is removed,
//! the shared part is copied to a log of the fork.

use std::collections::HashSet;
use std::io::{BufRead, Read};

use adapters::{Adapter, Log};
use schema::{GroupId, Role};

use crate::base::error::Result;
use crate::ingest::derive;
use crate::store::archive::groups::LogGroup;
use crate::store::archive::log_writer::{Incoming, LogWriter};
use crate::store::archive::raw::Raw;
use crate::store::archive::{Archive, Write, groups};
use crate::store::catalog::{Catalog, ForkPoint};

pub fn copy_history_to_forks(archive: &Archive, forgotten: &HashSet<GroupId>) -> Result<()> {
    let catalog = Catalog::fold(archive, true)?;
    for fork in catalog.all(archive)?.into_iter().filter(|session| !forgotten.contains(&session.group)) {
        let parents = catalog.history(fork).into_iter().rev().filter_map(|part| Some((part.session, part.fork_point?)));
        // Stop at the first ancestor that is not forgotten: it is a fork too, and gets its own copy of older history.
        for (parent, shared) in parents.take_while(|(parent, _)| forgotten.contains(&parent.group)) {
            copy_shared(
                archive,
                &LogGroup::load(&archive.db, parent.group)?,
                &LogGroup::load(&archive.db, fork.group)?,
                shared,
            )?;
        }
    }
    derive_due(archive)
}

/// Derives the log groups whose logs have changed, on this thread.
pub fn derive_due(archive: &Archive) -> Result<()> {
    let (db, masker) = (&archive.db, archive.masker());
    for group in groups::due(db, false)? {
        let group = LogGroup::load(db, group)?;
        // A log group that cannot be derived must not block `forget`. Its changes are rolled back, so the next sync
        // tries again and reports the error.
        let _ = archive.attempt(|| derive::derive(db, &|write: Write| (write.apply)(db), &masker, &group))?;
    }
    Ok(())
}

fn copy_shared(archive: &Archive, parent: &LogGroup, fork: &LogGroup, shared: ForkPoint) -> Result<()> {
    let db = &archive.db;
    let Some(adapter) = adapters::by_id(&parent.tool) else { return Ok(()) };
    let mut raw = Raw::new(db);
    for kept in parent.logs(db)?.iter().filter(|kept| kept.log.role == Role::Transcript) {
        for generation in &kept.generations {
            let length = shared_length(adapter, raw.reader(generation, 0), shared);
            if length == 0 {
                continue;
            }
            // The copy keeps the parent's path, because the tool looks there when the fork is restored.
            let incoming = Incoming {
                tool: fork.tool.clone(),
                log: Log { session: fork.key.clone(), ..kept.log.clone() },
                path: kept.path.clone(),
                rows: false,
                machine: generation.machine.clone(),
                modified_at: generation.created_at,
            };
            LogWriter::new(db, &|write: Write| (write.apply)(db), incoming)?
                .whole(raw.reader(generation, 0).take(length))?;
        }
    }
    Ok(())
}

/// The offset at which the last line shared with the fork ends. A read error ends the search early.
fn shared_length(adapter: &dyn Adapter, mut log: impl BufRead, fork_point: ForkPoint) -> u64 {
    let (mut line, mut offset, mut length) = (Vec::new(), 0, 0);
    while log.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        offset += line.len() as u64;
        if adapter.is_shared(&line, fork_point.ordinal, fork_point.at) {
            length = offset;
        }
        line.clear();
    }
    length
}
