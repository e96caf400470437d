//! Carries `forget` from one machine to the others.

use std::collections::HashSet;

use serde::Serialize;

use super::connection::TargetConnection;
use crate::base::error::Result;
use crate::base::{ids, text};
use crate::ingest::purge;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
use crate::store::lock::Lock;
use crate::store::recorded::rows::EventRow;
use crate::store::tombstones::{self, Tombstone};

const LONGEST_TITLE: usize = 60;

/// A session or a recorded event that this machine had, and another has forgotten.
#[derive(Debug, Serialize)]
pub struct Forgotten {
    pub id: String,
    pub title: String,
    /// Where `forget` was run.
    pub machine: String,
}

/// The hashes that the manifest has for what is forgotten.
pub fn hashes(archive: &Archive) -> Result<HashSet<i64>> {
    Ok(tombstones::groups(archive)?.into_iter().map(|group| group.0).collect())
}

/// Forgets here what these tombstones stand for.
pub fn honour<'a>(connection: &mut TargetConnection, tombstones: impl Iterator<Item = &'a Tombstone>) -> Result<()> {
    let archive = connection.archive;
    let mut known = tombstones::groups(archive)?;
    let new: Vec<_> = tombstones.filter(|tombstone| known.insert(tombstone.group())).cloned().collect();
    if new.is_empty() {
        return Ok(());
    }
    let lock = Lock::wait(archive)?;
    let (catalog, events) = (Catalog::fold(archive, true)?, EventRow::all(&archive.recorded)?);
    for tombstone in &new {
        let (id, machine) = (tombstone.id(), tombstone.machine.clone());
        let of_event = || events.iter().find(|event| event.id == id).map(|event| archive.masker().mask(&event.text));
        if let Some(title) = catalog.get(&id).map(|session| session.title.clone()).or_else(of_event) {
            let title = text::clip(&text::one_line(&title), LONGEST_TITLE);
            (connection.options.tell)(&format!("Forgot {} \"{title}\", as {machine} did.", ids::short(&id)));
            connection.report.forgotten.push(Forgotten { id, title, machine });
        }
    }
    purge::purge(archive, &lock, &new)
}
