//! Checks all of the archive, and mends what can be mended. Nothing kept is thrown away in the process.

mod derived;
mod fingerprint;
mod kept;
mod mend;
mod salvage;

use rusqlite::Connection;
pub use salvage::saved_copies;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::{ErrorKind, Result, StorageFault, ensure};
use crate::store::archive::{Archive, database, rules};
use crate::store::lock::Lock;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Report {
    /// How many logs were checked against their hashes, and their bytes in all generations.
    pub logs: u64,
    pub bytes: u64,
    /// How many sessions were derived again and compared with their rows and the index.
    pub sessions: u64,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Finding {
    /// The id of the session concerned, where it is one.
    pub session: Option<String>,
    /// A sentence on what was wrong and what was done. It names the session.
    pub message: String,
    pub mended: bool,
}

impl Report {
    /// Whether no damage remains.
    pub fn is_sound(&self) -> bool {
        self.findings.iter().all(|finding| finding.mended)
    }

    fn note(&mut self, session: Option<String>, message: String, mended: bool) {
        self.findings.push(Finding { session, message, mended });
    }
}

/// Checks and repairs the whole archive. No transaction may be open.
pub fn deep(archive: &Archive, lock: &Lock) -> Result<Report> {
    let mut report = Report::default();
    if let Some(complaint) = complaints(&archive.recorded)?.first() {
        let file = database::RECORDED;
        let message = format!(
            "{file} is damaged ({complaint}) and was left as it is. It cannot be rebuilt from logs, but `.recover` \
             of sqlite3 may save its rows. Otherwise {}",
            database::replacing(file.as_ref())
        );
        report.note(None, message, false);
    }
    let (of_index, mut of_file): (Vec<_>, Vec<_>) =
        complaints(&archive.db)?.into_iter().partition(|complaint| complaint.to_lowercase().contains("fts5"));
    if of_file.is_empty() {
        of_file.extend(derived::missing_table(archive)?);
    }
    if let Some(complaint) = of_file.first() {
        salvage::run(archive, lock, complaint, &mut report)?;
    }
    ensure!(rules::adopt(archive)?, "a newer session-memory has indexed this archive; check it with that one");
    let damaged = kept::check(archive, &mut report)?;
    let index_is_broken = of_file.is_empty() && !of_index.is_empty();
    match derived::check(archive, lock, &damaged, index_is_broken, &mut report) {
        // An index can be too broken even to be emptied.
        Err(error) if matches!(error.kind(), ErrorKind::Storage(_)) => {
            salvage::run(archive, lock, &as_damage(error)?, &mut report)?;
            derived::check(archive, lock, &damaged, false, &mut report)?;
        }
        checked => checked?,
    }
    Ok(report)
}

/// What SQLite finds wrong with a database's pages and indexes.
fn complaints(db: &Connection) -> Result<Vec<String>> {
    let check = || -> Result<Vec<String>> {
        Ok(db.prepare("PRAGMA integrity_check")?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    };
    let lines = check().or_else(|error| as_damage(error).map(|complaint| vec![complaint]))?;
    let last_line = |text: &String| text.lines().last().unwrap_or_default().to_owned();
    Ok(lines.iter().filter(|line| *line != "ok").map(last_line).collect())
}

/// Returns the message of an error that damaged data caused. Other errors, such as a full disk, are passed on.
fn as_damage(error: crate::base::error::Error) -> Result<String> {
    match error.kind() {
        ErrorKind::Storage(StorageFault::Full | StorageFault::ReadOnly | StorageFault::Unavailable) => Err(error),
        _ => Ok(error.message().to_owned()),
    }
}
