//! Brings this machine's prefix up to date. Nothing is deleted before what replaces it, and a new index, are there.

use std::collections::HashSet;

use anyhow::Result;
use schema::Time;

use super::coverage::{Content, Coverage};
use super::format::{self, Index, Kind, Object};
use super::ledger::{self, Entry, NewEntry};
use super::link::Link;
use super::outgoing::{Outgoing, Unsent};
use super::pack::{self, Pack, Record};
use super::{Report, survey, tombstones};

/// A pack is sent once it has this many bytes.
const FULL_PACK: usize = 4 << 20;

/// A scheduled push leaves a small pack every few minutes. This many of them in a row are joined into one.
const JOINED: usize = 32;
const SMALL_PACK: usize = 256 << 10;

/// One of our objects on the target.
#[derive(Clone)]
struct Own {
    object: Object,
    entry: Entry,
}

pub struct Push<'a, 'b> {
    pub link: &'b mut Link<'a>,
    outgoing: Outgoing<'a>,
    forgotten: HashSet<i64>,
    /// In order.
    packs: Vec<Own>,
    index: Option<Own>,
    retired: Vec<Object>,
    next_number: u32,
    coverage: Coverage,
    filling: Pack,
}

pub fn run(mut link: Link) -> Result<Report> {
    for peer in survey::run(&mut link)? {
        peer.faults.iter().for_each(|fault| (link.options.tell)(fault));
    }
    Push::start(&mut link)?.finish()?;
    Ok(link.report)
}

impl<'a, 'b> Push<'a, 'b> {
    /// Finds out what the prefix holds, and takes out of it what is forgotten.
    pub fn start(link: &'b mut Link<'a>) -> Result<Self> {
        let (archive, listed) = (link.archive, link.listed.get(&link.origin).cloned().unwrap_or_default());
        let mut entries = ledger::entries(&archive.db, &link.origin)?;
        let mut push = Self {
            outgoing: Outgoing::load(archive, &link.origin)?,
            forgotten: tombstones::hashes(archive)?,
            packs: Vec::new(),
            index: None,
            retired: Vec::new(),
            next_number: listed.last().map_or(0, |last| last.number + 1),
            coverage: Coverage::default(),
            filling: Pack::default(),
            link,
        };
        for object in listed {
            let Some(entry) = entries.remove(&object.name) else { continue };
            match (Own { object, entry }) {
                own if own.entry.retired || own.entry.size != own.object.size => push.retire(own)?,
                own if own.object.kind == Kind::Pack => push.packs.push(own),
                own => push.supersede_index(own)?,
            }
        }
        // A first push that is cut short then looks like no fault to a reader.
        if push.index.is_none() {
            push.write_index()?;
        }
        for own in push.packs.clone() {
            if ledger::contents(&archive.db, own.entry.id)?.iter().any(|content| content.is_among(&push.forgotten)) {
                push.rewrite(&[own])?;
            }
        }
        for own in &push.packs {
            ledger::contents(&archive.db, own.entry.id)?.iter().for_each(|content| push.coverage.add(content));
        }
        Ok(push)
    }

    /// Sends what the prefix lacks, then the index, and deletes what is no longer needed.
    pub fn finish(mut self) -> Result<()> {
        self.outgoing.rows(&self.coverage)?.iter().try_for_each(|record| self.send(record))?;
        let unsent = self.outgoing.generations(&self.coverage)?;
        self.link.options.progress.set_length(unsent.iter().map(|one| one.size - one.sent(&self.coverage)).sum());
        unsent.iter().try_for_each(|generation| self.send_generation(generation))?;
        self.flush()?;
        let (packs, is_small) = (self.packs.clone(), |own: &Own| own.entry.unpacked < SMALL_PACK);
        for small in packs.split(|own| !is_small(own)).flat_map(|run| run.chunks_exact(JOINED)) {
            self.rewrite(small)?;
        }
        self.write_index()?;
        let link = &*self.link;
        self.retired.iter().try_for_each(|object| link.delete(&link.origin, object))?;
        link.store.delete_unfinished(&link.prefix(&link.origin))
    }

    /// Adds a record to the next pack, unless the prefix has it or it is forgotten.
    pub fn send(&mut self, record: &Record) -> Result<()> {
        let content = record.content();
        if self.coverage.has(&content) || content.is_among(&self.forgotten) {
            return Ok(());
        }
        self.coverage.add(&content);
        self.filling.add(record)?;
        if self.filling.body.len() >= FULL_PACK { self.flush() } else { Ok(()) }
    }

