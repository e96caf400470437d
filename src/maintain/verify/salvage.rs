//! Rebuilds a database whose pages are damaged from the rows that can still be read, after saving it as it was.
//!
//! Saving the damaged archive and putting the rebuilt one in its place both use SQLite's backup: it copies pages
//! without interpreting them, replaces the archive in one transaction, and is safe while other processes have it open.

use std::path::PathBuf;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, Params, params_from_iter};
use schema::Time;

use super::{Report, as_damage};
use crate::base::error::{Result, ensure};
use crate::base::files;
use crate::ingest::sync;
use crate::ingest::sync::Options;
use crate::store::archive::raw::BLOCK;
use crate::store::archive::{Archive, database};
use crate::store::lock::Lock;

/// The folder, in the data folder, that damaged archives are saved in.
const SAVED: &str = "damaged";

/// Not worth saving, as they are derived again.
#[rustfmt::skip]
const DERIVED: &[&str] = &[
    "progress", "threads", "entries", "facts", "usage", "catalog", "links", "tallies", "catalog_basis", "catalog_due",
    "rollups", "statuses",
];

/// The damaged archives that were saved, which only their owner deletes.
pub fn saved_copies(archive: &Archive) -> Vec<PathBuf> {
    let entries = archive.settings.data.join(SAVED).read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

pub fn run(archive: &Archive, lock: &Lock, complaint: &str, report: &mut Report) -> Result<()> {
    let folder = archive.settings.data.join(SAVED);
    files::create_private_folder(&folder)?;
    let saved = folder.join(format!("archive-{}.db", Time::now().millis()));
    files::private_file(&saved)?;
    copy_pages(&archive.db, &mut database::connect(&saved)?)?;

    let workshop = tempfile::tempdir_in(&folder)?;
    let rebuilt = database::open(&workshop.path().join(database::ARCHIVE), schema::ARCHIVE_MIGRATIONS, false)?;
    let transaction = rebuilt.unchecked_transaction()?;
    let incomplete = copy_tables(&archive.db, &rebuilt)?;
    // Blocks tell the size of a generation whose own row was lost. Its machine and time can only be guessed.
    rebuilt.execute(
        "INSERT OR IGNORE INTO generations (log, generation, size, machine, created_at, modified_at, read_at)
         SELECT log, generation, max(number * ?1 + size), ?2, ?3, ?3, ?3 FROM blocks GROUP BY log, generation",
        (BLOCK, archive.settings.machine(), Time::now()),
    )?;
    // A log group is derived again while its `derived` counter lags its `kept` counter.
    rebuilt.execute("UPDATE units SET kept = kept + 1, derived = 0", [])?;
    // `retry` is a time, so 0 makes the next sync compare every file with the archive. A sighting's token tells whether
    // a session in a tool's database has changed, so clearing it has those that we lost read again.
    rebuilt.execute_batch(
        "UPDATE files SET retry = 0;
         UPDATE sightings SET token = '' WHERE log NOT IN
             (SELECT log FROM generations JOIN logs ON logs.id = log JOIN units ON units.id = unit)",
    )?;
    transaction.commit()?;
    copy_pages(&rebuilt, &mut database::connect(&archive.settings.data.join(database::ARCHIVE))?)?;

    let lost = match incomplete.is_empty() {
        true => String::new(),
        false => format!(" (not all of those in {}), and from the logs", incomplete.join(", ")),
    };
    let message = format!(
        "{} was damaged ({complaint}). It was saved as {} and rebuilt from the rows that could be read{lost}",
        database::ARCHIVE,
        saved.display()
    );
    report.note(None, message, true);
    sync::sync(archive, lock, &Options::default())?;
    Ok(())
}

fn copy_pages(from: &Connection, to: &mut Connection) -> Result<()> {
    const ALL_PAGES: i32 = -1;
    let step = Backup::new(from, to)?.step(ALL_PAGES)?;
    ensure!(step == StepResult::Done, "another program is writing to the archive; close it and try again");
    Ok(())
}

/// Returns the tables that could not be read to their end.
fn copy_tables(from: &Connection, to: &Connection) -> Result<Vec<String>> {
    // Each table, with the `ORDER BY` terms that read it backwards. `wr` is true of a `WITHOUT ROWID` table.
    let mut query = to.prepare(
        "SELECT name, iif(wr, (SELECT group_concat(name || ' DESC', ', ' ORDER BY pk) FROM pragma_table_info(tables.name)
                               WHERE pk), 'rowid DESC')
         FROM pragma_table_list AS tables WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'",
    )?;
    let tables: Vec<(String, String)> = query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let mut incomplete = Vec::new();
    for (table, backwards) in tables.into_iter().filter(|(table, _)| !DERIVED.contains(&table.as_str())) {
        // A scan ends at the first damaged page, so the rows beyond it are reached from the other end.
        if !copy_rows(from, to, &table, "", [])? {
            copy_rows(from, to, &table, &format!("ORDER BY {backwards}"), [])?;
            incomplete.push(table);
        }
    }
    if incomplete.iter().any(|table| table == "blocks") {
        copy_each_block(from, to)?;
    }
    Ok(incomplete)
}

/// Blocks fill most of the file, so they may be damaged in several places. Their index leads to those in between.
fn copy_each_block(from: &Connection, to: &Connection) -> Result<()> {
    let mut query = to.prepare("SELECT log, generation, size FROM generations")?;
    for generation in query.query_map([], |row| <(i64, u32, u64)>::try_from(row))?.flatten().collect::<Vec<_>>() {
        let (log, generation, size) = generation;
        for number in 0..=size / BLOCK {
            copy_rows(
                from,
                to,
                "blocks",
                "WHERE log = ? AND generation = ? AND number = ?",
                (log, generation, number),
            )?;
        }
    }
    Ok(())
}

/// Tells whether all the rows could be read.
fn copy_rows(from: &Connection, to: &Connection, table: &str, clauses: &str, key: impl Params) -> Result<bool> {
    let copy = || -> Result<()> {
        let mut select = from.prepare_cached(&format!("SELECT * FROM {table} {clauses}"))?;
        let columns = select.column_count();
        let mut insert =
            to.prepare_cached(&format!("INSERT OR IGNORE INTO {table} VALUES ({})", vec!["?"; columns].join(", ")))?;
        let mut rows = select.query(key)?;
        while let Some(row) = rows.next()? {
            let values = (0..columns).map(|column| row.get_ref(column));
            insert.execute(params_from_iter(values.collect::<Result<Vec<_>, _>>()?))?;
        }
        Ok(())
    };
    copy().map(|()| true).or_else(|error| as_damage(error).map(|_| false))
}
