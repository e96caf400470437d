//! Brings the archive up to date with the logs, which it only ever reads.

mod filter;
mod observe;
mod pipeline;
mod read;
mod scan;
mod writer;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use adapters::Home;
use indicatif::ProgressBar;
pub use read::open as open_log;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::{ErrorKind, Result, StorageFault, ensure};
use crate::ingest::purge;
use crate::store::archive::{Archive, database, groups, rules};
use crate::store::lock::Lock;
use crate::store::{catalog, progress, runs, seen, sessions, tombstones};

#[derive(Clone)]
pub struct Options {
    /// The home directories to read, instead of the user's and the configured ones.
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

    /// Reads no log, and only derives the log groups that need it.
    pub fn without_logs() -> Self {
        Self { homes: Some(Vec::new()), ..Self::default() }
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
    let data = &archive.settings.data;
    let may_derive = rules::adopt(archive)?;
    adopt_exclusions(archive)?;
    tombstones::add(archive, &[])?;
    catalog::refresh(archive)?;
    let homes = options.homes.clone().unwrap_or_else(|| archive.settings.homes());
    let scan = scan::scan(archive, &homes, options.retry_now)?;
    if !scan.gone.is_empty() {
        seen::remove_files(&archive.db, &scan.gone)?;
    }
    let due = |db: &Connection| if may_derive { groups::due(db, options.upgrade) } else { Ok(Vec::new()) };
    let mut report = Report::default();
    if !scan.changed.is_empty() || !due(&archive.db)?.is_empty() {
        database::tune_for_import(&archive.db)?;
        let (sessions, messages) = (catalog::total_listed(&archive.db)?, sessions::total_messages(&archive.db)?);
        report = pipeline::run(archive, options, scan.changed, due)?;
        report.sessions_added = catalog::total_listed(&archive.db)?.saturating_sub(sessions);
        report.messages_added = sessions::total_messages(&archive.db)?.saturating_sub(messages);
    }
    let warning = |message: String| Warning { path: data.display().to_string(), message };
    if !may_derive {
        let message =
            "a newer session-memory has written here, so this one keeps new logs and leaves indexing them to it";
        report.warnings.push(warning(message.to_owned()));
    }
    if !report.behind {
        // Finishing a `forget` is slow, like an upgrade, so a sync with a deadline skips both.
        if options.upgrade {
            report.warnings.extend(purge::finish(archive, lock).err().map(|error| warning(error.to_string())));
        }
        runs::note_sync(data)?;
    }
    Ok(report)
}

/// Derives everything again from what is kept. A session's old rows answer until its new ones replace them, unless they
/// are too damaged to be replaced.
pub fn reindex(archive: &Archive, lock: &Lock) -> Result<Report> {
    ensure!(rules::adopt(archive)?, "a newer session-memory has indexed this archive; reindex with that one");
    groups::mark_all_outdated(&archive.db)?;
    // Without this, what is wrong in the logs would count as already reported.
    progress::clear_problems(&archive.db)?;
    let report = sync(archive, lock, &Options::without_logs()).or_else(|error| match error.kind() {
        ErrorKind::Storage(StorageFault::Damaged | StorageFault::Inconsistent) => rebuild(archive, lock),
        _ => Err(error),
    })?;
    catalog::rebuild(archive)?;
    let (sessions_added, messages_added) =
        (catalog::total_listed(&archive.db)?, sessions::total_messages(&archive.db)?);
    Ok(Report { sessions_added, messages_added, ..report })
}

/// Throws away all that is derived, and derives it again.
pub fn rebuild(archive: &Archive, lock: &Lock) -> Result<Report> {
    let transaction = archive.db.unchecked_transaction()?;
    sessions::clear(&archive.db)?;
    catalog::clear(&archive.db)?;
    progress::clear(&archive.db)?;
    groups::mark_all_underived(&archive.db)?;
    transaction.commit()?;
    sync(archive, lock, &Options::without_logs())
}

/// If `exclude` has changed, makes the sync check every file against it again.
fn adopt_exclusions(archive: &Archive) -> Result<()> {
    const SETTING: &str = "exclude";
    let exclusions = archive.settings.config.exclude.join("\n");
    if archive.setting(SETTING)?.unwrap_or_default() != exclusions {
        let transaction = archive.db.unchecked_transaction()?;
        seen::reset_exclusions(&archive.db)?;
        archive.set_setting(SETTING, &exclusions)?;
        transaction.commit()?;
    }
    Ok(())
}

/// A job that panics is reported and the sync goes on, so a poisoned lock is no reason to stop.
fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
