//! Checks the derived rows and the index against what is kept, by deriving all of it again in a temporary database.

use std::collections::{BTreeSet, HashSet};

use rusqlite::Connection;
use schema::GroupId;

use super::fingerprint::{self, Fingerprints};
use super::{Report, as_damage};
use crate::base::error::{Result, ensure};
use crate::base::ids;
use crate::ingest::sync::Options;
use crate::ingest::{derive, sync};
use crate::store::archive::groups::LogGroup;
use crate::store::archive::{Archive, Write, database, groups};
use crate::store::catalog;
use crate::store::lock::Lock;

/// The `damaged` log groups are left alone, because their rows may hold text that their archived bytes have lost.
pub fn check(
    archive: &Archive,
    lock: &Lock,
    damaged: &HashSet<GroupId>,
    index_is_broken: bool,
    report: &mut Report,
) -> Result<()> {
    let settle = || sync::sync(archive, lock, &Options::without_logs());
    // First finish any work that a killed run left, which is not damage. If damage stops this, it shows again below.
    settle().map(drop).or_else(|error| as_damage(error).map(drop))?;
    let (expected, underivable) = derive_again(archive)?;
    report.sessions = expected.len() as u64;
    let differing = || -> Result<BTreeSet<Option<GroupId>>> {
        settle()?;
        let found = fingerprint::of(archive)?;
        let groups = expected.keys().chain(found.keys()).filter(|group| expected.get(group) != found.get(group));
        let is_exempt = |group: GroupId| damaged.contains(&group) || underivable.contains(&group);
        Ok(groups.filter(|group| !group.is_some_and(is_exempt)).copied().collect())
    };
    let mut mend_sessions = || -> Result<()> {
        ensure!(!index_is_broken, "the search index is malformed");
        let wrong = differing()?;
        if wrong.is_empty() {
            ensure!(!catalog::rebuild(archive)?, "the catalog of sessions was wrong");
            return Ok(());
        }
        let transaction = archive.db.unchecked_transaction()?;
        for group in wrong.iter().flatten() {
            derive::remove_group(&archive.db, *group)?;
            groups::mark_outdated(&archive.db, *group)?;
        }
        transaction.commit()?;
        ensure!(differing()?.is_empty(), "some rows or index entries belong to no message");
        for session in wrong.into_iter().flatten().map(|group| group.to_string()) {
            let message = format!("session {}: its derived data was damaged, and was rebuilt", ids::short(&session));
            report.note(Some(session), message, true);
        }
        Ok(())
    };
    if let Err(error) = mend_sessions() {
        let cause = as_damage(error)?;
        sync::rebuild(archive, lock)?;
        ensure!(differing()?.is_empty(), "the derived data is still wrong after it was rebuilt");
        report.note(None, format!("the derived data was damaged ({cause}), and was rebuilt"), true);
    }
    Ok(())
}

/// A description of the problem, if the archive lacks one of its format's tables.
pub fn missing_table(archive: &Archive) -> Result<Option<String>> {
    let tables = |db: &Connection| -> Result<BTreeSet<String>> {
        let mut query = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
        Ok(query.query_map([], |row| row.get("name"))?.collect::<Result<_, _>>()?)
    };
    let (wanted, present) = (tables(&empty_archive()?)?, tables(&archive.db)?);
    Ok(wanted.difference(&present).next().map(|name| format!("the table {name} is missing")))
}

/// A temporary archive. SQLite deletes an unnamed database when it is closed or the process dies.
fn empty_archive() -> Result<Connection> {
    let db = Connection::open("")?;
    db.set_prepared_statement_cache_capacity(64);
    schema::ARCHIVE_MIGRATIONS.iter().try_for_each(|migration| db.execute_batch(migration))?;
    Ok(db)
}

/// The fingerprints that the archive should have, and the log groups that could not be derived.
fn derive_again(archive: &Archive) -> Result<(Fingerprints, HashSet<GroupId>)> {
    let db = empty_archive()?;
    // With these tables dropped, their names resolve to those of the attached archive.
    db.execute_batch("DROP TABLE logs; DROP TABLE generations; DROP TABLE blocks")?;
    db.execute("ATTACH ? AS kept", [archive.settings.data.join(database::ARCHIVE).as_os_str().as_encoded_bytes()])?;
    db.execute_batch("BEGIN; INSERT INTO units (id, tool, key) SELECT id, tool, key FROM kept.units")?;
    let (masker, mut underivable) = (archive.masker(), HashSet::new());
    for id in groups::all(&db)? {
        let derived = LogGroup::load(&db, id)
            .and_then(|group| derive::derive(&db, &|write: Write| (write.apply)(&db), &masker, &group));
        if let Err(error) = derived {
            as_damage(error)?;
            underivable.insert(id);
        }
    }
    db.execute_batch("COMMIT")?;
    let again = Archive::of(db, Connection::open_in_memory()?, &archive.settings);
    Ok((fingerprint::of(&again)?, underivable))
}
