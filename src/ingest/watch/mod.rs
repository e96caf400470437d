//! Keeps the archive current until told to stop.
//!
//! File system notifications only decide when to sync. An ordinary sync finds what is new, so a missed notification
//! causes a delay and no loss.

mod folders;
mod schedule;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use folders::Folders;
use schedule::Schedule;

use crate::base::error::Result;
use crate::ingest::sync;
use crate::ingest::sync::{Options, Report};
use crate::store::archive::Archive;
use crate::store::settings::Settings;

/// The longest that a request to stop goes unnoticed.
const TICK: Duration = Duration::from_millis(100);

/// How often to look for log folders that have newly appeared.
const LOOK_FOR_FOLDERS: Duration = Duration::from_millis(500);

/// What a running watch reports. Each problem is reported once.
pub enum WatchEvent<'a> {
    /// A sync has ended. Sent for the first one, the first after a failure, and any that read something or has
    /// warnings.
    Synced(&'a Report),
    /// Notifications are unavailable for this reason, so the logs are polled from now on.
    Polling(&'a str),
    /// A sync failed as a whole. It is tried again, at growing intervals.
    Failed(&'a crate::base::error::Error),
}

/// Syncs now and after each change to the logs, until `stop` is set. Only an archive that cannot be opened at the
/// start is an error. Changes to `config.toml` apply from the next sync on.
pub fn run(settings: &Settings, stop: Arc<AtomicBool>, on_report: impl FnMut(WatchEvent)) -> Result<()> {
    Archive::open(settings)?;
    Watch::new(settings, stop, on_report).run(Folders::new(&settings.data));
    Ok(())
}

struct Watch<F> {
    settings: Settings,
    stop: Arc<AtomicBool>,
    tell: F,
    schedule: Schedule,
    has_synced: bool,
    /// The paths and messages of the warnings reported so far.
    warned: HashSet<(String, String)>,
    /// Why the last sync failed, if it did.
    failure: Option<String>,
}

impl<F: FnMut(WatchEvent)> Watch<F> {
    fn new(settings: &Settings, stop: Arc<AtomicBool>, tell: F) -> Self {
        let schedule = Schedule::new(Instant::now());
        Self {
            settings: settings.clone(),
            stop,
            tell,
            schedule,
            has_synced: false,
            warned: HashSet::new(),
            failure: None,
        }
    }

    fn run(mut self, folders: notify::Result<Folders>) {
        if let Err(error) = folders.and_then(|folders| self.follow(folders)) {
            (self.tell)(WatchEvent::Polling(&folders::explain(&error)));
            self.schedule.poll(Instant::now());
        }
        while !self.is_stopped() {
            self.sync_if_due();
            std::thread::sleep(TICK);
        }
    }

    /// Returns when stopped, or when notifications fail.
    fn follow(&mut self, mut folders: Folders) -> notify::Result<()> {
        let mut next_look = Instant::now();
        while !self.is_stopped() {
            // A new folder is watched before it is read, so that no write falls between the two.
            if Instant::now() >= next_look {
                if folders.cover(&self.settings)? {
                    self.schedule.changed(Instant::now());
                }
                next_look = Instant::now() + LOOK_FOR_FOLDERS;
            }
            self.sync_if_due();
            std::thread::sleep(TICK);
            if folders.take_change()? {
                self.schedule.changed(Instant::now());
            }
        }
        Ok(())
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn sync_if_due(&mut self) {
        let start = Instant::now();
        if !self.schedule.is_due(start) {
            return;
        }
        match self.sync() {
            Ok(report) => {
                self.schedule.synced(start, Instant::now());
                if report.behind {
                    self.schedule.changed(Instant::now());
                }
                self.report(report);
            }
            Err(error) => {
                self.schedule.failed(Instant::now());
                let failure = Some(format!("{error}"));
                if self.failure != failure {
                    (self.tell)(WatchEvent::Failed(&error));
                }
                self.failure = failure;
            }
        }
    }

    /// Opens the archive for this sync only, so that an idle watch never blocks another process.
    fn sync(&mut self) -> Result<Report> {
        self.settings = self.settings.reloaded()?;
        let options = Options { stop: self.stop.clone(), retry_now: !self.has_synced, ..Options::default() };
        sync::catch_up(&Archive::open(&self.settings)?, TICK, &options)
    }

    fn report(&mut self, mut report: Report) {
        report.warnings.retain(|warning| self.warned.insert((warning.path.clone(), warning.message.clone())));
        let is_first = !self.has_synced && !report.behind;
        self.has_synced |= is_first;
        let has_recovered = self.failure.take().is_some();
        let found_something = report.bytes_read + report.messages_added + report.unreadable > 0;
        if is_first || has_recovered || found_something || !report.warnings.is_empty() {
            (self.tell)(WatchEvent::Synced(&report));
        }
    }
}

#[cfg(test)]
mod tests {
    use adapters::Home;

    use super::*;

    #[test]
    fn without_notifications_it_says_so_and_polls() {
        let scratch = tempfile::tempdir().unwrap();
        let settings = Settings::load(scratch.path().join("data"), Home::at(scratch.path())).unwrap();
        let (stop, mut told) = (Arc::<AtomicBool>::default(), Vec::new());
        let tell = |news: WatchEvent| match news {
            WatchEvent::Polling(why) => told.push(why.to_owned()),
            WatchEvent::Synced(Report { messages_added: 0, .. }) => {
                let folder = scratch.path().join(".claude/projects/shop");
                std::fs::create_dir_all(&folder).unwrap();
                let prompt = r#"{"type":"user","uuid":"u","message":{"role":"user","content":"Hello"}}"#;
                std::fs::write(folder.join("one.jsonl"), prompt).unwrap();
            }
            WatchEvent::Synced(_) => stop.store(true, Ordering::Relaxed),
            WatchEvent::Failed(error) => panic!("{error}"),
        };
        Watch::new(&settings, stop.clone(), tell).run(Err(notify::Error::new(notify::ErrorKind::MaxFilesWatch)));
        assert!(told.len() == 1 && told[0].contains("max_user_watches"), "{told:?}");
        let archive = Archive::open(&settings).unwrap();
        assert_eq!(
            &*crate::store::catalog::Catalog::snapshot(&archive).unwrap().all(&archive).unwrap()[0].title,
            "Hello"
        );
    }
}
