//! Gets a model, and keeps a vector for each passage of each session.

#[cfg(feature = "meaning")]
mod download;
mod fetch;
mod hub;
mod wave;

use std::collections::HashSet;

pub use fetch::{Choice, fetch};
use indicatif::ProgressBar;
use wave::Wave;

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{self, Catalog, Session};
use crate::store::lock::Lock;
use crate::store::model::Model;
use crate::store::passages;
use crate::store::vectors::{Searched, SessionKey, Vectors, Versions};

pub struct Options<'a> {
    /// 0 for one on each core.
    pub threads: usize,
    /// Asked after each commit. What is left waits for a later run.
    pub is_over: &'a dyn Fn() -> bool,
    pub progress: ProgressBar,
}

#[derive(Default)]
pub struct Report {
    /// How many passages went through the model.
    pub embedded: u64,
    /// Whether some sessions remain.
    pub behind: bool,
}

/// Brings the vectors up to date, newest session first. It commits every second or two, so a kill loses no more.
pub fn update(archive: &Archive, _: &Lock, model: &Model, options: &Options) -> Result<Report> {
    let (data, reading) = (&archive.settings.data, archive.db.unchecked_transaction()?);
    let (catalog, vectors) = (Catalog::open(archive)?, Vectors::of_model(data, model)?);
    let (stored, searched) = (vectors.versions()?, Searched::all(archive, &catalog)?);
    let mut due = Vec::new();
    for session in searched.iter().filter(|session| !session.is_embedded(&stored)) {
        due.extend(catalog.load(archive, [session.outline.number])?.pop().zip(Some(session.version)));
    }
    drop(reading);
    remove_others(&vectors, &stored, &searched)?;
    options.progress.set_length(due.iter().map(|(session, _)| prose_bytes(session)).sum());

    let mut wave = Wave::new(archive, &vectors, model, options.threads)?;
    for (session, version) in due {
        let Some(passages) = read_passages(archive, session)? else { continue };
        let (mut former, share) =
            (vectors.hashes(SessionKey::of(session))?, prose_bytes(session) / passages.len().max(1) as u64);
        for passage in passages {
            if !former.remove(&passage.hash) {
                wave.add(session, passage)?;
            }
            options.progress.inc(share);
            if wave.is_full() {
                wave.commit()?;
                if (options.is_over)() || Model::current(data)?.is_none() {
                    return Ok(Report { embedded: wave.embedded, behind: true });
                }
            }
        }
        wave.complete(session, version, former);
    }
    wave.commit()?;
    Ok(Report { embedded: wave.embedded, behind: false })
}

/// Removes the vectors of sessions that no search covers any more, such as excluded ones.
fn remove_others(vectors: &Vectors, stored: &Versions, searched: &[Searched]) -> Result<()> {
    let searched: HashSet<_> = searched.iter().map(|session| session.key).collect();
    let others: Vec<_> = stored.keys().copied().filter(|session| !searched.contains(session)).collect();
    if others.is_empty() { Ok(()) } else { vectors.writing(|| vectors.remove(&others)) }
}

fn prose_bytes(session: &Session) -> u64 {
    session.lengths[0] + session.lengths[1]
}

/// The archive is held still for one session at a time, as a run can take an hour. `None` if the session has been
/// forgotten or renumbered since the run began.
fn read_passages(archive: &Archive, session: &Session) -> Result<Option<Vec<passages::Passage>>> {
    let _reading = archive.db.unchecked_transaction()?;
    let is_unmoved = catalog::number_of(&archive.db, &session.id)? == Some(session.number);
    is_unmoved.then(|| passages::of(archive, session)).transpose()
}
