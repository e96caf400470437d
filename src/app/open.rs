//! Opens the archive, catches up with the logs, and takes a snapshot to answer from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use indicatif::ProgressBar;

use crate::base::error::{Error, Result, StorageFault};
use crate::base::files;
use crate::ingest::sync::{self, Options, Report};
use crate::recall::rollup;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
use crate::store::lock::Lock;
use crate::store::settings::Settings;
use crate::workflow::health::{self, Alert, Occasion};

/// How long a command waits for another process's sync before it answers from what there is.
const PATIENCE: Duration = Duration::from_secs(2);

/// After how long a person is told that a command is waiting for another process's sync.
const SILENT_WAIT: Duration = Duration::from_secs(3);

/// Where the data folder and the home directory are. `config.toml` is read anew for each use case, so that a mistake in
/// it keeps no server from starting, and an edit counts at once.
#[derive(Clone)]
pub struct App {
    /// The settings without those of `config.toml`, which `reloaded` adds.
    pub(super) places: Settings,
}

/// How a long use case reaches the person while it runs.
pub struct Feedback<'a> {
    pub progress: ProgressBar,
    pub tell: &'a dyn Fn(&str),
}

/// How far a `Snapshot` is to catch up with the logs first.
pub enum Freshness {
    AsIs,
    /// All the way, unless another process is syncing.
    CaughtUp(ProgressBar),
    /// For at most this long, or until the flag is set. Rows that are only outdated by new rules are left for later.
    Within(Duration, Arc<AtomicBool>),
}

/// How catching up went. A failure is no error, as what is archived still answers.
pub enum CatchUp {
    Skipped,
    Done(Report),
    /// Time ran out, or another process is syncing.
    Behind,
    /// The data folder cannot be written, as in an agent's sandbox.
    ReadOnly,
    Failed(Error),
}

/// The archive as it was at one moment, so that all of an answer fits together.
pub struct Snapshot {
    pub(super) archive: Archive,
    pub(super) catalog: Catalog,
    pub catch_up: CatchUp,
}

impl App {
    pub fn from_environment() -> Result<Self> {
        Ok(Self { places: Settings::unconfigured()? })
    }

    pub fn open(&self, freshness: Freshness) -> Result<Snapshot> {
        let archive = self.archive()?;
        let catch_up = catch_up(&archive, freshness);
        Ok(Snapshot { catalog: Catalog::snapshot(&archive)?, archive, catch_up })
    }

    pub fn data_folder(&self) -> &Path {
        &self.places.data
    }

    pub fn home_folder(&self) -> &Path {
        &self.places.home.dir
    }

    pub(super) fn archive(&self) -> Result<Archive> {
        Archive::open(&self.places.reloaded()?)
    }

    pub(super) fn writable_archive(&self) -> Result<Archive> {
        let archive = self.archive()?;
        if archive.is_read_only {
            return Err(Error::storage(
                StorageFault::ReadOnly,
                format!("cannot write to {}", self.data_folder().display()),
            ));
        }
        Ok(archive)
    }

    /// Writes a file in the data folder, readable by its owner only, and returns its path.
    pub fn write_private_file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.data_folder().join(name);
        let mut file = files::private_file(&path)?;
        file.set_len(0)?;
        std::io::Write::write_all(&mut file, content.as_bytes())?;
        Ok(path)
    }
}

pub(super) fn catch_up(archive: &Archive, freshness: Freshness) -> CatchUp {
    let (patience, options) = match freshness {
        Freshness::AsIs => return CatchUp::Skipped,
        _ if archive.is_read_only => return CatchUp::ReadOnly,
        Freshness::CaughtUp(progress) => (PATIENCE, Options { progress, ..Options::default() }),
        Freshness::Within(time, stop) => (time / 2, Options { stop, ..Options::within(time) }),
    };
    let outcome = import(archive, patience, &options);
    options.progress.finish_and_clear();
    match outcome {
        Ok(report) if report.behind => CatchUp::Behind,
        Ok(report) => CatchUp::Done(report),
        Err(error) => CatchUp::Failed(error),
    }
}

/// `sync::catch_up`, and then `roll_up`. That is slow, like an upgrade, so a sync with a deadline skips it.
pub(super) fn import(archive: &Archive, patience: Duration, options: &Options) -> Result<Report> {
    let report = sync::catch_up(archive, patience, options)?;
    if options.upgrade && !report.behind {
        roll_up(archive)?;
    }
    Ok(report)
}

/// Brings the rollups of large projects up to date, unless another process is syncing.
pub(super) fn roll_up(archive: &Archive) -> Result<()> {
    Lock::try_for(archive, Duration::ZERO)?.map_or(Ok(()), |lock| rollup::update(archive, &lock))
}

/// Waits for the right to write, saying so if that takes a while.
pub(super) fn lock(archive: &Archive, feedback: &Feedback) -> Result<Lock> {
    Lock::try_for(archive, SILENT_WAIT)?.map(Ok).unwrap_or_else(|| {
        (feedback.tell)("Waiting for another sync to finish…");
        Lock::wait(archive)
    })
}

impl Snapshot {
    /// What keeps sessions from being archived, as far as it is worth interrupting the person for.
    pub fn alerts(&self) -> Result<Vec<Alert>> {
        self.alerts_on(Occasion::Unasked)
    }

    pub(super) fn alerts_on(&self, occasion: Occasion) -> Result<Vec<Alert>> {
        let failed = if let CatchUp::Failed(error) = &self.catch_up { Some(Alert::stopped(error)) } else { None };
        Ok(failed.into_iter().chain(health::alerts(&self.archive, occasion)?).collect())
    }

    /// The databases that were lost, which every command warns of.
    pub fn losses(&self) -> Result<Vec<Alert>> {
        health::losses(&self.archive)
    }

    /// A path as a person typed it, with `~` for the home directory.
    pub fn expand(&self, path: &Path) -> PathBuf {
        self.archive.settings.expand(&path.to_string_lossy())
    }
}
