//! Writes one generation of one log, unless a file is already in its place.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use files::create_private_folder;
use rusqlite::Connection;
use schema::Time;
use serde::Serialize;

use super::Target;
use crate::base::error::{Context, Result};
use crate::base::files;
use crate::ingest::sync;
use crate::store::archive::groups::LogGroup;
use crate::store::archive::logs::{ArchivedLog, Generation};
use crate::store::archive::raw::Raw;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Written,
    /// The same bytes are there already.
    Present,
    /// The file there starts with the same bytes and goes on.
    Longer,
    Differs,
    Failed,
}

/// What became of one log.
#[derive(Debug, Serialize)]
pub struct File {
    pub session: String,
    pub path: String,
    pub outcome: Outcome,
    /// Why the tool does not have the chosen bytes now, if it does not.
    pub problem: Option<String>,
    /// The one that was chosen.
    pub generation: u32,
    pub generations: Vec<Version>,
}

#[derive(Debug, Serialize)]
pub struct Version {
    pub generation: u32,
    pub bytes: u64,
    pub modified_at: Time,
}

pub(super) fn restore(
    db: &Connection,
    group: &LogGroup,
    log: &ArchivedLog,
    chosen: &Generation,
    target: &Target,
) -> File {
    let (path, outcome) = match target.locate(&group.tool, &log.path) {
        Ok(path) => (path.display().to_string(), put(db, chosen, &path)),
        Err(error) => (log.path.clone(), Err(error)),
    };
    let problem = match &outcome {
        Ok(Outcome::Differs) => Some(format!(
            "{path} differs from the archived log and was left as it is; `restore --to DIR` writes the log elsewhere"
        )),
        Ok(_) => None,
        Err(error) => Some(format!("cannot restore {path}: {error}")),
    };
    let version =
        |kept: &Generation| Version { generation: kept.number, bytes: kept.size, modified_at: kept.modified_at };
    File {
        session: group.id.to_string(),
        path,
        outcome: outcome.unwrap_or(Outcome::Failed),
        problem,
        generation: chosen.number,
        generations: log.generations.iter().map(version).collect(),
    }
}

fn put(db: &Connection, generation: &Generation, path: &Path) -> Result<Outcome> {
    let mut raw = Raw::new(db);
    let mut kept = raw.reader(generation, 0);
    let packed = path.with_added_extension("zst");
    if let Some(existing) = [PathBuf::from(path), packed].iter().find(|path| path.symlink_metadata().is_ok()) {
        return if existing.is_file() { compare(kept, generation.size, existing) } else { Ok(Outcome::Differs) };
    }
    let folder = path.parent().context("the path has no folder")?;
    create_private_folder(folder)?;
    // The file appears whole or not at all, and with the present time, so that its tool does not clean it up again.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut kept, &mut file)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(Outcome::Written)
}

fn compare(kept: impl Read, size: u64, existing: &Path) -> Result<Outcome> {
    let mut existing = sync::open_log(existing)?;
    if hash(kept)? != hash(existing.by_ref().take(size))? {
        return Ok(Outcome::Differs);
    }
    Ok(if existing.read(&mut [0])? == 0 { Outcome::Present } else { Outcome::Longer })
}

fn hash(input: impl Read) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(input)?.finalize())
}
