//! Merges the packs of other machines that this one has not merged yet, each in one transaction.

use anyhow::Result;

use super::format::Object;
use super::ledger::{self, NewEntry};
use super::link::Link;
use super::merge::{self, Outcome};
use super::pack::{self, Record};
use super::survey::{self, Peer};
use super::{Report, rows, tombstones};
use crate::archive::catalog::Catalog;
use crate::forget;
use crate::project::Projects;
use crate::sync::{self, Lock};

pub fn run(mut link: Link) -> Result<Report> {
    for peer in merge_all(&mut link)? {
        link.report.problems.extend(advice(&peer));
    }
    Ok(link.report)
}

/// The peer's faults, the last of them with what mends them.
pub fn advice(peer: &Peer) -> Vec<String> {
    let mut faults = peer.faults.clone();
    if let Some(last) = faults.last_mut().filter(|last| !last.contains("upgrade session-memory")) {
        *last += &format!(
            ". If it stays so, delete what is damaged and run `session-memory push` on {}, which sends it again",
            peer.machine()
        );
    }
    faults
}

/// Whatever was merged is derived, even if the store fails halfway.
pub fn merge_all(link: &mut Link) -> Result<Vec<Peer>> {
    let mut peers = survey::run(link)?;
    let archive = link.archive;
    let exclusions = archive.settings.config.exclude.join("\n");
    let mut pull = Pull { link, projects: Catalog::load(archive)?.projects, exclusions };
    let merged = peers.iter_mut().try_for_each(|peer| pull.merge_peer(peer));
    if link.report.packs > 0 {
        let lock = Lock::wait(archive)?;
        let derived = sync::sync(archive, &lock, &sync::Options { homes: Some(Vec::new()), ..Default::default() })?;
        (link.report.sessions_added, link.report.messages_added) = (derived.sessions_added, derived.messages_added);
        // A forgotten session's subagents are known for what they are only now.
        forget::finish(archive, &lock)?;
    }
    merged.map(|()| peers)
}

struct Pull<'a, 'b> {
    link: &'b mut Link<'a>,
    projects: Projects,
    exclusions: String,
}

impl Pull<'_, '_> {
    fn merge_peer(&mut self, peer: &mut Peer) -> Result<()> {
        let address = |name: &&String| self.link.store.address(&self.link.path(&peer.origin, name));
        let missing: Vec<_> = peer.missing().iter().map(|name| format!("{}: it is missing", address(name))).collect();
        peer.faults.extend(missing);
        let merged = ledger::entries(&self.link.archive.db, &peer.origin)?;
        let is_due = |pack: &&Object| {
            merged
                .get(&pack.name)
                .is_none_or(|entry| entry.partial.as_ref().is_some_and(|then| *then != self.exclusions))
        };
        let due: Vec<_> = peer.packs.iter().filter(is_due).cloned().collect();
        let progress = &self.link.options.progress;
        progress.set_length(progress.position() + due.iter().map(|pack| pack.size).sum::<u64>());
        for pack in &due {
            match self.link.read(&peer.origin, pack, pack::parse)? {
                Ok(records) => self.merge_pack(peer, pack, records)?,
                Err(fault) => peer.faults.push(format!("{fault:#}")),
            }
            progress.inc(pack.size);
        }
        Ok(())
    }

    fn merge_pack(&mut self, peer: &mut Peer, pack: &Object, mut records: Vec<Record>) -> Result<()> {
        let (link, archive) = (&*self.link, self.link.archive);
        let address = link.store.address(&link.path(&peer.origin, &pack.name));
        let mut faults = Vec::new();
        records
            .retain(|record| merge::check(record).map_err(|fault| faults.push(format!("{address}: {fault}"))).is_ok());
        let contents: Vec<_> = records.iter().map(Record::content).collect();
        let count = records.len();
        records.retain(|record| !self.is_excluded(record));
        let mut is_partial = records.len() < count;
        // A row is marked before it is there, so that no kill can make it pass for one of ours.
        ledger::write(archive, |_| {
            records.iter().filter_map(Record::row_id).try_for_each(|id| rows::note_pulled(archive, id, &peer.origin))
        })?;
        let added = ledger::write(archive, |db| {
            // Read under the lock, as `forget` may have run since the pull began.
            let (forgotten, mut added) = (tombstones::hashes(archive)?, 0);
            let recorded = archive.recorded.unchecked_transaction()?;
            for record in records.iter().filter(|record| !record.content().is_among(&forgotten)) {
                match record {
                    Record::Event(event) => added += event.insert(&recorded)?,
                    Record::Resolution(verdict) => added += verdict.insert(&recorded)?,
                    Record::Piece(piece) if piece.stream.origin == link.origin => {}
                    Record::Piece(piece) => match merge::piece(db, piece)? {
                        Outcome::Merged => {}
                        Outcome::AfterGap => is_partial = true,
                        Outcome::Refused(why) => faults.push(format!("{address}: {}: {why}", piece.stream.path)),
                    },
                }
            }
            recorded.commit()?;
            // In a whole and finished push, a later pack fills any gap. In another, this pack may be needed again.
            let is_indexed = peer.index.as_ref().is_some_and(|index| index.packs.contains(&pack.name));
            if faults.is_empty() && (!is_partial || (is_indexed && peer.faults.is_empty())) {
                let (target, origin, partial) =
                    (&link.report.target, &peer.origin, is_partial.then_some(&*self.exclusions));
                NewEntry { target, origin, object: pack, unpacked: 0, partial, contents: &contents }.add(db)?;
            }
            Ok(added)
        })?;
        faults.dedup();
        peer.faults.extend(faults);
        self.link.report.records_added += added as u64;
        self.link.report.packs += 1;
        Ok(())
    }

    fn is_excluded(&self, record: &Record) -> bool {
        match record {
            Record::Event(event) => event.is_excluded(&self.projects),
            Record::Resolution(_) => false,
            Record::Piece(piece) => piece.stream.folder.as_ref().is_some_and(|folder| {
                let project = self.projects.on(&piece.stream.machine, folder, piece.stream.remote.as_deref());
                self.projects.excludes(folder, &project)
            }),
        }
    }
}
