//! Reads one changed file into the archive's kept data.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use adapters::{Log, SourceKind, Store};
use rusqlite::Connection;
use schema::{LogId, Role, Time};

use super::filter::ImportFilter;
use super::scan::Changed;
use crate::base::error::{Error, Result, bail};
use crate::store::archive::log_writer::{Incoming, LogWriter};
use crate::store::archive::{Sink, Write};
use crate::store::seen::{self, SeenFile, Sighting};

/// How long automatic syncs wait before they retry a file that could not be read.
const RETRY_AFTER_MILLIS: i64 = 60_000;

pub struct FileImport<'a> {
    pub db: &'a Connection,
    pub sink: Sink<'a>,
    pub filter: &'a ImportFilter,
    /// The logs that the current wave writes to. A second file with the same log is postponed to the next wave.
    pub claimed: &'a Mutex<HashSet<LogId>>,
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
    let file = adapters::open_file(path)?;
    Ok(if is_packed(path) { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) })
}

pub fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// A write that records the file as read, or as failed with `problem`.
pub fn note(file: &Changed, problem: Option<String>, retry: bool) -> Write {
    let retry = retry.then(|| Time::from_millis(Time::now().millis() + RETRY_AFTER_MILLIS)).flatten();
    let seen =
        SeenFile { path: file.path(), tool: file.adapter.id().to_owned(), stamp: file.source.stamp(), problem, retry };
    Write::new(0, move |db| seen::save_file(db, &seen))
}

impl FileImport<'_> {
    pub fn read(mut self) -> Result<Outcome> {
        let file = self.file;
        if let Some(error) = &file.source.listing_error {
            bail!("the folder cannot be listed, so any logs in it are missed: {error}");
        }
        let mut tokens = seen::tokens(self.db, &file.path())?;
        match file.adapter.identify(&file.source.path)? {
            Some(SourceKind::File(log)) => self.keep_file(&log, &mut tokens)?,
            Some(SourceKind::Store) => {
                let mut store = StoreImport { import: &mut self, unseen: &mut tokens, failure: None };
                let read = file.adapter.read_store(&file.source.path, &mut store);
                read.map_err(|error| store.failure.unwrap_or_else(|| error.into()))?;
            }
            Some(SourceKind::Unreadable(reason)) => self.outcome.unreadable = Some(reason),
            None => {}
        }
        let path = file.path();
        (self.sink)(Write::new(0, move |db| {
            tokens.into_keys().try_for_each(|log| seen::remove_sighting(db, &path, log))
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

    fn claim(&mut self, log: LogId) -> bool {
        let claimed = self.claimed.lock().is_ok_and(|mut claimed| claimed.insert(log));
        self.outcome.postponed |= !claimed;
        claimed
    }

    fn keep_file(&mut self, log: &Log, tokens: &mut HashMap<LogId, String>) -> Result<()> {
        let (incoming, path) = (self.incoming(log, false), &self.file.source.path);
        let known = tokens.remove(&incoming.id()).and_then(|generation| generation.parse().ok());
        let limit = self.filter.limit(incoming.id());
        if !(self.filter.admits(incoming.group()) || limit.is_some()) || !self.claim(incoming.id()) {
            return Ok(());
        }
        let mut writer = LogWriter::new(self.db, self.sink, incoming.clone())?;
        let may_append = self.file.same_file && log.role == Role::Transcript && !is_packed(path) && limit.is_none();
        let appended = match known.filter(|_| may_append) {
            Some(generation) => writer.append(&mut adapters::open_file(path)?, generation)?,
            None => None,
        };
        let kept = appended.map_or_else(|| writer.whole(open(path)?.take(limit.unwrap_or(u64::MAX))), Ok)?;
        self.outcome.new_bytes += kept.new_bytes;
        self.sighted(&incoming, kept.generation.to_string())
    }

    fn keep_rows(&mut self, log: &Log, token: &str, lines: &[u8]) -> Result<()> {
        let incoming = self.incoming(log, true);
        if self.filter.excludes(self.file.adapter, log, &incoming.path, lines) {
            let group = incoming.group();
            return (self.sink)(Write::new(0, move |db| seen::add_excluded(db, group)));
        }
        if self.claim(incoming.id()) {
            self.outcome.new_bytes += LogWriter::new(self.db, self.sink, incoming.clone())?.whole(lines)?.new_bytes;
            self.sighted(&incoming, token.to_owned())?;
        }
        Ok(())
    }

    fn sighted(&self, incoming: &Incoming, token: String) -> Result<()> {
        let is_whole = incoming.log.role < Role::Prompts;
        let sighting =
            Sighting { path: self.file.path(), log: incoming.id(), group: incoming.group(), token, is_whole };
        (self.sink)(Write::new(0, move |db| seen::save_sighting(db, &sighting)))
    }
}

/// Receives the sessions of a database or a shared file.
struct StoreImport<'a, 'b> {
    import: &'a mut FileImport<'b>,
    /// The tokens of the logs that the store held at the last sync and has not listed yet in this one.
    unseen: &'a mut HashMap<LogId, String>,
    /// Our own error, saved here because it loses its kind on the way back through the adapter.
    failure: Option<Error>,
}

impl Store for StoreImport<'_, '_> {
    fn wants(&mut self, log: &Log, token: &str) -> bool {
        let incoming = self.import.incoming(log, true);
        self.unseen.remove(&incoming.id()).is_none_or(|known| known != token)
            && self.import.filter.admits(incoming.group())
    }

    fn keep(&mut self, log: &Log, token: &str, lines: &[u8]) -> anyhow::Result<()> {
        Ok(self.import.keep_rows(log, token, lines).inspect_err(|error| self.failure = Some(error.clone()))?)
    }
}
