//! Brings the table `catalog` up to date. Only the families of changed sessions are folded again, unless the rules
//! that give a folder its project have changed.

use std::collections::{HashMap, HashSet};

use rusqlite::{Connection, OptionalExtension};
use schema::SessionNumber;

use super::fold::{Logged, fold};
use super::{Session, automation, links, table, tallies};
use crate::base::error::Result;
use crate::base::mask::RowMasker;
use crate::store::archive::Archive;
use crate::store::project::{Evidence, Projects};
use crate::store::{catalog_due, rollups};

/// The resolver that the table was made with. `None` if `config.toml`, a recorded event or the disk has changed it.
pub(super) fn stored_projects(archive: &Archive) -> Result<Option<Projects>> {
    let Some((folders, fingerprint)) = basis(&archive.db)? else { return Ok(None) };
    let Ok(evidence) = serde_json::from_str(&folders) else { return Ok(None) };
    Ok(Some(Projects::new(archive, evidence)?).filter(|projects| projects.fingerprint() == fingerprint))
}

fn basis(db: &Connection) -> Result<Option<(String, i64)>> {
    Ok(db.query_row("SELECT folders, fingerprint FROM catalog_basis", [], |row| row.try_into()).optional()?)
}

/// Call it with the sync's lock. If the table is up to date, nothing is written.
pub fn refresh(archive: &Archive) -> Result<()> {
    if catalog_due::any(&archive.db)? || stored_projects(archive)?.is_none() {
        archive.attempt(|| update(archive, false))??;
    }
    Ok(())
}

/// Folds all sessions again. Returns whether any row was wrong.
pub fn rebuild(archive: &Archive) -> Result<bool> {
    refresh(archive)?;
    archive.attempt(|| update(archive, true))?
}

/// Empties the tables, so that the next refresh fills them anew.
pub fn clear(db: &Connection) -> Result<()> {
    rollups::clear(db)?;
    Ok(db.execute_batch("DELETE FROM catalog; DELETE FROM links; DELETE FROM tallies; DELETE FROM catalog_basis")?)
}

/// Returns whether any row changed.
fn update(archive: &Archive, distrusts_tables: bool) -> Result<bool> {
    // Text is stored as `threads` has it, and masked by newer rules when it is read.
    let (db, as_stored) = (&archive.db, &RowMasker::new(None));
    let (due, former_basis, evidence) = (catalog_due::take(db)?, basis(db)?, Evidence::gather(db)?);
    let (folders, projects) = (serde_json::to_string(&evidence)?, Projects::new(archive, evidence)?);
    db.execute("DELETE FROM catalog_basis", [])?;
    db.execute("INSERT INTO catalog_basis VALUES (?, ?)", (folders, projects.fingerprint()))?;
    let distrusts_tables = distrusts_tables || former_basis.is_none();
    let is_new_basis = former_basis.is_some_and(|(_, fingerprint)| fingerprint != projects.fingerprint());
    let (mut logged, mut former) = (Vec::new(), Vec::new());
    // Sessions are read several times faster all at once than one by one.
    if distrusts_tables || is_new_basis || due.len() as u64 > tallies::total(db)? / 2 {
        (logged, former) = (Logged::all(archive, as_stored)?, table::select(archive, as_stored, "true", [])?);
        if distrusts_tables {
            db.execute_batch("DELETE FROM links; DELETE FROM tallies")?;
        }
        due.iter().try_for_each(|number| links::remove(db, *number))?;
        let mut unlinked = logged.iter().filter(|logged| distrusts_tables || due.contains(&logged.session.number));
        unlinked.try_for_each(|logged| links::add(db, logged))?;
    } else {
        for &number in &due {
            links::remove(db, number)?;
            Logged::one(archive, as_stored, number)?.map_or(Ok(()), |logged| links::add(db, &logged))?;
        }
        for number in links::with_relatives(db, due.iter().copied().collect())? {
            logged.extend(Logged::one(archive, as_stored, number)?);
            former.extend(table::select(archive, as_stored, "number = ?", [number])?);
        }
    }
    let folded = fold(archive, &projects, logged, false)?;
    let has_changed = store(db, &former, &folded, &due)?;
    if distrusts_tables {
        tallies::recount(db, folded.iter().map(Session::stored_project_key).collect())?;
    }
    Ok(has_changed)
}

/// Writes the rows that differ, and all that is counted from them.
fn store(db: &Connection, former: &[Session], folded: &[Session], due: &HashSet<SessionNumber>) -> Result<bool> {
    let mut rows = HashMap::<_, [Option<&Session>; 2]>::new();
    for (side, sessions) in [former, folded].into_iter().enumerate() {
        sessions.iter().for_each(|session| rows.entry(session.number).or_default()[side] = Some(session));
    }
    // Whether a session is automated is left to `mark_stored`, which sees all repeats and not only these.
    let is_same = |old: &Session, new: &Session| *old == Session { automated: old.automated, ..new.clone() };
    rows.retain(|number, [old, new]| {
        due.contains(number) || !old.zip(*new).is_some_and(|(old, new)| is_same(old, new))
    });
    let rolled_up = rollups::project_keys(db)?;
    for (&number, &[old, new]) in &rows {
        table::replace(db, number, new)?;
        outdate_rollups(db, &rolled_up, old, new)?;
    }
    let changed = || rows.values().flatten().flatten();
    let templates: HashSet<_> = changed().filter_map(|session| Some(session.template?.hash)).collect();
    templates.into_iter().try_for_each(|template| automation::mark_stored(db, template))?;
    tallies::recount(db, changed().map(|session| session.stored_project_key()).collect())?;
    Ok(!rows.is_empty())
}

fn outdate_rollups(
    db: &Connection,
    keys: &HashSet<String>,
    old: Option<&Session>,
    new: Option<&Session>,
) -> Result<()> {
    let counts = |session: &&Session| session.root.is_some() && keys.contains(session.stored_project_key());
    match (old.filter(counts), new.filter(counts)) {
        // A session that was going on when the rollup was made is read in full anyway.
        (Some(old), Some(new)) if (&old.id, &old.project_key) == (&new.id, &new.project_key) => {
            rollups::outdate(db, old.stored_project_key(), old.updated_at.min(new.updated_at))
        }
        (old, new) => {
            // Nothing of a session that was forgotten or excluded may stay, not even the paths that it changed.
            old.map_or(Ok(()), |old| rollups::discard(db, old.stored_project_key(), old.started_at))?;
            new.map_or(Ok(()), |new| rollups::outdate(db, new.stored_project_key(), new.started_at))
        }
    }
}