    fn send_generation(&mut self, unsent: &Unsent) -> Result<()> {
        if self.forgotten.contains(&unsent.stream.unit()) {
            return Ok(());
        }
        loop {
            let piece = match unsent.next_piece(self.link.archive, &self.coverage) {
                Ok(piece) => piece,
                Err(error) => {
                    let problem = format!("{}: {error:#}; run `session-memory doctor --deep`", unsent.stream.path);
                    self.link.report.problems.push(problem);
                    return Ok(());
                }
            };
            let is_last = piece.end == unsent.size;
            self.link.options.progress.inc(piece.end - piece.start);
            self.send(&Record::Piece(piece.into()))?;
            if is_last {
                return Ok(());
            }
        }
    }

    fn flush(&mut self) -> Result<()> {
        let (pack, number) = (std::mem::take(&mut self.filling), self.take_number());
        self.add_pack(&pack, number)
    }

    /// Puts one pack, without what is forgotten, in the place of these. It is made from them and not from the
    /// archive, so that it keeps what has been excluded or damaged here since.
    fn rewrite(&mut self, old: &[Own]) -> Result<()> {
        let (origin, mut pack) = (self.link.origin.clone(), Pack::default());
        for Own { object, .. } in old {
            let (path, sealed) = (self.link.path(&origin, &object.name), self.link.download(&origin, object)?);
            // What a damaged pack held is then missing from the prefix, and so is sent again.
            let records = format::open(&self.link.key, &path, &sealed).and_then(|body| pack::parse(&body));
            let wanted = records.iter().flatten().filter(|record| !record.content().is_among(&self.forgotten));
            wanted.into_iter().try_for_each(|record| pack.add(record))?;
        }
        self.add_pack(&pack, old[0].object.number)?;
        old.iter().try_for_each(|own| self.retire(own.clone()))
    }

    fn add_pack(&mut self, pack: &Pack, number: u32) -> Result<()> {
        if !pack.body.is_empty() {
            let own = self.upload(Object::new(Kind::Pack, number)?, &pack.body, &pack.contents)?;
            let place = self.packs.partition_point(|other| other.object.name < own.object.name);
            self.packs.insert(place, own);
            self.link.report.packs += 1;
        }
        Ok(())
    }

    /// Does nothing if the index that is there says the same.
    fn write_index(&mut self) -> Result<()> {
        let (archive, target, origin) = (self.link.archive, self.link.report.target.clone(), self.link.origin.clone());
        let mut adopted = archive.db.prepare("SELECT origin FROM adopted")?;
        let index = Index {
            machine: archive.settings.machine(),
            written_at: Time::now(),
            packs: self.packs.iter().map(|own| own.object.name.clone()).collect(),
            adopted: adopted.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?,
            tombstones: tombstones::all(archive)?,
            folders: self.outgoing.folders()?,
        };
        if let (Some(own), Some((name, last))) =
            (&self.index, survey::known_indexes(&archive.db, &target)?.remove(&origin))
            && own.object.name == name
            && index == (Index { written_at: index.written_at, ..last })
        {
            return Ok(());
        }
        let object = Object::new(Kind::Index, self.take_number())?;
        let own = self.upload(object, &serde_json::to_vec(&index)?, &[])?;
        ledger::write(archive, |db| survey::remember_index(db, &target, &origin, &own.object.name, &index))?;
        self.supersede_index(own)
    }

    fn supersede_index(&mut self, newer: Own) -> Result<()> {
        self.index.replace(newer).map_or(Ok(()), |older| self.retire(older))
    }

    /// The ledger is written first, so that after a kill no object of ours can pass for another writer's.
    fn upload(&mut self, mut object: Object, body: &[u8], contents: &[Content]) -> Result<Own> {
        let link = &mut *self.link;
        let path = link.path(&link.origin, &object.name);
        let sealed = format::seal(&link.key, &path, body)?;
        object.size = sealed.len() as u64;
        let (target, origin) = (&link.report.target, &link.origin);
        let entry = NewEntry { target, origin, object: &object, unpacked: body.len(), partial: None, contents };
        let entry = ledger::write(link.archive, |db| entry.add(db))?;
        link.store.put(&path, sealed)?;
        link.report.bytes_sent += object.size;
        Ok(Own { object, entry })
    }

    fn retire(&mut self, own: Own) -> Result<()> {
        ledger::write(self.link.archive, |db| ledger::retire(db, own.entry.id))?;
        self.packs.retain(|other| other.entry.id != own.entry.id);
        self.retired.push(own.object);
        Ok(())
    }

    fn take_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number - 1
    }
}
