//! Derives a unit's sessions, messages and facts from its kept logs, and from nothing else.
//!
//! The result is that of parsing all of the unit's logs in a fixed order. Where a transcript has only grown, parsing
//! resumes at a checkpoint, which gives the same. After any other change the unit is parsed again, and only the
//! messages from the first difference on are written.

mod body;
mod checkpoint;
mod echo;
mod rows;
mod snapshots;
mod thread;
mod transcripts;

use std::collections::BTreeMap;

use adapters::{Adapter, Document, Parsed};
use anyhow::{Context, Result};
pub use checkpoint::Tally;
use checkpoint::{Checkpoint, Reached};
pub use echo::{BLOCK_END, BLOCK_START};
pub use rows::remove_unit;
use rusqlite::Connection;
use schema::{Entry, Header, Role, Time};
use thread::Thread;

use crate::archive::logs::{Generation, KeptLog, Unit};
use crate::archive::raw::Raw;
use crate::archive::{Sink, Write};
use crate::mask::Masker;

/// Raise this with any change to a parser, a masking rule, the index's words or the extractor. Archives then derive
/// their sessions again.
pub const VERSION: u32 = 1;

/// How many bytes of rows are gathered before they go to the writer.
const BATCH: usize = 2 << 20;

/// The largest record, and the largest side file, that is parsed. A larger one is kept all the same.
pub const LARGEST_RECORD: u64 = 64 << 20;

pub struct Derived {
    /// Input that could not be parsed and had not been reported, by the log's path.
    pub warnings: Vec<(String, String)>,
    /// The session's folder, unless it is another machine's.
    pub cwd: Option<String>,
}

struct Derivation<'a> {
    db: &'a Connection,
    sink: Sink<'a>,
    masker: &'a Masker,
    adapter: &'static dyn Adapter,
    unit: &'a Unit,
    logs: &'a [KeptLog],
    /// The log that tells the session's machine and, failing all else, its time.
    first: &'a KeptLog,
    header: Header,
    /// By the name of the inline subagent; the session itself has the empty name.
    threads: BTreeMap<String, Thread>,
    reached: Reached,
    tally: Tally,
    /// Whether rows that look unchanged are written too.
    afresh: bool,
    unsent: usize,
}

pub fn derive(db: &Connection, sink: Sink, masker: &Masker, unit: &Unit) -> Result<Derived> {
    // Read before the logs are, so that bytes which arrive meanwhile leave the unit due.
    let mut query = db.prepare_cached("SELECT kept, derived < 0 FROM units WHERE id = ?")?;
    let (kept, afresh): (i64, bool) = query.query_row([unit.id], |row| row.try_into())?;
    let logs = &unit.logs(db)?;
    let adapter =
        adapters::by_id(&unit.tool).with_context(|| format!("this version does not know the tool {}", unit.tool))?;
    let (saved, reported) = checkpoint::load(db, unit.id)?;
    let mut derived = Derived { warnings: Vec::new(), cwd: None };
    if let Some(first) = logs.first().filter(|first| first.log.role.is_conversation()) {
        let (header, threads, reached, tally) = Default::default();
        let mut derivation = Derivation {
            db,
            sink,
            masker,
            adapter,
            unit,
            logs,
            first,
            header,
            threads,
            reached,
            tally,
            afresh,
            unsent: 0,
        };
        derivation.run(saved.filter(|_| !afresh))?;
        derived.warnings =
            derivation.tally.problems.into_iter().filter(|problem| !reported.problems.contains(problem)).collect();
        let read_here = logs.iter().flat_map(|log| &log.generations).any(|generation| generation.pulled.is_none());
        derived.cwd = derivation.header.cwd.filter(|_| read_here);
    }
    sink(done(unit.id, kept))?;
    Ok(derived)
}

/// Gives up on a unit until more of it is kept. What was derived of it before stays.
pub fn give_up(db: &Connection, unit: &Unit, problem: String) -> Result<Write> {
    let id = unit.id;
    let kept = db.query_row("SELECT kept FROM units WHERE id = ?", [id], |row| row.get(0))?;
    let tally = Tally { problems: vec![(unit.key.clone(), problem)], ..Tally::default() };
    Ok(Write::new(0, move |db| checkpoint::save(db, id, &tally, None).and_then(|()| (done(id, kept).apply)(db))))
}

