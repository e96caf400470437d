//! Giving archived logs back to their tools.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use serde::Serialize;

use super::{Session, Snapshot};
use crate::base::error::{Result, ensure};
use crate::maintain::restore::{self, File, Target};
use crate::store::archive::groups::LogGroup;
use crate::store::archive::raw::Raw;
use crate::store::catalog::Filter;

pub struct RestoreRequest<'a> {
    /// The names of sessions. `None` for every archived log.
    pub sessions: Option<&'a [String]>,
    /// The folder to write under, in place of the home directory.
    pub to: Option<&'a Path>,
    /// Which generation of a rewritten log to write, in place of the fullest.
    pub generation: Option<u32>,
}

#[derive(Serialize)]
pub struct Restored {
    pub files: Vec<File>,
    pub skipped: Vec<Skipped>,
    pub warnings: BTreeSet<&'static str>,
}

/// A session that has no file to write back.
#[derive(Serialize)]
pub struct Skipped {
    pub session: String,
    pub reason: String,
}

impl Snapshot {
    pub fn restore(&self, request: &RestoreRequest) -> Result<Restored> {
        let Self { archive, catalog, .. } = self;
        let target = match request.to {
            Some(folder) => {
                ensure!(!folder.is_file(), invalid: "to", "{} is a file; --to takes a folder", folder.display());
                Target::under(std::path::absolute(folder)?)
            }
            None => Target::own(&archive.settings.home),
        };
        let (files, sessions) = match request.sessions {
            Some(names) => {
                (Vec::new(), names.iter().map(|name| catalog.find(archive, name)).collect::<Result<Vec<_>>>()?)
            }
            None => (restore::all(archive, catalog, &target)?, catalog.select(archive, &Filter::default())?),
        };
        let mut restored = Restored { files, skipped: Vec::new(), warnings: BTreeSet::new() };
        for session in sessions {
            let obstacle = restore::obstacle(archive, session)?;
            restored.warnings.extend(restore::warning(session).filter(|_| obstacle.is_none()));
            match obstacle {
                Some(reason) => restored.skipped.push(Skipped { session: session.id.clone(), reason }),
                None if request.sessions.is_none() => {}
                None => {
                    restored.files.extend(restore::session(archive, catalog, session, &target, request.generation)?)
                }
            }
        }
        Ok(restored)
    }

    /// Hands each of the session's conversation logs to `read`, as it was read and so with its secrets. Of a rewritten
    /// log, only the fullest generation is given.
    pub fn raw_logs(&self, session: &Session, mut read: impl FnMut(&mut dyn Read) -> Result<()>) -> Result<()> {
        let logs = LogGroup::load(&self.archive.db, session.group)?.logs(&self.archive.db)?;
        let mut raw = Raw::new(&self.archive.db);
        logs.iter()
            .filter(|log| log.log.role == logs[0].log.role)
            .try_for_each(|log| read(&mut raw.reader(log.fullest(), 0)))
    }
}
