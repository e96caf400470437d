//! Brings this machine's prefix up to date. An object is deleted only after its replacement and a new index are
//! written.

use std::collections::HashSet;

use schema::Time;

use super::connection::TargetConnection;
use super::coverage::{Content, Coverage};
use super::format::{self, Index, Kind, Object};
use super::manifest::{self, KnownObject, NewObject};
use super::outgoing::{Outgoing, Unsent};
use super::pack::{self, Pack, Record};
use super::{Report, survey, tombstones};
use crate::base::error::Result;

/// A pack is sent once it has this many bytes.
const FULL_PACK: usize = 4 << 20;

/// A scheduled push leaves a small pack every few minutes. This many of them in a row are joined into one.
const JOINED: usize = 32;
const SMALL_PACK: usize = 256 << 10;

/// One of our objects on the target.
#[derive(Clone)]
struct Own {
    object: Object,
    known: KnownObject,
}

pub struct Push<'a, 'b> {
    pub connection: &'b mut TargetConnection<'a>,
    outgoing: Outgoing<'a>,
    forgotten: HashSet<i64>,
    /// Our packs on the target, in the order in which they are merged.
    packs: Vec<Own>,
    index: Option<Own>,
    /// Objects to delete once the new index is written.
    retired: Vec<Object>,
    next_number: u32,
    coverage: Coverage,
    /// The next pack, not yet sent.
    filling: Pack,
}

pub fn run(mut connection: TargetConnection) -> Result<Report> {
    for peer in survey::run(&mut connection)? {
        peer.faults.iter().for_each(|fault| (connection.options.tell)(&fault.to_string()));
    }
    Push::start(&mut connection)?.finish()?;
    Ok(connection.report)
}

impl<'a, 'b> Push<'a, 'b> {
    /// Finds out what the prefix holds, and takes out of it what is forgotten.
    pub fn start(connection: &'b mut TargetConnection<'a>) -> Result<Self> {
        let (archive, listed) =
            (connection.archive, connection.listed.get(&connection.origin).cloned().unwrap_or_default());
        let mut known_objects = manifest::known_objects(&archive.db, &connection.origin)?;
        let mut push = Self {
            outgoing: Outgoing::load(archive, &connection.origin)?,
            forgotten: tombstones::hashes(archive)?,
            packs: Vec::new(),
            index: None,
            retired: Vec::new(),
            next_number: listed.last().map_or(0, |last| last.number + 1),
            coverage: Coverage::default(),
            filling: Pack::default(),
            connection,
        };
        for object in listed {
            let Some(known) = known_objects.remove(&object.name) else { continue };
            match (Own { object, known }) {
                own if own.known.retired || own.known.size != own.object.size => push.retire(own)?,
                own if own.object.kind == Kind::Pack => push.packs.push(own),
                own => push.supersede_index(own)?,
            }
        }
        // The index comes first, so that a first push that is cut short does not look damaged to other machines.
        if push.index.is_none() {
            push.write_index()?;
        }
        for own in push.packs.clone() {
            if manifest::contents(&archive.db, own.known.id)?.iter().any(|content| content.is_among(&push.forgotten)) {
                push.rewrite(&[own])?;
            }
        }
        for own in &push.packs {
            manifest::contents(&archive.db, own.known.id)?.iter().for_each(|content| push.coverage.add(content));
        }
        Ok(push)
    }

