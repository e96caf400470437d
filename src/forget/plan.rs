//! What forgetting would remove and what it would leave, to be shown before anything is done.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::{RECORDED_EVENT, copies};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::logs::Unit;
use crate::project::Project;
use crate::sync::Lock;
use crate::{ids, verify};

#[derive(Serialize)]
pub struct Plan<'a> {
    /// Newest first, subagents included.
    pub sessions: Vec<&'a Session>,
    /// How many recorded events go with them.
    pub recorded_events: usize,
    /// Sessions that stay, and hold copies of some of these sessions' words.
    pub copies: Vec<&'a Session>,
    /// The tools' own files that hold the sessions. They are not changed.
    pub logs: BTreeSet<String>,
    /// Nor are the damaged archives that `doctor --deep` saved.
    pub saved_archives: Vec<String>,
    #[serde(skip)]
    tombstones: Vec<(String, String)>,
}

impl<'a> Plan<'a> {
    /// Covers the named sessions, and all sessions and recorded events of `project`.
    pub fn new(
        archive: &Archive,
        catalog: &'a Catalog,
        named: &[&'a Session],
        project: Option<&Project>,
    ) -> Result<Self> {
        let mut units = units_of(archive, catalog, named, project)?;
        super::subagents_of(&archive.db, &mut units)?;
        let sessions: Vec<_> = catalog.sessions.iter().filter(|session| units.contains(&session.unit)).collect();
        let events = recorded_events(archive, catalog, &sessions, project)?;
        let mut plan = Self {
            recorded_events: events.len(),
            copies: copies::find(archive, catalog, &sessions)?,
            sessions,
            logs: BTreeSet::new(),
            saved_archives: verify::saved_copies(archive).iter().map(|path| path.display().to_string()).collect(),
            tombstones: events.into_iter().map(|id| (RECORDED_EVENT.to_owned(), id)).collect(),
        };
        let mut seen_at = archive.db.prepare("SELECT path FROM sightings WHERE unit = ?")?;
        for unit in units {
            let paths = seen_at.query_map([unit], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
            plan.logs.extend(paths.into_iter().filter(|path| Path::new(path).exists()));
            let Unit { tool, key, .. } = Unit::load(&archive.db, unit)?;
            plan.tombstones.push((tool, key));
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.tombstones.is_empty()
    }

    pub fn carry_out(&self, archive: &Archive, lock: &Lock) -> Result<()> {
        super::purge(archive, lock, &self.tombstones)
    }
}

fn units_of(
    archive: &Archive,
    catalog: &Catalog,
    named: &[&Session],
    project: Option<&Project>,
) -> Result<HashSet<i64>> {
    let mut units = HashSet::new();
    for session in named {
        let owner = ids::hex(session.unit);
        if session.id != owner && named.iter().all(|other| other.id != owner) {
            let (id, owner) = (ids::short(&session.id), ids::short(&owner));
            bail!("subagent {id} is part of the log of session {owner}, and can only be forgotten with that session");
        }
        units.extend(catalog.subagents(session).into_iter().chain([*session]).map(|session| session.unit));
    }
    let Some(project) = project else { return Ok(units) };
    for session in catalog.sessions.iter().filter(|session| session.is_in(project)) {
        units.insert(session.unit);
    }
    // A log with no conversation is in no catalog, and may still hold the project's instructions.
    let mut query =
        archive.db.prepare("SELECT unit, machine, cwd, remote FROM threads WHERE messages = 0 AND cwd NOT NULL")?;
    for row in query.query_map([], |row| <(i64, String, String, Option<String>)>::try_from(row))? {
        let (unit, machine, cwd, remote) = row?;
        units.extend((catalog.projects.on(&machine, &cwd, remote.as_deref()).key == project.key).then_some(unit));
    }
    Ok(units)
}

fn recorded_events(
    archive: &Archive,
    catalog: &Catalog,
    sessions: &[&Session],
    project: Option<&Project>,
) -> Result<Vec<String>> {
    let sessions: HashSet<_> = sessions.iter().map(|session| &session.id).collect();
    let mut query = archive.recorded.prepare("SELECT id, session, machine, folder, remote FROM events")?;
    let mut events = Vec::new();
    for row in query.query_map([], |row| <(String, Option<String>, String, String, Option<String>)>::try_from(row))? {
        let (id, session, machine, folder, remote) = row?;
        let in_project =
            |project: &Project| catalog.projects.on(&machine, &folder, remote.as_deref()).key == project.key;
        if session.is_some_and(|session| sessions.contains(&session)) || project.is_some_and(in_project) {
            events.push(id);
        }
    }
    Ok(events)
}
