//! A fork may hold no copy of its history, and only point into its parent's log. Before that log goes, the shared
//! part of it becomes a log of the fork.

use std::collections::HashSet;
use std::io::{BufRead, Read};

use adapters::{Adapter, Log};
use anyhow::Result;
use schema::{Role, Time};

use crate::archive::catalog::Catalog;
use crate::archive::keep::{Incoming, Keeper};
use crate::archive::logs::Unit;
use crate::archive::raw::Raw;
use crate::archive::{Archive, Write};
use crate::derive;

pub fn hand_down(archive: &Archive, forgotten: &HashSet<i64>) -> Result<()> {
    let catalog = Catalog::load_with_excluded(archive)?;
    for fork in catalog.sessions.iter().filter(|session| !forgotten.contains(&session.unit)) {
        let parents = catalog.history(fork).into_iter().rev().filter_map(|(parent, shared)| Some((parent, shared?)));
        // The first parent that stays takes care of those before it.
        for (parent, shared) in parents.take_while(|(parent, _)| forgotten.contains(&parent.unit)) {
            copy_shared(archive, &Unit::load(&archive.db, parent.unit)?, &Unit::load(&archive.db, fork.unit)?, shared)?;
        }
    }
    derive_due(archive)
}

/// Derives the units that have more kept than derived, on this thread.
pub fn derive_due(archive: &Archive) -> Result<()> {
    let (db, masker) = (&archive.db, archive.masker());
    let mut query = db.prepare("SELECT id FROM units WHERE derived <> kept AND derived >= 0")?;
    for unit in query.query_map([], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()? {
        db.execute_batch("SAVEPOINT unit")?;
        // A unit that cannot be derived must not stop the forgetting. It stays due, and the next sync reports it.
        let derived = derive::derive(db, &|write: Write| (write.apply)(db), &masker, &Unit::load(db, unit)?);
        db.execute_batch(if derived.is_ok() { "RELEASE unit" } else { "ROLLBACK TO unit; RELEASE unit" })?;
    }
    Ok(())
}

fn copy_shared(archive: &Archive, parent: &Unit, fork: &Unit, shared: (i64, Time)) -> Result<()> {
    let db = &archive.db;
    let Some(adapter) = adapters::by_id(&parent.tool) else { return Ok(()) };
    let mut raw = Raw::new(db);
    for kept in parent.logs(db)?.iter().filter(|kept| kept.log.role == Role::Transcript) {
        for generation in &kept.generations {
            let length = shared_length(adapter, raw.reader(generation, 0), shared);
            if length == 0 {
                continue;
            }
            // It keeps its path, which is where the tool looks for it when the fork is restored.
            let incoming = Incoming {
                tool: fork.tool.clone(),
                log: Log { session: fork.key.clone(), ..kept.log.clone() },
                path: kept.path.clone(),
                rows: false,
                machine: generation.machine.clone(),
                modified_at: generation.created_at,
            };
            Keeper::new(db, &|write: Write| (write.apply)(db), incoming)?
                .whole(raw.reader(generation, 0).take(length))?;
        }
    }
    Ok(())
}

/// Where the last shared line ends, as far as the log can be read.
fn shared_length(adapter: &dyn Adapter, mut log: impl BufRead, (before, until): (i64, Time)) -> u64 {
    let (mut line, mut offset, mut length) = (Vec::new(), 0, 0);
    while log.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        offset += line.len() as u64;
        if adapter.is_shared(&line, before, until) {
            length = offset;
        }
        line.clear();
    }
    length
}
