//! Checks every kept byte against its hash.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::Connection;

use super::{Report, as_damage, mend};
use crate::archive::Archive;
use crate::archive::logs::{Generation, KeptLog, Unit};
use crate::archive::raw::{BLOCK, BlockId, Raw};
use crate::ids;

/// Returns the units in which damage remains.
pub fn check(archive: &Archive, report: &mut Report) -> Result<HashSet<i64>> {
    let db = &archive.db;
    let mut query = db.prepare("SELECT id FROM units ORDER BY id")?;
    let mut damaged = HashSet::new();
    for id in query.query_map([], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()? {
        let findings = match check_unit(archive, id, report) {
            Ok(findings) => findings,
            Err(error) => vec![(format!("the list of its logs is damaged ({})", as_damage(error)?), false)],
        };
        for (what, mended) in findings {
            let session = ids::hex(id);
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
            crate::text::count(nameless, "log")
        );
        report.note(None, message, false);
    }
    Ok(damaged)
}

/// What was wrong, and whether that was mended.
fn check_unit(archive: &Archive, id: i64, report: &mut Report) -> Result<Vec<(String, bool)>> {
    let (unit, mut findings) = (Unit::load(&archive.db, id)?, Vec::new());
    for log in unit.logs(&archive.db)? {
        let mut generations: Vec<_> = log.generations.iter().collect();
        generations.sort_by_key(|generation| generation.number);
        report.logs += 1;
        if ids::log(&unit.tool, &unit.key, &log.log.name) != log.id {
            findings.push((format!("the name of its log {} is damaged", log.path), false));
        }
        // Mending one generation also mends the later ones that are deltas of it.
        for generation in generations {
            report.bytes += generation.size;
            findings.extend(check_generation(archive, &unit, &log, generation)?);
        }
    }
    Ok(findings)
}

fn check_generation(
    archive: &Archive,
    unit: &Unit,
    log: &KeptLog,
    generation: &Generation,
) -> Result<Option<(String, bool)>> {
    let damaged = damaged_blocks(&archive.db, generation);
    if damaged.is_empty() {
        return Ok(None);
    }
    mend::from_log(archive, unit, log, generation, &damaged)?;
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

/// The numbers of the blocks that are missing, of the wrong size or unlike their hash.
fn damaged_blocks(db: &Connection, generation: &Generation) -> Vec<u64> {
    /// A damaged size could otherwise name blocks without end.
    const MOST_BLOCKS: u64 = 1 << 20;
    let mut raw = Raw::new(db);
    let is_damaged = |&number: &u64| {
        let block = raw.block(BlockId { log: generation.log, generation: generation.number, number });
        block.ok().flatten().is_none_or(|bytes| bytes.len() as u64 != block_size(generation, number))
    };
    (0..generation.size.div_ceil(BLOCK).min(MOST_BLOCKS)).filter(is_damaged).collect()
}