fn done(unit: i64, kept: i64) -> Write {
    Write::new(0, move |db| {
        db.prepare_cached("UPDATE OR FAIL units SET derived = ? WHERE id = ?")?.execute([kept, unit])?;
        Ok(())
    })
}

impl<'a> Derivation<'a> {
    fn run(&mut self, saved: Option<Checkpoint>) -> Result<()> {
        if self.first.log.role == Role::Transcript {
            self.stream_transcripts(saved)?;
        } else {
            self.merge_snapshots(saved)?;
        }
        let mut checkpoint = Some(self.checkpoint()?);
        for log in self.logs_of(Role::Supplement) {
            let entries = self.parse_whole(log, log.latest())?;
            // A supplement's messages come last, so the next lines of a transcript will go before them.
            checkpoint.take_if(|_| !entries.is_empty() && self.first.log.role == Role::Transcript);
            entries.into_iter().try_for_each(|entry| self.add(entry, log.latest().modified_at, None))?;
        }
        self.threads.values_mut().for_each(Thread::finish);
        self.send(checkpoint, true)
    }

    fn logs_of(&self, role: Role) -> impl Iterator<Item = &'a KeptLog> + use<'a> {
        self.logs.iter().filter(move |kept| kept.log.role == role)
    }

    fn parse_whole(&mut self, log: &KeptLog, generation: &Generation) -> Result<Vec<Entry>> {
        let bytes = Raw::new(self.db).whole(generation)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let mut parsed = Parsed::continuing(std::mem::take(&mut self.header));
        self.adapter.parse(
            &Document { log: &log.log, path: &log.path, bytes, modified_at: generation.modified_at },
            &mut parsed,
        );
        self.tally.absorb(&log.path, &mut parsed);
        self.header = parsed.header;
        Ok(parsed.entries)
    }

    /// `seen_at` dates a message that nothing else does, and `record` is where its text may be found again.
    fn add(&mut self, mut entry: Entry, seen_at: Time, record: Option<body::Record>) -> Result<()> {
        let name = entry.thread.take().unwrap_or_default();
        if !self.threads.contains_key(&name) {
            self.threads.insert(name.clone(), Thread::start(self.db, self.unit, &name, self.afresh)?);
        }
        let thread = self.threads.get_mut(&name).context("the thread was just added")?;
        self.unsent += thread.add(self.db, self.masker, entry, self.header.started_at.unwrap_or(seen_at), record)?;
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<Vec<u8>> {
        self.header.title.iter_mut().for_each(|(_, title)| self.masker.mask_in_place(title));
        self.header.leaf_titles.values_mut().for_each(|title| self.masker.mask_in_place(title));
        // A remote's URL may hold a password.
        self.header.remote = self.header.remote.take().map(|url| self.masker.mask(&url).into_owned());
        let threads = self.threads.iter().map(|(name, thread)| (name.clone(), thread.state.clone())).collect();
        Checkpoint { reached: self.reached.clone(), header: self.header.clone(), tally: self.tally.clone(), threads }
            .pack()
    }

    /// Sends the rows gathered so far, with the checkpoint that follows them, as one write.
    fn send(&mut self, checkpoint: Option<Vec<u8>>, last: bool) -> Result<()> {
        let checkpoint = checkpoint.filter(|_| self.threads.values().all(Thread::is_settled));
        let origin = rows::Origin { unit: self.unit, header: &self.header, log: self.first, masker: self.masker };
        let batches: Vec<_> = self.threads.iter_mut().map(|(name, thread)| thread.take_batch(&origin, name)).collect();
        let (unit, tally) = (self.unit.id, self.tally.clone());
        (self.sink)(Write::new(std::mem::take(&mut self.unsent), move |db| {
            if last {
                rows::remove_others(db, unit, &batches)?;
            }
            batches.into_iter().try_for_each(|batch| batch.apply(db))?;
            db.prepare_cached("UPDATE OR FAIL units SET derived = 0 WHERE id = ? AND derived < 0")?.execute([unit])?;
            checkpoint::save(db, unit, &tally, checkpoint)
        }))
    }
}
