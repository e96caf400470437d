//! Chooses what this machine pushes: what it read, recorded or took over, less what is forgotten or excluded.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rusqlite::Row;
use schema::Time;

use super::coverage::{Content, Coverage};
use super::format::Folder;
use super::pack::{Base, Piece, Record, Stream, block_around};
use super::rows::{self, Event, Resolution};
use super::tombstones;
use crate::archive::Archive;
use crate::archive::catalog::Catalog;
use crate::archive::packing::compress;
use crate::archive::raw::Raw;

const GENERATIONS: &str = "
    SELECT tool, key, name, coalesce(origin, ?1), coalesce(turn, generation) AS nth, role, rows,
           coalesce(generations.path, logs.path), iif(origin IS NULL, logs.hint, generations.hint),
           machine, created_at, modified_at, read_at, coalesce(sent_at, ?2), generation, size
    FROM generations JOIN logs ON logs.id = log JOIN units ON units.id = unit
    WHERE origin IS NULL OR origin IN adopted
    ORDER BY unit, log, origin, nth";

pub struct Outgoing<'a> {
    archive: &'a Archive,
    origin: String,
    catalog: Catalog,
    /// Units and recorded events that stay here.
    withheld: HashSet<i64>,
}

/// A generation that the target does not have in full.
pub struct Unsent {
    pub stream: Stream,
    number: u32,
    pub size: u64,
    /// The turn and the number of the same origin's generation before it.
    previous: Option<(u32, u32)>,
}

impl<'a> Outgoing<'a> {
    pub fn load(archive: &'a Archive, origin: &str) -> Result<Self> {
        let (catalog, mut withheld) = (Catalog::load(archive)?, tombstones::hashes(archive)?);
        if !archive.settings.config.exclude.is_empty() {
            // A log that no session shows may be of any project, so it stays too.
            let shown: HashSet<_> = catalog.sessions.iter().map(|session| session.unit).collect();
            let mut query = archive.db.prepare("SELECT id FROM units UNION SELECT unit FROM excluded")?;
            let units = query.query_map([], |row| row.get(0))?.collect::<Result<HashSet<i64>, _>>()?;
            withheld.extend(units.difference(&shown));
            let events = Event::all(archive)?.into_iter().filter(|event| event.is_excluded(&catalog.projects));
            withheld.extend(events.map(|event| rows::content(&event.id, None, None).item));
        }
        Ok(Self { archive, origin: origin.to_owned(), catalog, withheld })
    }

    pub fn rows(&self, coverage: &Coverage) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for event in Event::all(self.archive)? {
            records.extend(rows::is_ours(self.archive, &event.id)?.then(|| Record::Event(event.into())));
        }
        for verdict in Resolution::all(self.archive)? {
            records.extend(rows::is_ours(self.archive, &verdict.id)?.then(|| Record::Resolution(verdict.into())));
        }
        records.retain(|record| self.is_due(&record.content(), coverage));
        Ok(records)
    }

    pub fn generations(&self, coverage: &Coverage) -> Result<Vec<Unsent>> {
        let sessions: HashMap<_, _> = self.catalog.sessions.iter().map(|session| (session.unit, session)).collect();
        let mut query = self.archive.db.prepare(GENERATIONS)?;
        let mut rows = query.query((&self.origin, Time::now()))?;
        let (mut unsent, mut last) = (Vec::new(), None);
        while let Some(row) = rows.next()? {
            let (mut stream, number, size) = (stream(row)?, row.get(14)?, row.get(15)?);
            let chain = (stream.log(), stream.origin.clone());
            let before = last.replace((chain.clone(), (stream.turn, number)));
            let previous = before.filter(|(of, _)| *of == chain).map(|(_, previous)| previous);
            let (unit, item, version) = (stream.unit(), stream.item(stream.turn), stream.version());
            if self.is_due(&Content { unit: Some(unit), item, end: size, version, ..Content::default() }, coverage) {
                if let Some((session, cwd)) = sessions.get(&unit).and_then(|&one| Some((one, one.cwd.as_ref()?))) {
                    stream.remote = self.catalog.projects.on(&session.machine, cwd, session.remote.as_deref()).remote;
                    stream.folder = Some(cwd.clone());
                }
                unsent.push(Unsent { stream, number, size, previous });
            }
        }
        Ok(unsent)
    }

    /// Only those in which a pushed session ran, so that no path outlives its forgotten sessions.
    pub fn folders(&self) -> Result<Vec<Folder>> {
        let used: HashSet<_> = self.catalog.sessions.iter().filter_map(|session| session.cwd.as_ref()).collect();
        let mut query = self.archive.db.prepare(
            "SELECT ?1, ?2, path, root, remote, certain FROM folders UNION ALL
             SELECT origin, machine, path, root, remote, certain FROM pulled_folders WHERE origin IN adopted
             ORDER BY 1, 3",
        )?;
        let rows = query.query_map([&self.origin, &self.archive.settings.machine()], |row| {
            let (origin, machine, path, root, remote, certain) = row.try_into()?;
            Ok(Folder { origin, machine, path, root, remote, certain })
        })?;
        let mut folders = rows.collect::<Result<Vec<_>, _>>()?;
        folders.retain(|folder| used.contains(&folder.path));
        Ok(folders)
    }

    fn is_due(&self, content: &Content, coverage: &Coverage) -> bool {
        !content.is_among(&self.withheld) && !coverage.has(content)
    }
}

fn stream(row: &Row) -> rusqlite::Result<Stream> {
    let (tool, key, name, origin, turn, role, rows, path, hint, machine, created_at, modified_at, read_at, sent_at) =
        row.try_into()?;
    #[rustfmt::skip]
    let stream = Stream {
        tool, key, name, origin, turn, role, rows, path, hint, machine, created_at, modified_at, read_at, sent_at,
        folder: None, remote: None,
    };
    Ok(stream)
}

impl Unsent {
    /// How many of its bytes the target has.
    pub fn sent(&self, coverage: &Coverage) -> u64 {
        coverage.reach(self.stream.item(self.stream.turn))
    }

    /// From where the target's bytes end, to the end of that block.
    pub fn next_piece(&self, archive: &Archive, coverage: &Coverage) -> Result<Piece> {
        let (log, mut raw, start) = (self.stream.log(), Raw::new(&archive.db), self.sent(coverage));
        let block = block_around(start);
        let end = self.size.min(block.end);
        let bytes = raw.read(log, self.number, block.start..end)?;
        let (mut base, mut prefix) = (None, Vec::new());
        if let Some((turn, number)) = self.previous.filter(|_| start == block.start) {
            let end = coverage.reach(self.stream.item(turn)).min(block.end);
            // A damaged base must not stand in the way of sending good bytes.
            prefix = raw.read(log, number, block.start..end).unwrap_or_default();
            base = (!prefix.is_empty()).then_some(Base { turn, end });
        }
        let data = compress(&bytes[(start - block.start) as usize..], &prefix)?;
        let hash = blake3::hash(&bytes).to_string();
        Ok(Piece { stream: self.stream.clone(), start, end, hash, base, length: data.len(), data })
    }
}
