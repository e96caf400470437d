//! Checks every kept byte against its hash.

use std::collections::HashSet;

use rusqlite::Connection;
use schema::GroupId;

use super::{Report, as_damage, mend};
use crate::base::error::Result;
use crate::base::ids;
use crate::store::archive::groups::LogGroup;
use crate::store::archive::logs::{ArchivedLog, Generation};
use crate::store::archive::raw::{BLOCK, BlockId, Raw};
use crate::store::archive::{Archive, groups};

/// Returns the log groups in which damage remains.
pub fn check(archive: &Archive, report: &mut Report) -> Result<HashSet<GroupId>> {
    let db = &archive.db;
    let mut damaged = HashSet::new();
    for id in groups::all(db)? {
        let findings = match check_group(archive, id, report) {
            Ok(findings) => findings,
            Err(error) => vec![(format!("the list of its logs is damaged ({})", as_damage(error)?), false)],
        };
        for (what, mended) in findings {
            let session = id.to_string();
            report.note(Some(session.clone()), format!("session {}: {what}", ids::short(&session)), mended);
            damaged.extend((!mended).then_some(id));
        }
    }
    let nameless: u64 = db.query_row(
        "SELECT count(*) FROM (SELECT DISTINCT log, generation FROM blocks EXCEPT SELECT log, generation
         FROM generations JOIN logs ON logs.id = log JOIN units ON units.id = unit)",
        [],
        |row| row.get(0),
    )?;
    if nameless > 0 {
        let message = format!(
            "the bytes of {} are kept, but the rows that say whose they are were lost",
            crate::base::text::count(nameless, "log")
        );
        report.note(None, message, false);
    }
    Ok(damaged)
}

/// Describes each problem of a log group, with whether it was repaired.
fn check_group(archive: &Archive, id: GroupId, report: &mut Report) -> Result<Vec<(String, bool)>> {
    let (group, mut findings) = (LogGroup::load(&archive.db, id)?, Vec::new());
    for log in group.logs(&archive.db)? {
        let mut generations: Vec<_> = log.generations.iter().collect();
        generations.sort_by_key(|generation| generation.number);
        report.logs += 1;
        if ids::log(&group.tool, &group.key, &log.log.name) != log.id {
            findings.push((format!("the name of its log {} is damaged", log.path), false));
        }
        // Mending one generation also mends the later ones that are deltas of it.
        for generation in generations {
            report.bytes += generation.size;
            findings.extend(check_generation(archive, &group, &log, generation)?);
        }
    }
    Ok(findings)
}

fn check_generation(
    archive: &Archive,
    group: &LogGroup,
    log: &ArchivedLog,
    generation: &Generation,
) -> Result<Option<(String, bool)>> {
    let damaged = damaged_blocks(&archive.db, generation);
    if damaged.is_empty() {
        return Ok(None);
    }
    mend::from_log(archive, group, log, generation, &damaged)?;
    let lost = damaged_blocks(&archive.db, generation);
    let name = format!("{} (generation {})", log.path, generation.number);
    let Some(first) = lost.first() else {
        return Ok(Some((format!("the kept copy of {name} was damaged, and was mended from the log"), true)));
    };
    let bytes: u64 = lost.iter().map(|number| block_size(generation, *number)).sum();
    let what = format!(
        "{bytes} of the {} kept bytes of {name} are damaged, from byte {} on, and no log on this machine holds them; \
         the rest stays readable",
        generation.size,
        first * BLOCK
    );
    Ok(Some((what, false)))
}

pub fn block_size(generation: &Generation, number: u64) -> u64 {
    generation.size.saturating_sub(number * BLOCK).min(BLOCK)
}

/// The numbers of the blocks that are missing, have the wrong size or fail their hash.
fn damaged_blocks(db: &Connection, generation: &Generation) -> Vec<u64> {
    /// Bounds the loop, in case the generation's size is itself damaged.
    const MOST_BLOCKS: u64 = 1 << 20;
    let mut raw = Raw::new(db);
    let is_damaged = |&number: &u64| {
        let block = raw.block(BlockId { log: generation.log, generation: generation.number, number });
        block.ok().flatten().is_none_or(|bytes| bytes.len() as u64 != block_size(generation, number))
    };
    (0..generation.size.div_ceil(BLOCK).min(MOST_BLOCKS)).filter(is_damaged).collect()
}
