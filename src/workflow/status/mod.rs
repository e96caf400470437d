//! What the archive holds, where it came from, and what could not be read.

mod problems;

use std::collections::BTreeMap;
use std::path::Path;

use adapters::{Adapter, Root};
pub use problems::Problem;
use problems::{FaultyLog, Unparsed};
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use super::curate;
use super::health::Alert;
use crate::base::error::Result;
use crate::store::archive::{Archive, database, groups, logs};
use crate::store::catalog::{Catalog, Filter, Presence, Session};
use crate::store::{runs, seen};

#[derive(Serialize, JsonSchema)]
pub struct Status {
    /// The data folder.
    pub data: String,
    /// The size of its databases.
    pub archive_bytes: u64,
    /// When a sync last ran to its end.
    pub last_sync: Option<Time>,
    /// Whatever keeps sessions from being archived or backed up.
    pub alerts: Vec<Alert>,
    #[serde(flatten)]
    pub totals: Totals,
    pub tools: Vec<Tool>,
    /// The working directory's project.
    pub project: CurrentProject,
    /// What was sent to a model, if curation is or was in use.
    pub curation: Option<curate::State>,
    /// The target of `push` and `pull`, if there is one.
    #[cfg(feature = "remote")]
    pub remote: Option<crate::remote::State>,
}

#[derive(Serialize, JsonSchema)]
pub struct Totals {
    /// Without subagents, as `list` counts them.
    pub sessions: usize,
    /// With those of subagents.
    pub messages: u64,
    /// Sessions whose logs are gone.
    pub archive_only: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Tool {
    pub id: &'static str,
    pub name: &'static str,
    pub state: ToolState,
    /// Where its logs are looked for.
    pub places: Vec<Place>,
    #[serde(flatten)]
    pub totals: Totals,
    /// When a sync last found something new in its logs.
    pub last_sync: Option<Time>,
    /// Files and folders that gave nothing.
    pub unreadable: Vec<Problem>,
    /// Records that could not be parsed, up to 20 of each session. They are archived all the same.
    pub damaged: Vec<Problem>,
    /// The logs that hold them, and those that were left in the middle of a record.
    pub faulty_logs: Vec<FaultyLog>,
    /// How many records of each type that this version does not know were met. They too are archived.
    pub unknown_types: BTreeMap<String, u64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolState {
    /// It has sessions in the archive.
    Ok,
    /// It has none, though it has files with data.
    Unreadable,
    /// It has none yet, and files that a sync is still to read.
    Pending,
    /// It has a folder, but no history in it.
    Empty,
    NotFound,
    /// `config.toml` turns it off.
    Disabled,
}

#[derive(Serialize, JsonSchema)]
pub struct Place {
    pub path: String,
    pub exists: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct CurrentProject {
    pub root: String,
    /// False where the folder is in no repository.
    pub certain: bool,
    /// Whether `config.toml` keeps it out of the archive.
    pub excluded: bool,
    pub sessions: usize,
    pub latest_session: Option<Session>,
}

pub fn gather(archive: &Archive, catalog: &Catalog, cwd: &Path, alerts: Vec<Alert>) -> Result<Status> {
    let (data, all) = (&archive.settings.data, catalog.all(archive)?);
    let files = [database::ARCHIVE, database::RECORDED].map(|name| [name.to_owned(), format!("{name}-wal")]);
    let sizes = files.iter().flatten().filter_map(|name| data.join(name).metadata().ok()).map(|file| file.len());
    Ok(Status {
        data: data.display().to_string(),
        archive_bytes: sizes.sum(),
        last_sync: runs::last_sync(data),
        alerts,
        totals: totals(all.iter().copied()),
        tools: adapters::ALL.iter().map(|adapter| tool(archive, catalog, &all, *adapter)).collect::<Result<_>>()?,
        project: current_project(archive, catalog, cwd)?,
        curation: curate::State::of(&archive.settings),
        #[cfg(feature = "remote")]
        remote: crate::remote::state(archive)?,
    })
}

fn totals<'a>(sessions: impl Iterator<Item = &'a Session> + Clone) -> Totals {
    let listed = || sessions.clone().filter(|session| session.is_listed());
    Totals {
        sessions: listed().count(),
        messages: sessions.clone().map(|session| u64::from(session.messages)).sum(),
        archive_only: listed().filter(|session| session.source == Presence::Deleted).count(),
    }
}

fn tool(archive: &Archive, catalog: &Catalog, all: &[&Session], adapter: &dyn Adapter) -> Result<Tool> {
    let id = adapter.id();
    let roots: Vec<_> = archive.settings.homes().iter().flat_map(|home| adapter.roots(home)).collect();
    let places: Vec<_> =
        roots.iter().map(|root| Place { exists: root.path.exists(), path: root.path.display().to_string() }).collect();
    let totals = totals(all.iter().copied().filter(|session| session.tool == id));
    let unreadable = problems::unreadable(archive, id)?;
    let Unparsed { mut damaged, mut faulty_logs, unknown_types } = problems::unparsed(archive, catalog, id)?;
    let is_readable = |path: &String| unreadable.iter().all(|file| file.path != *path);
    damaged.retain(|record| is_readable(&record.path));
    faulty_logs.retain(|log| is_readable(&log.path));
    let state = if archive.settings.adapters().all(|enabled| enabled.id() != id) {
        ToolState::Disabled
    } else if totals.sessions > 0 {
        ToolState::Ok
    } else if !unreadable.is_empty() {
        ToolState::Unreadable
    } else if awaits_sync(archive, adapter, &roots)? {
        ToolState::Pending
    } else if places.iter().any(|place| place.exists) {
        ToolState::Empty
    } else {
        ToolState::NotFound
    };
    let last_sync = logs::last_read(&archive.db, id)?;
    Ok(Tool {
        id,
        name: adapter.name(),
        state,
        places,
        totals,
        last_sync,
        unreadable,
        damaged,
        faulty_logs,
        unknown_types,
    })
}

fn awaits_sync(archive: &Archive, adapter: &dyn Adapter, roots: &[Root]) -> Result<bool> {
    for source in roots.iter().flat_map(|root| adapter.discover(root)) {
        if !seen::has_file(&archive.db, &source.path.to_string_lossy())? {
            return Ok(true);
        }
    }
    groups::any_due_of(&archive.db, adapter.id())
}

fn current_project(archive: &Archive, catalog: &Catalog, cwd: &Path) -> Result<CurrentProject> {
    let project = catalog.projects.at(cwd);
    let filter = Filter::of_project(&project.key);
    Ok(CurrentProject {
        root: project.root.clone(),
        certain: project.certain,
        excluded: catalog.projects.excludes(&cwd.to_string_lossy(), &project),
        sessions: catalog.count(archive, &filter)?,
        latest_session: catalog.newest(archive, &filter, 1)?.pop().cloned(),
    })
}
