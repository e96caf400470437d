//! Runs a sync's jobs: reading and deriving on worker threads, and all writing on the calling one.
//!
//! Files are taken in waves, newest first. While one wave is read, the one before it is derived from what has been
//! committed, so its sessions can be searched long before a first import ends.

use std::collections::{HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use anyhow::{Result, anyhow};
use rusqlite::Connection;

use super::admit::Admission;
use super::read::{self, Reader};
use super::scan::Changed;
use super::{Options, Report, Warning};
use crate::archive::logs::Unit;
use crate::archive::{Archive, Sink, Write, database};
use crate::mask::Masker;
use crate::settings::Settings;
use crate::{derive, project};

/// Bytes of logs in a wave.
const WAVE: u64 = 48 << 20;

/// Bytes written in one transaction, which bounds the write-ahead log.
const TRANSACTION: usize = 32 << 20;

/// The one writer is the bottleneck, so more workers would only hold more memory.
const MOST_WORKERS: usize = 4;

/// Writes that may wait for the writer.
const QUEUE: usize = 48;

enum Job {
    Derive(i64),
    Read(Changed),
}

/// Tells a job to stop because time is up or the writer has failed. It is no fault of the job's input.
#[derive(Debug)]
struct Stopped;

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("stopped")
    }
}

impl std::error::Error for Stopped {}

struct Wave<'a> {
    settings: &'a Settings,
    options: &'a Options,
    admission: &'a Admission,
    masker: &'a Masker,
    machine: &'a str,
    report: &'a Mutex<Report>,
    jobs: Mutex<VecDeque<Job>>,
    claimed: Mutex<HashSet<i64>>,
    postponed: Mutex<Vec<Changed>>,
}

/// `due` lists the units to derive; it is asked again after each wave.
pub fn run(
    archive: &Archive,
    options: &Options,
    changed: Vec<Changed>,
    due: impl Fn() -> Result<Vec<i64>>,
) -> Result<Report> {
    let (settings, admission) = (&archive.settings, &Admission::decide(archive, &changed)?);
    let (masker, machine, report) = (&archive.masker(), &settings.machine(), Mutex::default());
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).build()?;
    options.progress.set_length(changed.iter().map(|file| file.source.size).sum());
    let mut files = VecDeque::from(changed);
    let behind = loop {
        let mut jobs: VecDeque<_> = due()?.into_iter().map(Job::Derive).collect();
        let mut size = 0;
        while size < WAVE
            && let Some(file) = files.pop_front()
        {
            size += file.source.size;
            jobs.push_back(Job::Read(file));
        }
        if jobs.is_empty() || options.is_over() {
            break !jobs.is_empty();
        }
        let (jobs, claimed, postponed) = (Mutex::new(jobs), Mutex::default(), Mutex::default());
        let wave = Wave { settings, options, admission, masker, machine, report: &report, jobs, claimed, postponed };
        let (sender, receiver) = sync_channel(QUEUE);
        pool.in_place_scope(|scope| {
            for (sender, wave) in std::iter::repeat_n((sender, &wave), workers) {
                scope.spawn(move |_| wave.work(&sender));
            }
            write_all(&archive.db, receiver)
        })?;
        if options.is_over() {
            break true;
        }
        files.extend(locked(&wave.postponed).drain(..));
    };
    Ok(Report { behind, ..std::mem::take(&mut *locked(&report)) })
}

fn locked<T>(shared: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn write_all(db: &Connection, writes: Receiver<Write>) -> Result<()> {
    let begin = || rusqlite::Transaction::new_unchecked(db, rusqlite::TransactionBehavior::Immediate);
    let (mut transaction, mut weight) = (begin()?, 0);
    for write in writes {
        weight += write.weight;
        (write.apply)(db)?;
        if weight > TRANSACTION {
            transaction.commit()?;
            (transaction, weight) = (begin()?, 0);
        }
    }
    Ok(transaction.commit()?)
}

impl Wave<'_> {
    fn work(&self, sender: &SyncSender<Write>) {
        let sink = |write| {
            sender.send(write).map_err(|_| Stopped)?;
            if self.options.is_over() { Err(Stopped.into()) } else { Ok(()) }
        };
        let worked = database::connect(&self.settings.data.join(database::ARCHIVE)).and_then(|db| {
            loop {
                let job = locked(&self.jobs).pop_front();
                match job {
                    Some(Job::Derive(unit)) => self.derive(&db, &sink, &Unit::load(&db, unit)?)?,
                    Some(Job::Read(file)) => self.read(&db, &sink, file)?,
                    None => return Ok(()),
                }
            }
        });
        if let Err(error) = worked
            && !error.is::<Stopped>()
        {
            let _ = sender.send(Write::new(0, |_| Err(error)));
        }
    }

    fn warn(&self, path: String, message: String) {
        locked(self.report).warnings.push(Warning { path, message });
    }

    fn read(&self, db: &Connection, sink: Sink, file: Changed) -> Result<()> {
        let Self { admission, claimed, machine, .. } = self;
        let reader = Reader { db, sink, admission, claimed, machine, file: &file, outcome: Default::default() };
        match isolated(|| reader.read())? {
            Ok(outcome) => {
                let mut report = locked(self.report);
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
        let derived = match isolated(|| derive::derive(db, sink, self.masker, unit))? {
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
