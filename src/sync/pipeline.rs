//! Runs a sync's jobs: reading and deriving on worker threads, and all writing on the calling one.
//!
//! Files are taken in waves, newest first. A wave is derived once it is committed, which happens while the wave before
//! it is derived. So nobody waits, and sessions can be searched long before a first import ends.

use std::collections::{HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use rayon::iter::{ParallelBridge, ParallelIterator};
use rusqlite::Connection;

use super::admit::Admission;
use super::read::{self, Reader};
use super::scan::Changed;
use super::writer::{self, Queue};
use super::{Options, Report, Warning, locked};
use crate::archive::logs::Unit;
use crate::archive::{Archive, Sink, Write, database};
use crate::mask::Masker;
use crate::settings::Settings;
use crate::{derive, project};

/// Bytes of logs in a wave. They start small, so that a sync with a deadline gets as far as deriving, and double.
const FIRST_WAVE: u64 = 8 << 20;
const LARGEST_WAVE: u64 = 64 << 20;

/// The one writer is the bottleneck, so more workers would only hold more memory.
const MOST_WORKERS: usize = 4;

/// Tells a job to stop because time is up or the writer has failed. It is no fault of the job's input.
#[derive(Debug)]
struct Stopped;

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("stopped")
    }
}

impl std::error::Error for Stopped {}

struct Pipeline<'a> {
    settings: &'a Settings,
    options: &'a Options,
    admission: Admission,
    masker: Masker,
    machine: String,
    queue: Queue,
    report: Mutex<Report>,
    /// Of the current wave.
    claimed: Mutex<HashSet<i64>>,
    postponed: Mutex<Vec<Changed>>,
}

/// `due` lists the units to derive; it is asked again after each wave.
pub fn run(
    archive: &Archive,
    options: &Options,
    changed: Vec<Changed>,
    due: impl Fn(&Connection) -> Result<Vec<i64>> + Send,
) -> Result<Report> {
    let (settings, admission) = (&archive.settings, Admission::decide(archive, &changed)?);
    let (masker, machine, (queue, writer)) = (archive.masker(), settings.machine(), writer::open());
    let (report, claimed, postponed) = Default::default();
    let pipeline = Pipeline { settings, options, admission, masker, machine, queue, report, claimed, postponed };
    options.progress.set_length(changed.iter().map(|file| file.source.size).sum());
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
    let mut outcome = Err(Stopped.into());
    let mut pool = rayon::ThreadPoolBuilder::new().num_threads(workers);
    if options.deadline.is_none() {
        pool = pool.start_handler(|_| give_way());
    }
    pool.build()?.in_place_scope(|scope| {
        scope.spawn(|_| outcome = pipeline.run(changed.into(), due));
        writer.run(&archive.db)
    })?;
    outcome
}

/// Lets the writer keep a core to itself where there are few. Only on Linux is a priority one thread's own.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

