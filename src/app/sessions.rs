//! Listing sessions and projects, and finding out what an id stands for.

use std::collections::HashSet;
use std::path::Path;

use schema::{Event, Origin, Relation};
use schemars::JsonSchema;
use serde::Serialize;

use super::{FilterArgs, Project, Session, Snapshot};
use crate::base::error::{Error, ErrorKind, Result, ensure};
use crate::base::ids;
use crate::recall::events;
use crate::store::catalog::{Filter, sort_newest_first};
use crate::store::messages::{self, Artifact};
use crate::store::recorded;
use crate::workflow::resume;

#[derive(Serialize, JsonSchema)]
pub struct SessionList {
    pub sessions: Vec<Session>,
    /// How many pass the filters.
    pub total: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct SessionDetails {
    pub session: Session,
    pub parent: Option<Session>,
    pub subagents: Vec<Session>,
    pub forks: Vec<Session>,
    pub artifacts: Vec<Artifact>,
    /// The shell command that continues the session from any folder. `None` for a subagent.
    pub resume: Option<String>,
    /// The tool's own command that reopens the session, where it has one.
    pub resume_in_tool: Option<String>,
    /// Why it has none.
    pub resume_obstacle: Option<&'static str>,
}

/// What an id stands for.
pub enum Named<'a> {
    Session(&'a Session),
    /// A derived event, with the session and the id of the message that it quotes.
    Quote {
        event: Event,
        session: &'a Session,
        message: String,
    },
    RecordedEvent(Event),
    /// A session that has no log, with what it recorded, oldest first.
    RecordedSession {
        id: String,
        events: Vec<Event>,
    },
}

impl Snapshot {
    /// The top-level sessions that pass the filters, newest first. A `limit` of 0 means all.
    pub fn sessions(&self, filters: &FilterArgs, offset: usize, limit: usize) -> Result<SessionList> {
        let Self { archive, catalog, .. } = self;
        let (filter, end) =
            (filters.resolve(archive, catalog)?, if limit == 0 { usize::MAX } else { limit.saturating_add(offset) });
        let page = catalog.numbers(archive, &filter, end)?.into_iter().skip(offset).map(|(number, _)| number);
        Ok(SessionList {
            sessions: self.priced(catalog.load(archive, page)?)?,
            total: catalog.count(archive, &filter)?,
        })
    }

    /// The first `limit` rows of a list for people, each with how many sessions it stands for, and how many sessions
    /// pass the filters. Automated sessions with one prompt share a row, unless `limit` is 0 and all are asked for.
    pub fn session_rows(&self, filters: &FilterArgs, limit: usize) -> Result<(Vec<(&Session, usize)>, usize)> {
        let Self { archive, catalog, .. } = self;
        let filter = filters.resolve(archive, catalog)?;
        let rows = match limit {
            0 => catalog.select(archive, &filter)?.into_iter().map(|session| (session, 1)).collect(),
            _ => catalog.newest_folded(archive, &filter, limit)?,
        };
        Ok((rows, catalog.count(archive, &filter)?))
    }

    /// The ids of the tools that have sessions, the latest used first.
    pub fn tools_in_use(&self) -> Result<Vec<String>> {
        let (tallies, mut seen) = (self.catalog.tallies(&self.archive)?, HashSet::new());
        Ok(tallies.into_iter().map(|tally| tally.tool).filter(|tool| seen.insert(tool.clone())).collect())
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.catalog.count(&self.archive, &Filter::default())? == 0)
    }

    /// The session with this id or native id, or a unique start of either.
    pub fn session(&self, name: &str) -> Result<&Session> {
        self.catalog.find(&self.archive, name)
    }

    pub fn details(&self, session: &Session) -> Result<SessionDetails> {
        let mut forks = self.catalog.family(session);
        forks.retain(|other| {
            matches!(other.relation, Some(Relation::Fork | Relation::Moved))
                && other.parent.as_ref() == Some(&session.id)
        });
        sort_newest_first(&mut forks);
        Ok(SessionDetails {
            session: self.priced([session])?.remove(0),
            parent: self.catalog.lineage(session).nth(1).cloned(),
            subagents: self.catalog.subagents(session).into_iter().cloned().collect(),
            forks: forks.into_iter().cloned().collect(),
            artifacts: messages::artifacts(&self.archive, session)?,
            resume: resume::command_line(session),
            resume_in_tool: resume::own_command(&self.archive, session)?,
            resume_obstacle: resume::obstacle(&self.archive, session)?,
        })
    }

    /// Takes the id of a session or of an event. With a `project`, what belongs to another one is refused.
    pub fn lookup(&self, id: &str, project: Option<&Project>) -> Result<Named<'_>> {
        let no_session = match self.catalog.find_in(&self.archive, id, project.map(|project| project.key.as_str())) {
            Ok(session) => return self.check_project(session, project).map(|()| Named::Session(session)),
            Err(error) => error,
        };
        if let Some(project) = project
            && let Some(found) = recorded::sessions::find(&self.archive, &self.catalog.projects, project, id)?
        {
            let mut events = events::of_project(&self.archive, &self.catalog, project, Vec::new())?;
            events.retain(|event| event.origin == Origin::Recorded && event.session.as_ref() == Some(&found.id));
            return Ok(Named::RecordedSession { id: found.id, events });
        }
        let is_no_event =
            |error: &Error| error.kind() == ErrorKind::NotFound || no_session.kind() == ErrorKind::Ambiguous;
        let event = self
            .find_event(id, project)
            .map_err(|error| if is_no_event(&error) { no_session.clone() } else { error })?;
        Ok(match event.session.as_deref().and_then(|id| self.catalog.get(id)).zip(event.message.clone()) {
            Some((session, message)) => Named::Quote { event, session, message },
            None => Named::RecordedEvent(event),
        })
    }

    fn check_project(&self, session: &Session, project: Option<&Project>) -> Result<()> {
        let top = self.catalog.root_session(session).unwrap_or(session);
        match top.project.as_ref().filter(|_| project.is_some_and(|project| !top.is_in(project))) {
            Some(root) => Err(in_another_project("session", &format!("session {}", ids::short(&session.id)), root)),
            None => Ok(()),
        }
    }

    /// The project that a folder belongs to. A folder in no repository counts as a project of its own.
    pub fn project(&self, folder: &Path) -> Project {
        self.catalog.projects.at(&self.expand(folder))
    }

    /// As `project`, but only for a folder that is on this disk or in the archive, and not excluded.
    pub fn known_project(&self, folder: &Path) -> Result<Project> {
        let (path, project) = self.catalog.find_project(&self.archive, folder)?;
        let is_known = path.is_dir() || self.has_sessions(&project)? || self.has_recorded_events(&project)?;
        ensure!(is_known, invalid: "project", "{folder:?} is no folder, and no session ran there");
        let is_excluded = self.catalog.projects.excludes(&path.to_string_lossy(), &project);
        ensure!(!is_excluded, invalid: "project", "{folder:?} is excluded by `exclude` in config.toml");
        Ok(project)
    }

    pub fn has_sessions(&self, project: &Project) -> Result<bool> {
        Ok(self.catalog.count(&self.archive, &Filter::of_project(&project.key))? > 0)
    }
}

pub(super) fn in_another_project(field: &'static str, what: &str, root: &str) -> Error {
    Error::invalid(field, format!("{what} belongs to another project")).with_hint(format!("pass project={root:?}"))
}
