//! Checks all of the archive, and mends what can be mended. Nothing kept is thrown away in the process.

mod derived;
mod fingerprint;
mod kept;
mod mend;
mod salvage;

use anyhow::{Result, ensure};
use rusqlite::{Connection, ErrorCode};
pub use salvage::saved_copies;
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::{Archive, database};
use crate::sync::{self, Lock};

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

/// No transaction may be open.
pub fn deep(archive: &Archive, lock: &Lock) -> Result<Report> {
    let mut report = Report::default();
    if let Some(complaint) = complaints(&archive.recorded)?.first() {
        let file = database::RECORDED;
        let message = format!(
            "{file} is damaged ({complaint}) and was left as it is. It cannot be rebuilt from logs: put back a copy, \
             or use `.recover` of sqlite3 on it"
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
    ensure!(sync::adopt_rules(archive)?, "a newer session-memory has indexed this archive; check it with that one");
    let damaged = kept::check(archive, &mut report)?;
    let index_is_broken = of_file.is_empty() && !of_index.is_empty();
    match derived::check(archive, lock, &damaged, index_is_broken, &mut report) {
        // An index can be too broken even to be emptied.
        Err(error) if error.is::<rusqlite::Error>() => {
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

/// The text of an error that the data caused. One that the surroundings caused, such as a full disk, stays an error.
fn as_damage(error: anyhow::Error) -> Result<String> {
    use ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, Unknown};
    let code = error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    match code {
        None | Some(DatabaseCorrupt | NotADatabase | ConstraintViolation | Unknown) => Ok(error.to_string()),
        Some(_) => Err(error),
    }
}
