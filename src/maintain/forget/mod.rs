//! What forgetting would remove and what it would leave, to be shown before anything is done.

mod copies;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use schema::{GroupId, Time};
use serde::Serialize;

use crate::base::error::{Result, bail};
use crate::base::ids;
use crate::ingest::purge;
use crate::maintain::verify;
use crate::store::archive::Archive;
use crate::store::archive::groups::LogGroup;
use crate::store::catalog::{Catalog, Session};
use crate::store::lock::Lock;
use crate::store::project::Project;
use crate::store::recorded::curation;
use crate::store::recorded::rows::EventRow;
use crate::store::seen;
use crate::store::tombstones::{self, Tombstone};

#[derive(Serialize)]
pub struct Plan<'a> {
    /// Newest first, subagents included.
    pub sessions: Vec<&'a Session>,
    /// How many recorded events are removed with them.
    pub recorded_events: usize,
    /// Sessions that remain, but contain copies of some of the forgotten text.
    pub copies: Vec<&'a Session>,
    /// The tools' own files that hold the sessions. They are not changed.
    pub logs: BTreeSet<String>,
    /// The damaged archives that `doctor --deep` saved. They are not changed either.
    pub saved_archives: Vec<String>,
    #[serde(skip)]
    tombstones: Vec<Tombstone>,
}

impl<'a> Plan<'a> {
    /// Covers the named sessions, and all sessions and recorded events of `project`.
    pub fn new(
        archive: &Archive,
        catalog: &'a Catalog,
        named: &[&'a Session],
        project: Option<&Project>,
    ) -> Result<Self> {
        let mut groups = groups_of(archive, catalog, named, project)?;
        purge::add_subagents(&archive.db, &mut groups)?;
        let mut sessions = catalog.all(archive)?;
        sessions.retain(|session| groups.contains(&session.group));
        let events = recorded_events(archive, catalog, &sessions, project)?;
        let mut plan = Self {
            recorded_events: events.len(),
            copies: copies::find(archive, catalog, &sessions)?,
            sessions,
            logs: BTreeSet::new(),
            saved_archives: verify::saved_copies(archive).iter().map(|path| path.display().to_string()).collect(),
            tombstones: events.into_iter().map(|id| Tombstone::new(archive, tombstones::RECORDED_EVENT, &id)).collect(),
        };
        for group in groups {
            let paths = seen::sightings(&archive.db, group)?.into_iter().map(|sighting| sighting.path);
            plan.logs.extend(paths.filter(|path| Path::new(path).exists()));
            let LogGroup { tool, key, .. } = LogGroup::load(&archive.db, group)?;
            plan.tombstones.push(Tombstone::new(archive, &tool, &key));
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.tombstones.is_empty()
    }

    pub fn carry_out(&self, archive: &Archive, lock: &Lock) -> Result<()> {
        purge::purge(archive, lock, &self.tombstones)
    }
}

/// The sessions that can be forgotten without touching anything from `time` on, in their own log or a subagent's.
pub fn ended_before<'a>(
    archive: &Archive,
    catalog: &'a Catalog,
    time: Time,
    project: Option<&Project>,
) -> Result<Vec<&'a Session>> {
    let all = catalog.all(archive)?;
    let later = all.iter().copied().filter(|session| session.updated_at >= time);
    let in_use: HashSet<_> = later
        .flat_map(|session| [Some(session), catalog.root_session(session)])
        .flatten()
        .map(|one| one.group)
        .collect();
    let stands_alone = |session: &Session| {
        session.id == session.group.to_string() && (!session.is_delegated() || catalog.lineage(session).count() == 1)
    };
    let sessions = all.into_iter().filter(|session| stands_alone(session) && !in_use.contains(&session.group));
    Ok(sessions.filter(|session| project.is_none_or(|project| session.is_in(project))).collect())
}

fn groups_of(
    archive: &Archive,
    catalog: &Catalog,
    named: &[&Session],
    project: Option<&Project>,
) -> Result<HashSet<GroupId>> {
    let mut groups = HashSet::new();
    for session in named {
        let owner = session.group.to_string();
        if session.id != owner && named.iter().all(|other| other.id != owner) {
            let (id, owner) = (ids::short(&session.id), ids::short(&owner));
            bail!("{id} is part of the log of session {owner}, and can only be forgotten with that session");
        }
        groups.extend(catalog.subagents(session).into_iter().chain([*session]).map(|session| session.group));
    }
    let Some(project) = project else { return Ok(groups) };
    // A log without messages is hidden, but may still hold the project's instructions.
    let all = catalog.all(archive)?.into_iter().chain(catalog.hidden());
    groups.extend(all.filter(|session| session.is_in(project)).map(|session| session.group));
    Ok(groups)
}

fn recorded_events(
    archive: &Archive,
    catalog: &Catalog,
    sessions: &[&Session],
    project: Option<&Project>,
) -> Result<Vec<String>> {
    let sessions: HashSet<_> = sessions.iter().map(|session| &session.id).collect();
    let goes = |event: &EventRow| {
        event.session.as_ref().is_some_and(|session| sessions.contains(session))
            || project.is_some_and(|project| catalog.projects.of(&event.location()).key == project.key)
    };
    // A session's curation goes with the session, and is no recorded event.
    let mut events = EventRow::all(&archive.recorded)?;
    events.retain(|event| event.kind != curation::KIND || event.session.is_none());
    Ok(events.into_iter().filter(goes).map(|event| event.id).collect())
}

/// Whether `name` is the id or the native id of a forgotten session, or the start of one.
pub fn is_forgotten(archive: &Archive, name: &str) -> Result<bool> {
    let is_named = |one: &Tombstone| one.event().is_none() && (one.key.starts_with(name) || one.id().starts_with(name));
    Ok(!name.is_empty() && tombstones::all(archive)?.iter().any(is_named))
}
