//! Removes the vectors of forgotten sessions.

use std::collections::HashSet;

use schema::GroupId;

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::scrub;
use crate::store::vectors::{self, Vectors};

/// The sessions must have left the archive. A run that is embedding then adds no more vectors for them.
pub fn remove(archive: &Archive, forgotten: &HashSet<GroupId>) -> Result<()> {
    match remove_rows(archive, forgotten) {
        // What a damaged file holds cannot be told, and it can be made again.
        Err(error) if vectors::is_damage(&error) => Vectors::remove_all(&archive.settings.data),
        outcome => outcome,
    }
}

fn remove_rows(archive: &Archive, forgotten: &HashSet<GroupId>) -> Result<()> {
    let Some(vectors) = Vectors::open(archive)? else { return Ok(()) };
    vectors.writing(|| {
        let sessions = vectors.sessions_in(forgotten)?;
        if !sessions.is_empty() {
            scrub::schedule(archive, scrub::Database::Vectors)?;
        }
        vectors.remove(&sessions)
    })
}
