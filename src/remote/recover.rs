//! Gets back recorded rows that this machine once pushed or pulled and no longer has, because `recorded.db` was lost or
//! an older copy was put back.

use std::collections::HashSet;

use super::connection::TargetConnection;
use super::pack::{self, Record};
use super::{manifest, merge, rows, tombstones};
use crate::base::error::Result;
use crate::store::project::Projects;
use crate::store::recorded::rows::{EventRow, ResolutionRow};

pub fn lost_rows(connection: &mut TargetConnection) -> Result<()> {
    let archive = connection.archive;
    let events = EventRow::all(&archive.recorded)?.into_iter().map(|event| event.id);
    let resolutions = ResolutionRow::all(&archive.recorded)?.into_iter().map(|resolution| resolution.id);
    let present: HashSet<_> = events.chain(resolutions).map(|id| rows::item(&id)).collect();
    let (forgotten, is_replaced) = (tombstones::hashes(archive)?, !archive.lost_files()?.is_empty());
    for (origin, objects) in connection.listed.clone() {
        let known = manifest::known_objects(&archive.db, &origin)?;
        for object in objects {
            // A pack that was merged in part always lacks rows here, so it is read again only if a database is known to
            // have been lost.
            let Some(known) = known.get(&object.name).filter(|known| known.partial.is_none() || is_replaced) else {
                continue;
            };
            let contents = manifest::contents(&archive.db, known.id)?;
            if contents.iter().any(|one| one.is_row() && !present.contains(&one.item) && !one.is_among(&forgotten)) {
                match connection.read(&origin, &object, pack::parse)? {
                    Ok(records) => restore(connection, &records)?,
                    Err(fault) => connection.report.problems.push(fault.to_string()),
                }
            }
        }
    }
    Ok(())
}

fn restore(connection: &mut TargetConnection, records: &[Record]) -> Result<()> {
    let archive = connection.archive;
    let projects = Projects::load(archive)?;
    connection.report.packs += 1;
    // Under the lock, as `forget` may have run since the pull began.
    manifest::write(archive, |_| {
        let forgotten = tombstones::hashes(archive)?;
        for record in
            records.iter().filter(|record| !record.content().is_among(&forgotten) && merge::check(record).is_ok())
        {
            connection.report.records_added += u64::from(match record {
                Record::Event(event) => !event.is_excluded(&projects) && event.row.insert(&archive.recorded)?,
                Record::Resolution(verdict) => verdict.row.insert(&archive.recorded)?,
                Record::Piece(_) => false,
            });
        }
        Ok(())
    })
}