impl Pipeline<'_> {
    fn run(self, files: VecDeque<Changed>, due: impl Fn(&Connection) -> Result<Vec<i64>>) -> Result<Report> {
        let behind = match self.run_waves(files, due) {
            Ok(()) => false,
            Err(error) if error.is::<Stopped>() => true,
            Err(error) => return Err(error),
        };
        Ok(Report { behind, ..std::mem::take(&mut *locked(&self.report)) })
    }

    fn run_waves(&self, mut files: VecDeque<Changed>, due: impl Fn(&Connection) -> Result<Vec<i64>>) -> Result<()> {
        let db = self.connect()?;
        let (mut uncommitted, mut wave_size) = (HashSet::new(), FIRST_WAVE);
        loop {
            let units: Vec<_> = due(&db)?.into_iter().filter(|unit| !uncommitted.contains(unit)).collect();
            if files.is_empty() && units.is_empty() && uncommitted.is_empty() {
                return Ok(());
            }
            self.each(take_wave(&mut files, wave_size), |db, sink, file| self.read(db, sink, file))?;
            let committed = self.queue.commit();
            self.each(units.clone(), |db, sink, unit| self.derive(db, sink, &Unit::load(db, unit)?))?;
            // Committing the index is slow, and best done while the workers read the next wave.
            self.queue.commit();
            committed.recv().map_err(|_| Stopped)?;
            locked(&self.claimed).clear();
            files.extend(locked(&self.postponed).drain(..));
            (uncommitted, wave_size) = (units.into_iter().collect(), LARGEST_WAVE.min(2 * wave_size));
        }
    }

    fn connect(&self) -> Result<Connection> {
        database::connect(&self.settings.data.join(database::ARCHIVE))
    }

    /// Shares the jobs out to the workers, in order.
    fn each<T: Send>(&self, jobs: Vec<T>, work: impl Fn(&Connection, Sink, T) -> Result<()> + Sync) -> Result<()> {
        let sink = |write| if self.queue.send(write) && !self.options.is_over() { Ok(()) } else { Err(Stopped.into()) };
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
        let Self { admission, claimed, machine, .. } = self;
        let reader = Reader { db, sink, admission, claimed, machine, file: &file, outcome: Default::default() };
        match isolated(|| reader.read())? {
            Ok(outcome) => {
                let mut report = locked(&self.report);
                report.bytes_read += outcome.new_bytes;
                report.unreadable += u64::from(outcome.unreadable.is_some());
                if outcome.postponed {
                    locked(&self.postponed).push(file);
                    return Ok(());
                }
            }
            Err(_) if !file.source.path.exists() => {}
            Err(problem) => {
                self.warn(file.path(), problem.clone());
                sink(read::note(&file, Some(problem), true))?;
            }
        }
        self.options.progress.inc(file.source.size);
        Ok(())
    }

    fn derive(&self, db: &Connection, sink: Sink, unit: &Unit) -> Result<()> {
        let derived = match isolated(|| derive::derive(db, sink, &self.masker, unit))? {
            Ok(derived) => derived,
            Err(problem) => {
                self.warn(format!("{} session {}", unit.tool, unit.key), problem.clone());
                return sink(derive::give_up(db, unit, problem)?);
            }
        };
        for (usual_path, message) in derived.warnings {
            self.warn(seen_at(db, unit.id, usual_path)?, message);
        }
        let Some(cwd) = derived.cwd else { return Ok(()) };
        let Some(seen) = project::observe(Path::new(&cwd), &self.settings.home.dir) else { return Ok(()) };
        sink(Write::new(0, move |db| {
            // A remote that was added or changed since holds for the repository's other folders too.
            db.prepare_cached("UPDATE OR FAIL folders SET remote = ?, certain = ? WHERE root = ?")?.execute((
                &seen.remote,
                seen.certain,
                &seen.root,
            ))?;
            db.prepare_cached("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?)")?.execute((
                cwd,
                seen.root,
                seen.remote,
                seen.certain,
            ))?;
            Ok(())
        }))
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

/// Where a log is on this machine, if it still is.
fn seen_at(db: &Connection, unit: i64, usual_path: String) -> Result<String> {
    let sql = "SELECT coalesce(max(sightings.path), ?2) FROM sightings JOIN logs ON logs.id = log WHERE sightings.unit = ?1 AND logs.path = ?2";
    Ok(db.query_row(sql, (unit, usual_path), |row| row.get(0))?)
}

/// One odd source must not fail the rest: its error, or even its panic, comes back as the inner `Err`.
fn isolated<T>(job: impl FnOnce() -> Result<T>) -> Result<Result<T, String>> {
    match catch_unwind(AssertUnwindSafe(job))
        .unwrap_or_else(|_| Err(anyhow!("a bug in session-memory stopped it; please report this")))
    {
        Err(error) if error.is::<Stopped>() => Err(error),
        outcome => Ok(outcome.map_err(|error| format!("{error:#}"))),
    }
}
