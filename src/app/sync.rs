//! Importing: by a person, by the schedule, in the background, and for as long as a watch runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use adapters::Home;
use schema::Time;

use super::open::{import, lock, roll_up};
use super::{App, Feedback, Snapshot};
use crate::base::error::{Result, ensure};
use crate::base::ids;
use crate::ingest::sync::{self, Options, Report};
use crate::ingest::watch::{self, WatchEvent};
use crate::recall::rollup;
use crate::store::archive::{Archive, rules};
use crate::store::runs;
use crate::workflow::curate;
use crate::workflow::health::{self, Alert};

/// How long a scheduled sync waits for one that is already running.
const SCHEDULED_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct SyncRequest<'a> {
    /// Folders to read as home directories, in place of the user's and the configured ones.
    pub from: &'a [PathBuf],
}

pub struct Synced {
    pub report: Report,
    /// The databases that were lost, and why a scheduled push, pull, curation or embedding failed.
    pub warnings: Vec<String>,
}

impl Synced {
    fn new(archive: &Archive, report: Report) -> Result<Self> {
        Ok(Self { report, warnings: health::losses(archive)?.iter().map(Alert::to_string).collect() })
    }
}

impl App {
    /// A sync that a person asked for. It waits for one that is running, and tries again what failed before.
    pub fn sync(&self, request: &SyncRequest, feedback: &Feedback) -> Result<Synced> {
        let mut homes = Vec::new();
        for folder in request.from {
            ensure!(folder.is_dir(), invalid: "from", "{} is not a folder; --from takes one that is laid out like a home directory", folder.display());
            homes.push(Home::at(std::path::absolute(folder)?));
        }
        let archive = self.writable_archive()?;
        let (homes, progress) = ((!homes.is_empty()).then_some(homes), feedback.progress.clone());
        let report = sync::sync(
            &archive,
            &lock(&archive, feedback)?,
            &Options { homes, retry_now: true, progress, ..Options::default() },
        );
        feedback.progress.finish_and_clear();
        let synced = Synced::new(&archive, report?)?;
        roll_up(&archive)?;
        runs::clear_scheduled_error(self.data_folder())?;
        Ok(synced)
    }

    /// A scheduler's sync, push, pull, curation and embedding. Nobody reads its output, so how it ended is kept for
    /// `health`.
    pub fn scheduled_sync(&self, tell: &dyn Fn(&str)) -> Result<Synced> {
        let outcome = self.writable_archive().and_then(|archive| {
            let report = import(&archive, SCHEDULED_PATIENCE, &Options { retry_now: true, ..Options::default() })?;
            // A laptop that is offline has still synced.
            let unsent = exchange(&archive, tell).err().map(|error| error.to_string()).unwrap_or_default();
            let mut synced = Synced::new(&archive, report)?;
            synced.warnings.extend(unsent.lines().map(str::to_owned));
            Ok(synced)
        });
        let noted = runs::note_scheduled(self.data_folder(), outcome.as_ref().err());
        let mut synced = outcome.and_then(|synced| noted.map(|()| synced))?;
        // A model that fails stops no archiving. `doctor` tells of it.
        let uncurated = self.places.reloaded().and_then(|settings| curate::scheduled(&settings)).err();
        synced.warnings.extend(uncurated.map(|error| format!("cannot curate: {error}")));
        let unembedded = self.embed_in_background(&AtomicBool::default()).err();
        synced.warnings.extend(unembedded.map(|error| format!("cannot embed: {error}")));
        Ok(synced)
    }

    /// Finishes the import that a catch-up with a time limit left undone, unless another process is syncing.
    pub fn finish_import(&self) -> Result<()> {
        import(&self.writable_archive()?, Duration::ZERO, &Options::default()).map(drop)
    }

    pub fn reindex(&self, feedback: &Feedback) -> Result<Synced> {
        let archive = self.writable_archive()?;
        let report = sync::reindex(&archive, &lock(&archive, feedback)?)?;
        roll_up(&archive)?;
        Synced::new(&archive, report)
    }

    /// Syncs now and after each change to the logs, until `stop` is set. Another thread embeds, and reports to `warn`.
    pub fn watch(&self, stop: Arc<AtomicBool>, warn: fn(&str), mut on_event: impl FnMut(WatchEvent)) -> Result<()> {
        let (settings, app, stop_embedding) = (self.places.reloaded()?, self.clone(), stop.clone());
        // It is not waited for, since being cut off loses only a second of its work.
        std::thread::spawn(move || app.keep_embedding(&stop_embedding, warn));
        watch::run(&settings, stop, |event| {
            let has_synced = matches!(event, WatchEvent::Synced(_));
            on_event(event);
            if has_synced && let Err(error) = self.archive().and_then(|archive| roll_up(&archive)) {
                on_event(WatchEvent::Failed(&error));
            }
        })
    }

    /// When a sync last ran to its end.
    pub fn last_sync(&self) -> Option<Time> {
        runs::last_sync(self.data_folder())
    }

    pub fn change_counter(&self) -> Result<ChangeCounter> {
        Ok(ChangeCounter { archive: self.archive()?, opened_at: Time::now() })
    }
}

#[cfg(feature = "remote")]
use crate::remote::exchange;

#[cfg(not(feature = "remote"))]
fn exchange(archive: &Archive, _: &dyn Fn(&str)) -> Result<()> {
    ensure!(
        archive.settings.config.remote.is_none(),
        "config.toml names a remote, but this build lacks the `remote` feature"
    );
    Ok(())
}

impl Snapshot {
    /// Whether `App::finish_import` has work to do.
    pub fn needs_import(&self) -> Result<bool> {
        Ok(match self.catch_up {
            super::CatchUp::Behind => true,
            super::CatchUp::Done(_) => {
                rules::has_outdated_rows(&self.archive)?
                    || !rollup::due_projects(&self.archive, &self.catalog)?.is_empty()
            }
            _ => false,
        })
    }
}

/// Notices changes by any process. SQLite counts other connections' commits for each connection, so this one stays
/// open, outside any transaction.
pub struct ChangeCounter {
    archive: Archive,
    /// Each connection's count starts anew, so this tells the revisions of two runs apart.
    opened_at: Time,
}

impl ChangeCounter {
    /// Differs after the archive or `config.toml` has changed.
    pub fn revision(&self) -> Result<String> {
        let configured =
            self.archive.settings.data.join("config.toml").metadata().and_then(|file| file.modified()).ok();
        Ok(ids::hex(ids::hash(&[&format!("{:?}", (self.opened_at, self.archive.data_versions()?, configured))])))
    }
}