    /// Sends what the prefix lacks, then the index, and deletes what is no longer needed.
    pub fn finish(mut self) -> Result<()> {
        self.outgoing.rows(&self.coverage)?.iter().try_for_each(|record| self.send(record))?;
        let unsent = self.outgoing.generations(&self.coverage)?;
        self.connection.options.progress.set_length(unsent.iter().map(|one| one.size - one.sent(&self.coverage)).sum());
        unsent.iter().try_for_each(|generation| self.send_generation(generation))?;
        self.flush()?;
        let (packs, is_small) = (self.packs.clone(), |own: &Own| own.known.unpacked < SMALL_PACK);
        for small in packs.split(|own| !is_small(own)).flat_map(|run| run.chunks_exact(JOINED)) {
            self.rewrite(small)?;
        }
        self.write_index()?;
        let connection = &*self.connection;
        self.retired.iter().try_for_each(|object| connection.delete(&connection.origin, object))?;
        connection.store.delete_stray_copies(&connection.prefix(&connection.origin))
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
        if self.forgotten.contains(&unsent.generation.group().0) {
            return Ok(());
        }
        loop {
            let piece = match unsent.next_piece(self.connection.archive, &self.coverage) {
                Ok(piece) => piece,
                Err(error) => {
                    let problem = format!("{}: {error}; run `session-memory doctor --deep`", unsent.generation.path);
                    self.connection.report.problems.push(problem);
                    return Ok(());
                }
            };
            let is_last = piece.end == unsent.size;
            self.connection.options.progress.inc(piece.end - piece.start);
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

    /// Replaces the `old` packs with one, leaving out what is forgotten. It is made from those packs and not from the
    /// archive, so that it keeps what has been excluded or damaged here since.
    fn rewrite(&mut self, old: &[Own]) -> Result<()> {
        let (origin, mut pack) = (self.connection.origin.clone(), Pack::default());
        for Own { object, .. } in old {
            let (path, sealed) =
                (self.connection.path(&origin, &object.name), self.connection.download(&origin, object)?);
            // What a damaged pack held is then missing from the prefix, and so is sent again.
            let records = format::open(&self.connection.key, &path, &sealed).and_then(|body| pack::parse(&body));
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
            self.connection.report.packs += 1;
        }
        Ok(())
    }

    /// Does nothing if the index that is there says the same.
    fn write_index(&mut self) -> Result<()> {
        let (archive, target, origin) =
            (self.connection.archive, self.connection.report.target.clone(), self.connection.origin.clone());
        let index = Index {
            machine: archive.settings.machine(),
            written_at: Time::now(),
            packs: self.packs.iter().map(|own| own.object.name.clone()).collect(),
            adopted: manifest::adopted(&archive.db)?,
            tombstones: crate::store::tombstones::all(archive)?,
            folders: self.outgoing.folders()?,
        };
        if let (Some(own), Some((name, last))) =
            (&self.index, manifest::known_indexes(&archive.db, &target)?.remove(&origin))
            && own.object.name == name
            && index == (Index { written_at: index.written_at, ..last })
        {
            return Ok(());
        }
        let object = Object::new(Kind::Index, self.take_number())?;
        let own = self.upload(object, &serde_json::to_vec(&index)?, &[])?;
        manifest::write(archive, |db| manifest::remember_index(db, &target, &origin, &own.object.name, &index))?;
        self.supersede_index(own)
    }

    fn supersede_index(&mut self, newer: Own) -> Result<()> {
        self.index.replace(newer).map_or(Ok(()), |older| self.retire(older))
    }

    /// The manifest is written first, so that after a kill no object of ours can be taken for another writer's.
    fn upload(&mut self, mut object: Object, body: &[u8], contents: &[Content]) -> Result<Own> {
        let connection = &mut *self.connection;
        let path = connection.path(&connection.origin, &object.name);
        let sealed = format::seal(&connection.key, &path, body)?;
        object.size = sealed.len() as u64;
        let (target, origin) = (&connection.report.target, &connection.origin);
        let known = NewObject { target, origin, object: &object, unpacked: body.len(), partial: None, contents };
        let known = manifest::write(connection.archive, |db| known.add(db))?;
        connection.store.put(&path, sealed)?;
        connection.report.bytes_sent += object.size;
        Ok(Own { object, known })
    }

    fn retire(&mut self, own: Own) -> Result<()> {
        manifest::write(self.connection.archive, |db| manifest::retire(db, own.known.id))?;
        self.packs.retain(|other| other.known.id != own.known.id);
        self.retired.push(own.object);
        Ok(())
    }

    fn take_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number - 1
    }
}
