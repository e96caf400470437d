//! Merges the packs of other machines that this one has not merged yet, each in one transaction.

use super::connection::TargetConnection;
use super::format::Object;
use super::manifest::{self, NewObject};
use super::merge::{self, Outcome};
use super::pack::{self, Record};
use super::survey::{self, Peer};
use super::{Report, recover, tombstones};
use crate::base::error::{Error, ErrorKind, Result, failure};
use crate::ingest::{purge, sync};
use crate::store::archive::pulled::SharedGeneration;
use crate::store::lock::Lock;
use crate::store::project::{Location, Projects};

pub fn run(mut connection: TargetConnection) -> Result<Report> {
    for peer in merge_all(&mut connection)? {
        connection.report.problems.extend(advice(&peer));
    }
    recover::lost_rows(&mut connection)?;
    if connection.report.problems.is_empty() {
        connection.archive.accept_losses()?;
    }
    Ok(connection.report)
}

/// The peer's faults as messages. The last one also says how to mend them.
pub fn advice(peer: &Peer) -> Vec<String> {
    let mut faults: Vec<_> = peer.faults.iter().map(Error::to_string).collect();
    let needs_upgrade = peer.faults.last().is_some_and(|last| last.kind() == ErrorKind::NewerFormat);
    if let Some(last) = faults.last_mut().filter(|_| !needs_upgrade) {
        *last += &format!(
            ". If it stays so, delete what is damaged and run `session-memory push` on {}, which sends it again",
            peer.machine()
        );
    }
    faults
}

/// Merges every peer's new packs. Whatever was merged is derived, even if the target fails halfway.
pub fn merge_all(connection: &mut TargetConnection) -> Result<Vec<Peer>> {
    let mut peers = survey::run(connection)?;
    let archive = connection.archive;
    let exclusions = archive.settings.config.exclude.join("\n");
    let mut pull = Pull { connection, projects: Projects::load(archive)?, exclusions };
    let merged = peers.iter_mut().try_for_each(|peer| pull.merge_peer(peer));
    if connection.report.packs > 0 {
        let lock = Lock::wait(archive)?;
        let derived = sync::sync(archive, &lock, &sync::Options::without_logs())?;
        (connection.report.sessions_added, connection.report.messages_added) =
            (derived.sessions_added, derived.messages_added);
        // Only deriving shows which pulled sessions are subagents of a forgotten one.
        purge::finish(archive, &lock)?;
    }
    merged.map(|()| peers)
}

struct Pull<'a, 'b> {
    connection: &'b mut TargetConnection<'a>,
    projects: Projects,
    /// The `exclude` setting as one text, to compare with `KnownObject::partial`.
    exclusions: String,
}

impl Pull<'_, '_> {
    fn merge_peer(&mut self, peer: &mut Peer) -> Result<()> {
        let address = |name: &&String| self.connection.store.address(&self.connection.path(&peer.origin, name));
        let missing: Vec<_> = peer.missing().iter().map(|name| failure!("{}: it is missing", address(name))).collect();
        peer.faults.extend(missing);
        let merged = manifest::known_objects(&self.connection.archive.db, &peer.origin)?;
        let is_due = |pack: &&Object| {
            merged
                .get(&pack.name)
                .is_none_or(|known| known.partial.as_ref().is_some_and(|then| *then != self.exclusions))
        };
        let due: Vec<_> = peer.packs.iter().filter(is_due).cloned().collect();
        let progress = &self.connection.options.progress;
        progress.set_length(progress.position() + due.iter().map(|pack| pack.size).sum::<u64>());
        for pack in &due {
            match self.connection.read(&peer.origin, pack, pack::parse)? {
                Ok(records) => self.merge_pack(peer, pack, records)?,
                Err(fault) => peer.faults.push(fault),
            }
            progress.inc(pack.size);
        }
        Ok(())
    }

    fn merge_pack(&mut self, peer: &mut Peer, pack: &Object, mut records: Vec<Record>) -> Result<()> {
        let (connection, archive) = (&*self.connection, self.connection.archive);
        let address = connection.store.address(&connection.path(&peer.origin, &pack.name));
        let mut faults = Vec::new();
        records.retain(|record| merge::check(record).map_err(|fault| faults.push(fault.context(&address))).is_ok());
        let contents: Vec<_> = records.iter().map(Record::content).collect();
        let count = records.len();
        let mut excluded =
            records.iter().map(|record| self.is_excluded(record)).collect::<Result<Vec<_>>>()?.into_iter();
        records.retain(|_| excluded.next() == Some(false));
        let mut is_partial = records.len() < count;
        // A row is marked as pulled before it is inserted, so that after a kill it cannot be taken for one of ours.
        manifest::write(archive, |_| {
            records
                .iter()
                .filter_map(Record::row_id)
                .try_for_each(|id| manifest::note_pulled_row(archive, id, &peer.origin))
        })?;
        let added = manifest::write(archive, |db| {
            // Read under the lock, as `forget` may have run since the pull began.
            let (forgotten, mut added) = (tombstones::hashes(archive)?, 0);
            let recorded = archive.recorded.unchecked_transaction()?;
            for record in records.iter().filter(|record| !record.content().is_among(&forgotten)) {
                match record {
                    Record::Event(event) => added += u64::from(event.row.insert(&recorded)?),
                    Record::Resolution(verdict) => added += u64::from(verdict.row.insert(&recorded)?),
                    Record::Piece(piece) if piece.generation.origin == connection.origin => {}
                    Record::Piece(piece) => match merge::piece(db, piece)? {
                        Outcome::Merged => {}
                        Outcome::AfterGap => is_partial = true,
                        Outcome::Refused(why) => faults.push(failure!("{address}: {}: {why}", piece.generation.path)),
                    },
                }
            }
            recorded.commit()?;
            // A pack that left a gap counts as merged only if the peer's push is complete and sound, as a later pack
            // then fills the gap. Otherwise it is read again by the next pull.
            let is_indexed = peer.index.as_ref().is_some_and(|index| index.packs.contains(&pack.name));
            if faults.is_empty() && (!is_partial || (is_indexed && peer.faults.is_empty())) {
                let (target, origin, partial) =
                    (&connection.report.target, &peer.origin, is_partial.then_some(&*self.exclusions));
                NewObject { target, origin, object: pack, unpacked: 0, partial, contents: &contents }.add(db)?;
            }
            Ok(added)
        })?;
        faults.dedup_by_key(|fault| fault.to_string());
        peer.faults.extend(faults);
        self.connection.report.records_added += added;
        self.connection.report.packs += 1;
        Ok(())
    }

    fn is_excluded(&self, record: &Record) -> Result<bool> {
        let generation = match record {
            Record::Event(event) => return Ok(event.is_excluded(&self.projects)),
            Record::Resolution(_) => return Ok(false),
            Record::Piece(piece) => &piece.generation,
        };
        let SharedGeneration { folder: Some(folder), machine, modified_at, remote, .. } = generation else {
            return Ok(false);
        };
        let location = Location { folder, machine, at: *modified_at, remote: remote.as_deref(), repository: None };
        let project = self.projects.of_session(&self.connection.archive.db, generation.group(), &location)?;
        Ok(self.projects.excludes(folder, &project))
    }
}
