//! Turning search by meaning on and off, and keeping its vectors current.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use schemars::JsonSchema;
use serde::Serialize;

use super::{App, Feedback};
use crate::base::encoder;
use crate::base::error::{Result, ensure};
use crate::ingest::embed::{self, Choice, Options};
use crate::store::archive::Archive;
use crate::store::lock::Lock;
use crate::store::model::Model;
use crate::store::vectors::{self, Vectors};

/// The longest run in the background. A scheduler starts no sync while the one before is still running.
const LONGEST_BACKGROUND_RUN: Duration = Duration::from_secs(300);

/// A watch rests this many times as long as its last run took, but no longer than `LONGEST_REST`.
const REST_FACTOR: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(30);

/// How often a watch looks whether there has been a sync.
const TICK: Duration = Duration::from_millis(250);

#[derive(Serialize, JsonSchema)]
pub struct Embedded {
    pub model: String,
    /// How many passages went through the model in this run, and how many have a vector.
    pub passages_embedded: u64,
    pub passages: u64,
}

impl App {
    /// Fetches the model if need be, and embeds what has no vector yet. The bar of `feedback` is for the download.
    pub fn embed(&self, choice: Choice, feedback: &Feedback, progress: ProgressBar) -> Result<Embedded> {
        encoder::require()?;
        let (archive, data) = (self.writable_archive()?, self.data_folder());
        let lock = lock(&archive, feedback)?;
        let model = embed::fetch(data, &lock, choice, &feedback.progress, feedback.tell);
        feedback.progress.finish_and_clear();
        let model = model?;
        let is_sound = Vectors::open(&archive).and_then(|all| all.map_or(Ok(true), |all| all.is_sound()));
        if !is_sound.or_else(|error| if vectors::is_damage(&error) { Ok(false) } else { Err(error) })? {
            (feedback.tell)(&format!("{} is damaged, so it is made again.", vectors::FILE));
            Vectors::remove_all(data)?;
        }
        let options = Options { threads: 0, is_over: &|| false, progress };
        let report = embed::update(&archive, &lock, &model, &options);
        options.progress.finish_and_clear();
        let report = report?;
        ensure!(!report.behind, "search by meaning was turned off meanwhile");
        let passages = Vectors::of_model(data, &model)?.count()?;
        Ok(Embedded { model: model.name(), passages_embedded: report.embedded, passages })
    }

    /// Removes the model and the vectors. Returns whether search by meaning was on.
    pub fn stop_embedding(&self, feedback: &Feedback) -> Result<bool> {
        let (archive, data) = (self.writable_archive()?, self.data_folder());
        let was_on = !matches!(Model::current(data), Ok(None));
        Model::turn_off(data)?;
        let _lock = lock(&archive, feedback)?;
        Vectors::remove_all(data)?;
        Model::remove_all(data)?;
        Ok(was_on)
    }

    /// Embeds for a while on one thread of low priority, if search by meaning is on and no other process is at it. It
    /// never downloads. Returns whether work remains.
    pub(super) fn embed_in_background(&self, stop: &AtomicBool) -> Result<bool> {
        if !is_on(self.data_folder()) {
            return Ok(false);
        }
        let run = || {
            // Only Linux sets priority per thread. The pool's thread inherits it.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(19);
            let (archive, start) = (self.writable_archive()?, Instant::now());
            let Some(lock) = Lock::try_for_embedding(&archive)? else { return Ok(true) };
            let Some(model) = Model::current(self.data_folder())? else { return Ok(false) };
            let is_over = || stop.load(Ordering::Relaxed) || start.elapsed() > LONGEST_BACKGROUND_RUN;
            let options = Options { threads: 1, is_over: &is_over, progress: ProgressBar::hidden() };
            Ok(embed::update(&archive, &lock, &model, &options).map_err(vectors::advised)?.behind)
        };
        std::thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Embeds after each sync by any process, until `stop` is set. Each problem is told once.
    pub(super) fn keep_embedding(&self, stop: &AtomicBool, warn: impl Fn(&str)) {
        let (mut embedded_sync, mut resting_until, mut problem) = (None, Instant::now(), None);
        while !stop.load(Ordering::Relaxed) {
            let (last_sync, start) = (self.last_sync(), Instant::now());
            if last_sync != embedded_sync && start >= resting_until {
                let outcome = self.embed_in_background(stop);
                embedded_sync = last_sync.filter(|_| !matches!(outcome, Ok(true)));
                resting_until = Instant::now() + (start.elapsed() * REST_FACTOR).min(LONGEST_REST);
                let failure = outcome.err().map(|error| format!("cannot embed: {error}"));
                failure.iter().filter(|_| failure != problem).for_each(|failure| warn(failure));
                problem = failure;
            }
            std::thread::sleep(TICK);
        }
    }
}

/// A model that cannot be read counts as on, so that using it says what is wrong.
pub(super) fn is_on(data: &Path) -> bool {
    encoder::require().is_ok() && !matches!(Model::current(data), Ok(None))
}

fn lock(archive: &Archive, feedback: &Feedback) -> Result<Lock> {
    Lock::try_for_embedding(archive)?.map(Ok).unwrap_or_else(|| {
        (feedback.tell)("Waiting for another process that is embedding…");
        Lock::wait_for_embedding(archive)
    })
}
