//! Runs a sync's jobs: reading and deriving on worker threads, and all writing on the calling one.
//!
//! Files are read in waves, newest first. Each wave is committed while the previous one is being derived, and is
//! derived in the next round. So workers and writer overlap, and sessions are searchable long before a first import
//! ends.

use std::collections::{HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use rayon::iter::{ParallelBridge, ParallelIterator};
use rusqlite::Connection;
use schema::{GroupId, LogId};

use super::filter::ImportFilter;
use super::read::{self, FileImport};
use super::scan::Changed;
use super::writer::{self, Queue};
use super::{Options, Report, Warning, locked, observe};
use crate::base::error::{Error, ErrorKind, Result, failure};
use crate::base::mask::Masker;
use crate::ingest::derive;
use crate::store::archive::groups::LogGroup;
use crate::store::archive::{Archive, Sink, Write, database};
use crate::store::project::{Observer, observations};
use crate::store::seen;
use crate::store::settings::Settings;

/// The size of a wave, in bytes of logs. The first is small, so that a sync with a deadline gets as far as deriving;
/// each later one doubles.
const FIRST_WAVE: u64 = 8 << 20;
const LARGEST_WAVE: u64 = 64 << 20;

/// The one writer is the bottleneck, so more workers would only hold more memory.
const MOST_WORKERS: usize = 4;

struct Pipeline<'a> {
    settings: &'a Settings,
    options: &'a Options,
    filter: ImportFilter,
    masker: Masker,
    observer: Observer,
    machine: String,
    queue: Queue,
    report: Mutex<Report>,
    /// The logs that the current wave writes to.
    claimed: Mutex<HashSet<LogId>>,
    postponed: Mutex<Vec<Changed>>,
}

/// `due` lists the log groups to derive. It is called again after each wave.
pub fn run(
    archive: &Archive,
    options: &Options,
    changed: Vec<Changed>,
    due: impl Fn(&Connection) -> Result<Vec<GroupId>> + Send,
) -> Result<Report> {
    let (settings, filter) = (&archive.settings, ImportFilter::decide(archive, &changed)?);
    let (masker, machine, (queue, writer)) = (archive.masker(), settings.machine(), writer::open());
    let observer = Observer::new(&settings.home.dir);
    let (report, claimed, postponed) = Default::default();
    let pipeline = Pipeline { settings, options, filter, masker, observer, machine, queue, report, claimed, postponed };
    options.progress.set_length(changed.iter().map(|file| file.source.size).sum());
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
    let mut outcome = Err(Error::stopped());
    let mut pool = rayon::ThreadPoolBuilder::new().num_threads(workers);
    if options.deadline.is_none() {
        pool = pool.start_handler(|_| give_way());
    }
    pool.build()?.in_place_scope(|scope| {
        scope.spawn(|_| outcome = pipeline.run(changed.into(), due));
        writer.run(archive)
    })?;
    outcome
}

/// Lowers a worker's priority, so that the writer gets a full core on a small machine. Only Linux sets priority per
/// thread.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

