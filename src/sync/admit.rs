//! Decides which logs stay out of the archive: those of forgotten sessions and of excluded projects.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use adapters::{Adapter, Document, Log, Parsed, Reading, jsonl};
use anyhow::Result;
use schema::{Role, Time};

use super::scan::Changed;
use crate::archive::catalog::Catalog;
use crate::archive::{Archive, Write};
use crate::derive::LARGEST_RECORD;
use crate::ids;
use crate::project::{Projects, spelling};

/// How much of a transcript is looked at for its folder.
const OPENING: u64 = 1 << 20;

pub struct Admission {
    refused: HashSet<i64>,
    /// Present where any project is excluded.
    projects: Option<Projects>,
}

impl Admission {
    /// Looks into the changed conversations first, as a side file does not say which project it is of.
    pub fn decide(archive: &Archive, changed: &[Changed]) -> Result<Self> {
        let mut forgotten = archive.recorded.prepare("SELECT tool, key FROM tombstones")?;
        let forgotten =
            forgotten.query_map([], |row| Ok(ids::unit(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?)))?;
        let mut admission = Self { refused: forgotten.collect::<Result<_, _>>()?, projects: None };
        if archive.settings.config.exclude.is_empty() {
            return Ok(admission);
        }
        let catalog = Catalog::load_with_excluded(archive)?;
        let shown = Catalog::load(archive)?;
        admission.refused.extend(
            catalog.sessions.iter().filter(|session| shown.get(&session.id).is_none()).map(|session| session.unit),
        );
        admission.projects = Some(catalog.projects);
        for file in changed {
            // A file that cannot be read is reported when its turn comes.
            if let Ok(Some(unit)) = admission.excluded_unit(file) {
                (Self::remember(unit).apply)(&archive.db)?;
            }
        }
        let mut excluded = archive.db.prepare("SELECT unit FROM excluded")?;
        admission.refused.extend(excluded.query_map([], |row| row.get::<_, i64>(0))?.collect::<Result<Vec<_>, _>>()?);
        Ok(admission)
    }

    fn excluded_unit(&self, file: &Changed) -> Result<Option<i64>> {
        let Some(Reading::File(log)) = file.adapter.identify(&file.source.path)? else { return Ok(None) };
        let mut bytes = Vec::new();
        let limit = if log.role == Role::Transcript { OPENING } else { LARGEST_RECORD };
        super::read::open(&file.source.path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(self
            .excludes(file.adapter, &log, &file.usual_path, &bytes)
            .then(|| ids::unit(file.adapter.id(), &log.session)))
    }

    pub fn admits(&self, unit: i64) -> bool {
        !self.refused.contains(&unit)
    }

    /// Whether the log, which starts with `bytes`, is of an excluded project.
    pub fn excludes(&self, adapter: &dyn Adapter, log: &Log, path: &str, bytes: &[u8]) -> bool {
        let Some(projects) = self.projects.as_ref().filter(|_| log.role != Role::Attachment) else { return false };
        let mut parsed = Parsed::default();
        match adapter.parser(log, None).filter(|_| log.role == Role::Transcript) {
            Some(mut parser) => bytes.split(|&byte| byte == b'\n').for_each(|line| {
                let _ = jsonl::records(line, |record| parser.record(record, 0, &mut parsed));
            }),
            None => adapter.parse(&Document { log, path, bytes, modified_at: Time::now() }, &mut parsed),
        }
        let remote = parsed.header.remote.as_deref().and_then(spelling::remote);
        parsed.header.cwd.is_some_and(|cwd| {
            [projects.of(&cwd, remote.as_deref()), projects.at(Path::new(&cwd))]
                .iter()
                .any(|project| projects.excludes(&cwd, project))
        })
    }

    pub fn remember(unit: i64) -> Write {
        Write::new(0, move |db| Ok(db.execute("INSERT OR IGNORE INTO excluded VALUES (?)", [unit]).map(drop)?))
    }
}
