//! Reads one changed file into the archive's kept data.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use adapters::{Log, Reading, Store};
use anyhow::Result;
use rusqlite::Connection;
use schema::{Role, Time};

use super::admit::Admission;
use super::scan::Changed;
use crate::archive::keep::{Incoming, Keeper};
use crate::archive::{Sink, Write};

/// How long a file that could not be read is left alone by syncs that nobody asked for.
const RETRY_AFTER_MILLIS: i64 = 60_000;

pub struct Reader<'a> {
    pub db: &'a Connection,
    pub sink: Sink<'a>,
    pub admission: &'a Admission,
    /// The logs that are being written in this transaction. A second copy of one must wait for the next.
    pub claimed: &'a Mutex<HashSet<i64>>,
    pub machine: &'a str,
    pub file: &'a Changed,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Outcome {
    pub new_bytes: u64,
    pub postponed: bool,
    /// Why the file's history cannot be read, if it never can.
    pub unreadable: Option<&'static str>,
}

pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    let file = File::open(path)?;
    Ok(if is_packed(path) { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) })
}

fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// Notes the file as read, or as failed with `problem`.
pub fn note(file: &Changed, problem: Option<String>, retry: bool) -> Write {
    let (path, tool, stamp) = (file.path(), file.adapter.id(), file.source.stamp());
    let retry = retry.then(|| Time::now().millis() + RETRY_AFTER_MILLIS);
    Write::new(0, move |db| {
        db.prepare_cached("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)")?
            .execute((path, tool, stamp, problem, retry))?;
        Ok(())
    })
}

impl Reader<'_> {
    pub fn read(mut self) -> Result<Outcome> {
        let file = self.file;
        let mut query = self.db.prepare_cached("SELECT log, token FROM sightings WHERE path = ?")?;
        let mut tokens: HashMap<i64, String> =
            query.query_map([file.path()], |row| row.try_into())?.collect::<Result<_, _>>()?;
        match file.adapter.identify(&file.source.path)? {
            Some(Reading::File(log)) => self.keep_file(&log, &mut tokens)?,
            Some(Reading::Store) => {
                file.adapter.read_store(&file.source.path, &mut Sessions { reader: &mut self, unseen: &mut tokens })?
            }
            Some(Reading::Unreadable(reason)) => self.outcome.unreadable = Some(reason),
            None => {}
        }
        let path = file.path();
        (self.sink)(Write::new(0, move |db| {
            let mut delete = db.prepare_cached("DELETE FROM sightings WHERE path = ? AND log = ?")?;
            Ok(tokens.keys().try_for_each(|log| delete.execute((&path, log)).map(drop))?)
        }))?;
        if !self.outcome.postponed {
            (self.sink)(note(file, self.outcome.unreadable.map(str::to_owned), false))?;
        }
        Ok(self.outcome)
    }

    fn incoming(&self, log: &Log, rows: bool) -> Incoming {
        let usual = &self.file.usual_path;
        Incoming {
            tool: self.file.adapter.id().to_owned(),
            log: log.clone(),
            path: usual.strip_suffix(".zst").unwrap_or(usual).to_owned(),
            rows,
            machine: self.machine.to_owned(),
            modified_at: self.file.source.modified.into(),
        }
    }

    fn claim(&mut self, log: i64) -> bool {
        let claimed = self.claimed.lock().is_ok_and(|mut claimed| claimed.insert(log));
        self.outcome.postponed |= !claimed;
        claimed
    }

    fn keep_file(&mut self, log: &Log, tokens: &mut HashMap<i64, String>) -> Result<()> {
        let (incoming, path) = (self.incoming(log, false), &self.file.source.path);
        let known = tokens.remove(&incoming.id()).and_then(|generation| generation.parse().ok());
        if !self.admission.admits(incoming.unit()) || !self.claim(incoming.id()) {
            return Ok(());
        }
        let mut keeper = Keeper::new(self.db, self.sink, incoming.clone())?;
        let appended = match known.filter(|_| self.file.same_file && log.role == Role::Transcript && !is_packed(path)) {
            Some(generation) => keeper.append(&mut File::open(path)?, generation)?,
            None => None,
        };
        let kept = appended.map_or_else(|| keeper.whole(open(path)?), Ok)?;
        self.outcome.new_bytes += kept.new_bytes;
        self.sighted(&incoming, kept.generation.to_string())
    }

    fn sighted(&self, incoming: &Incoming, token: String) -> Result<()> {
        let row = (self.file.path(), incoming.id(), incoming.unit(), token, incoming.log.role < Role::Prompts);
        (self.sink)(Write::new(0, move |db| {
            db.prepare_cached("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
            Ok(())
        }))
    }
}

/// Receives the sessions of a database or a shared file.
struct Sessions<'a, 'b> {
    reader: &'a mut Reader<'b>,
    /// The tokens of the logs that the store held last time and has not yet named this time.
    unseen: &'a mut HashMap<i64, String>,
}

impl Store for Sessions<'_, '_> {
    fn wants(&mut self, log: &Log, token: &str) -> bool {
        let incoming = self.reader.incoming(log, true);
        self.unseen.remove(&incoming.id()).is_none_or(|known| known != token)
            && self.reader.admission.admits(incoming.unit())
    }

    fn keep(&mut self, log: &Log, token: &str, lines: &[u8]) -> Result<()> {
        let reader = &mut *self.reader;
        let incoming = reader.incoming(log, true);
        if reader.admission.excludes(reader.file.adapter, log, &incoming.path, lines) {
            return (reader.sink)(Admission::remember(incoming.unit()));
        }
        if reader.claim(incoming.id()) {
            reader.outcome.new_bytes += Keeper::new(reader.db, reader.sink, incoming.clone())?.whole(lines)?.new_bytes;
            reader.sighted(&incoming, token.to_owned())?;
        }
        Ok(())
    }
}