impl Pipeline<'_> {
    fn run(self, files: VecDeque<Changed>, due: impl Fn(&Connection) -> Result<Vec<GroupId>>) -> Result<Report> {
        let behind = match self.run_waves(files, due) {
            Ok(()) => false,
            Err(error) if error.kind() == ErrorKind::Stopped => true,
            Err(error) => return Err(error),
        };
        Ok(Report { behind, ..std::mem::take(&mut *locked(&self.report)) })
    }

    fn run_waves(&self, mut files: VecDeque<Changed>, due: impl Fn(&Connection) -> Result<Vec<GroupId>>) -> Result<()> {
        let db = self.connect()?;
        let (mut uncommitted, mut wave_size) = (HashSet::new(), FIRST_WAVE);
        loop {
            let groups: Vec<_> = due(&db)?.into_iter().filter(|group| !uncommitted.contains(group)).collect();
            if files.is_empty() && groups.is_empty() && uncommitted.is_empty() {
                return Ok(());
            }
            self.each(take_wave(&mut files, wave_size), |db, sink, file| self.read(db, sink, file))?;
            let committed = self.queue.commit();
            self.each(groups.clone(), |db, sink, group| self.derive(db, sink, &LogGroup::load(db, group)?))?;
            // Committing the index is slow, and best done while the workers read the next wave.
            self.queue.commit();
            committed.recv().map_err(|_| Error::stopped())?;
            locked(&self.claimed).clear();
            files.extend(locked(&self.postponed).drain(..));
            (uncommitted, wave_size) = (groups.into_iter().collect(), LARGEST_WAVE.min(2 * wave_size));
        }
    }

    fn connect(&self) -> Result<Connection> {
        database::connect(&self.settings.data.join(database::ARCHIVE))
    }

    /// Hands the jobs to the workers, in order.
    fn each<T: Send>(&self, jobs: Vec<T>, work: impl Fn(&Connection, Sink, T) -> Result<()> + Sync) -> Result<()> {
        let sink =
            |write| if self.queue.send(write) && !self.options.is_over() { Ok(()) } else { Err(Error::stopped()) };
        jobs.into_iter().par_bridge().try_for_each_init(
            || None,
            |db, job| match db {
                Some(db) => work(db, &sink, job),
                None => work(db.insert(self.connect()?), &sink, job),
            },
        )
    }

    fn warn(&self, path: String, message: String) {
        locked(&self.report).warnings.push(Warning { path, message });
    }

    fn read(&self, db: &Connection, sink: Sink, file: Changed) -> Result<()> {
        let Self { filter, claimed, machine, .. } = self;
        let import = FileImport { db, sink, filter, claimed, machine, file: &file, outcome: Default::default() };
        match isolated(|| import.read())? {
            Ok(outcome) => {
                let mut report = locked(&self.report);
                report.bytes_read += outcome.new_bytes;
                report.unreadable += u64::from(outcome.unreadable.is_some());
                if outcome.postponed {
                    locked(&self.postponed).push(file);
                    return Ok(());
                }
            }
            Err(_) if matches!(file.source.path.try_exists(), Ok(false)) => {}
            Err(problem) => {
                self.warn(file.path(), problem.clone());
                sink(read::note(&file, Some(problem), true))?;
            }
        }
        self.options.progress.inc(file.source.size);
        Ok(())
    }

    fn derive(&self, db: &Connection, sink: Sink, group: &LogGroup) -> Result<()> {
        let derived = match isolated(|| derive::derive(db, sink, &self.masker, group))? {
            Ok(derived) => derived,
            Err(problem) => {
                self.warn(format!("{} session {}", group.tool, group.key), problem.clone());
                return sink(derive::give_up(db, group, problem)?);
            }
        };
        for (usual_path, message) in derived.warnings {
            self.warn(seen::full_path(db, group.id, &usual_path)?, message);
        }
        for (header, written_at) in derived.local {
            if let Some(observation) = observe::session(db, &self.observer, group.id, &header, written_at)? {
                sink(Write::new(0, move |db| observations::save(db, &observation)))?;
            }
        }
        Ok(())
    }
}

fn take_wave(files: &mut VecDeque<Changed>, bytes: u64) -> Vec<Changed> {
    let (mut wave, mut size) = (Vec::new(), 0);
    while size < bytes
        && let Some(file) = files.pop_front()
    {
        size += file.source.size;
        wave.push(file);
    }
    wave
}

/// Runs a job so that one bad log cannot fail the sync. The job's error or panic comes back as the inner `Err`; only
/// `Stopped` is the outer one.
fn isolated<T>(job: impl FnOnce() -> Result<T>) -> Result<Result<T, String>> {
    match catch_unwind(AssertUnwindSafe(job))
        .unwrap_or_else(|_| Err(failure!("a bug in session-memory stopped it; please report this")))
    {
        Err(error) if error.kind() == ErrorKind::Stopped => Err(error),
        outcome => Ok(outcome.map_err(|error| format!("{error}"))),
    }
}
