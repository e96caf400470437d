//! Brings the archive up to date with the logs, which it only ever reads.

mod admit;
mod lock;
mod pipeline;
mod read;
mod scan;
mod writer;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use adapters::Home;
use anyhow::Result;
use indicatif::ProgressBar;
pub use lock::Lock;
pub use read::open as open_log;
use rusqlite::Connection;
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::Archive;
use crate::derive;

/// An empty file whose time is that of the last sync, so that one which finds nothing new writes no row.
const LAST_RUN: &str = "synced";

#[derive(Clone)]
pub struct Options {
    /// Read in place of the user's home and the configured ones.
    pub homes: Option<Vec<Home>>,
    /// When to stop and leave the rest to a later sync.
    pub deadline: Option<Instant>,
    /// Set from another thread to stop now.
    pub stop: Arc<AtomicBool>,
    /// Whether files that failed a moment ago are tried again.
    pub retry_now: bool,
    /// Whether sessions are derived again after the rules have changed.
    pub upgrade: bool,
    pub progress: ProgressBar,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            homes: None,
            deadline: None,
            stop: Arc::default(),
            retry_now: false,
            upgrade: true,
            progress: ProgressBar::hidden(),
        }
    }
}

impl Options {
    /// For a reader that must answer soon.
    pub fn within(time: Duration) -> Self {
        Self { deadline: Some(Instant::now() + time), upgrade: false, ..Self::default() }
    }

    fn is_over(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Report {
    /// Bytes that were new to the archive.
    pub bytes_read: u64,
    pub sessions_added: u64,
    pub messages_added: u64,
    pub warnings: Vec<Warning>,
    /// Files newly found whose history can never be read, such as encrypted ones.
    pub unreadable: u64,
    /// Whether logs remain to be read.
    #[serde(skip)]
    pub behind: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Warning {
    pub path: String,
    pub message: String,
}

/// Syncs, unless another process is still doing so after `patience`. The report then says that the archive is behind.
pub fn catch_up(archive: &Archive, patience: Duration, options: &Options) -> Result<Report> {
    match Lock::try_for(archive, patience)? {
        Some(lock) => sync(archive, &lock, options),
        None => Ok(Report { behind: true, ..Report::default() }),
    }
}

pub fn sync(archive: &Archive, lock: &Lock, options: &Options) -> Result<Report> {
    let derives = adopt_rules(archive)?;
    let homes = options.homes.clone().unwrap_or_else(|| archive.settings.homes());
    let scan = scan::scan(archive, &homes, options.retry_now)?;
    if !scan.gone.is_empty() {
        let transaction = archive.db.unchecked_transaction()?;
        for path in &scan.gone {
            transaction.execute("DELETE FROM files WHERE path = ?", [path])?;
            transaction.execute("DELETE FROM sightings WHERE path = ?", [path])?;
        }
        transaction.commit()?;
    }
    let due = |db: &Connection| if derives { due_units(db, options.upgrade) } else { Ok(Vec::new()) };
    let mut report = Report::default();
    if !scan.changed.is_empty() || !due(&archive.db)?.is_empty() {
        // Cutting the write-ahead log back after each transaction would only have it grow again.
        archive.db.execute_batch("PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 48000000")?;
        let (sessions, messages) = totals(archive)?;
        report = pipeline::run(archive, options, scan.changed, due)?;
        let now = totals(archive)?;
        (report.sessions_added, report.messages_added) =
            (now.0.saturating_sub(sessions), now.1.saturating_sub(messages));
    }
    if !derives {
        let message =
            "a newer session-memory has written here, so this one keeps new logs and leaves indexing them to it";
        report
            .warnings
            .push(Warning { path: archive.settings.data.display().to_string(), message: message.to_owned() });
    }
    // Like an upgrade, this can take longer than a reader with a deadline has.
    if options.upgrade
        && !report.behind
        && let Err(error) = crate::forget::finish(archive, lock)
    {
        let path = archive.settings.data.display().to_string();
        report.warnings.push(Warning { path, message: format!("{error:#}") });
    }
    if !report.behind {
        crate::archive::database::private_file(&archive.settings.data.join(LAST_RUN))?
            .set_modified(std::time::SystemTime::now())?;
    }
    Ok(report)
}

/// When a sync last ran to its end.
pub fn last_run(archive: &Archive) -> Option<Time> {
    archive.settings.data.join(LAST_RUN).metadata().and_then(|file| file.modified()).ok().map(Time::from)
}

/// Throws away all that is derived, and derives it again from what is kept.
pub fn reindex(archive: &Archive, lock: &Lock) -> Result<Report> {
    anyhow::ensure!(adopt_rules(archive)?, "a newer session-memory has indexed this archive; reindex with that one");
    let transaction = archive.db.unchecked_transaction()?;
    transaction.execute_batch(
        "INSERT INTO prose_index (prose_index) VALUES ('delete-all');
         INSERT INTO tool_index (tool_index) VALUES ('delete-all');
         DELETE FROM entries; DELETE FROM facts; DELETE FROM threads; DELETE FROM progress;
         UPDATE units SET derived = 0",
    )?;
    transaction.commit()?;
    sync(archive, lock, &Options { homes: Some(Vec::new()), ..Options::default() })
}

/// Marks the work that a new release or a change to `config.toml` brings. False if a newer release has been here:
/// its derived data is then left alone.
pub fn adopt_rules(archive: &Archive) -> Result<bool> {
    let config = &archive.settings.config;
    let patterns: Vec<_> = config.secret_patterns.iter().map(|pattern| pattern.0.as_str()).collect();
    let rules = format!("{} {}", derive::VERSION, crate::ids::hash(&patterns));
    let adopted = archive.setting("rules")?.unwrap_or_default();
    if adopted.split(' ').next().and_then(|version| version.parse::<u32>().ok()) > Some(derive::VERSION) {
        return Ok(false);
    }
    let exclusions = config.exclude.join("\n");
    let changes = [
        ("rules", &rules, adopted, "UPDATE units SET derived = -1"),
        (
            "exclude",
            &exclusions,
            archive.setting("exclude")?.unwrap_or_default(),
            "DELETE FROM excluded; UPDATE files SET stamp = ''",
        ),
    ];
    for (key, now, _, consequence) in changes.iter().filter(|(_, now, before, _)| *now != before) {
        let transaction = archive.db.unchecked_transaction()?;
        transaction.execute_batch(consequence)?;
        archive.set_setting(key, now)?;
        transaction.commit()?;
    }
    Ok(true)
}

/// Newest first.
fn due_units(db: &Connection, upgrade: bool) -> Result<Vec<i64>> {
    let mut query = db.prepare_cached(
        "SELECT id FROM units WHERE derived <> kept AND (derived >= 0 OR ?) ORDER BY
         (SELECT max(modified_at) FROM logs JOIN generations ON log = logs.id WHERE unit = units.id) DESC",
    )?;
    Ok(query.query_map([upgrade], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// The sessions that `list` shows, and all messages. Loading the catalog for this would slow each small sync.
fn totals(archive: &Archive) -> Result<(u64, u64)> {
    let sql = "SELECT count(*) FILTER (WHERE coalesce(relation, 'fork') = 'fork' OR relation = 'subagent' AND calls > 0
                   AND NOT EXISTS (SELECT 1 FROM threads AS above WHERE above.id = threads.parent)),
               coalesce(sum(messages), 0) FROM threads WHERE messages > 0";
    Ok(archive.db.query_row(sql, [], |row| row.try_into())?)
}

/// A job that panics is reported and the sync goes on, so a poisoned lock is no reason to stop.
fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
