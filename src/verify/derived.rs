//! Checks the derived rows and the index against what is kept, by deriving all of it again in a temporary database.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::fingerprint::{self, Fingerprints};
use super::{Report, as_damage};
use crate::archive::logs::Unit;
use crate::archive::{Archive, Write, database};
use crate::sync::{self, Lock, Options};
use crate::{derive, ids};

/// `damaged` units are left as they are, because their rows may hold words that their kept bytes have lost.
pub fn check(
    archive: &Archive,
    lock: &Lock,
    damaged: &HashSet<i64>,
    index_is_broken: bool,
    report: &mut Report,
) -> Result<()> {
    let settle = || sync::sync(archive, lock, &Options { homes: Some(Vec::new()), ..Options::default() });
    // Work that a killed run left is no damage. If damage stops it, that is met again below.
    settle().map(drop).or_else(|error| as_damage(error).map(drop))?;
    let (expected, underivable) = derive_again(archive)?;
    report.sessions = expected.len() as u64;
    let differing = || -> Result<BTreeSet<Option<i64>>> {
        settle()?;
        let found = fingerprint::of(archive)?;
        let units = expected.keys().chain(found.keys()).filter(|unit| expected.get(unit) != found.get(unit));
        let is_exempt = |unit: i64| damaged.contains(&unit) || underivable.contains(&unit);
        Ok(units.filter(|unit| !unit.is_some_and(is_exempt)).copied().collect())
    };
    let mut mend_sessions = || -> Result<()> {
        ensure!(!index_is_broken, "the search index is malformed");
        let wrong = differing()?;
        if wrong.is_empty() {
            return Ok(());
        }
        let transaction = archive.db.unchecked_transaction()?;
        for unit in wrong.iter().flatten() {
            derive::remove_unit(&archive.db, *unit)?;
            archive.db.execute("UPDATE units SET derived = -1 WHERE id = ?", [unit])?;
        }
        transaction.commit()?;
        ensure!(differing()?.is_empty(), "some rows or index entries belong to no message");
        for session in wrong.into_iter().flatten().map(ids::hex) {
            let message = format!("session {}: its derived data was damaged, and was rebuilt", ids::short(&session));
            report.note(Some(session), message, true);
        }
        Ok(())
    };
    if let Err(error) = mend_sessions() {
        let cause = as_damage(error)?;
        sync::reindex(archive, lock)?;
        ensure!(differing()?.is_empty(), "the derived data is still wrong after it was rebuilt");
        report.note(None, format!("the derived data was damaged ({cause}), and was rebuilt"), true);
    }
    Ok(())
}

/// A complaint, if the archive lacks a table of its format.
pub fn missing_table(archive: &Archive) -> Result<Option<String>> {
    let tables = |db: &Connection| -> Result<BTreeSet<String>> {
        let mut query = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    };
    let (wanted, present) = (tables(&empty_archive()?)?, tables(&archive.db)?);
    Ok(wanted.difference(&present).next().map(|name| format!("the table {name} is missing")))
}

/// SQLite deletes a database without a name when it is closed, or when the process dies.
fn empty_archive() -> Result<Connection> {
    let db = Connection::open("")?;
    db.set_prepared_statement_cache_capacity(64);
    schema::ARCHIVE_MIGRATIONS.iter().try_for_each(|migration| db.execute_batch(migration))?;
    Ok(db)
}

/// What the archive should hold, and the units of which that cannot be told.
fn derive_again(archive: &Archive) -> Result<(Fingerprints, HashSet<i64>)> {
    let db = empty_archive()?;
    // Without tables of its own by these names, it reads the archive's.
    db.execute_batch("DROP TABLE logs; DROP TABLE generations; DROP TABLE blocks")?;
    db.execute("ATTACH ? AS kept", [archive.settings.data.join(database::ARCHIVE).as_os_str().as_encoded_bytes()])?;
    db.execute_batch("BEGIN; INSERT INTO units (id, tool, key) SELECT id, tool, key FROM kept.units")?;
    let units =
        db.prepare("SELECT id FROM units")?.query_map([], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()?;
    let (masker, mut underivable) = (archive.masker(), HashSet::new());
    for id in units {
        let derived = Unit::load(&db, id)
            .and_then(|unit| derive::derive(&db, &|write: Write| (write.apply)(&db), &masker, &unit));
        if let Err(error) = derived {
            as_damage(error)?;
            underivable.insert(id);
        }
    }
    db.execute_batch("COMMIT")?;
    let again = Archive { db, recorded: Connection::open_in_memory()?, settings: archive.settings.clone() };
    Ok((fingerprint::of(&again)?, underivable))
}
