//! What the archive holds, where it came from, and what could not be read.

mod problems;

use std::collections::BTreeMap;
use std::path::Path;

use adapters::{Adapter, Root};
use anyhow::Result;
pub use problems::Problem;
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::catalog::{Catalog, Presence, Session};
use crate::archive::{Archive, database};
use crate::remote;

#[derive(Serialize, JsonSchema)]
pub struct Status {
    /// The data folder.
    pub data: String,
    /// The size of its databases.
    pub archive_bytes: u64,
    /// When a sync last ran to its end.
    pub last_sync: Option<Time>,
    #[serde(flatten)]
    pub totals: Totals,
    pub tools: Vec<Tool>,
    /// The working directory's project.
    pub project: CurrentProject,
    /// The target of `push` and `pull`, if there is one.
    pub remote: Option<remote::State>,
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
    /// Records that could not be parsed. They are archived all the same.
    pub damaged: Vec<Problem>,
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

pub fn gather(archive: &Archive, catalog: &Catalog, cwd: &Path) -> Result<Status> {
    let data = &archive.settings.data;
    let files = [database::ARCHIVE, database::RECORDED].map(|name| [name.to_owned(), format!("{name}-wal")]);
    let sizes = files.iter().flatten().filter_map(|name| data.join(name).metadata().ok()).map(|file| file.len());
    Ok(Status {
        data: data.display().to_string(),
        archive_bytes: sizes.sum(),
        last_sync: crate::sync::last_run(archive),
        totals: totals(catalog, |_| true),
        tools: adapters::ALL.iter().map(|adapter| tool(archive, catalog, *adapter)).collect::<Result<_>>()?,
        project: current_project(catalog, cwd),
        remote: remote::state(archive)?,
    })
}

fn totals(catalog: &Catalog, counts: impl Fn(&&Session) -> bool) -> Totals {
    let listed = || catalog.listed().filter(&counts);
    Totals {
        sessions: listed().count(),
        messages: catalog.sessions.iter().filter(&counts).map(|session| u64::from(session.messages)).sum(),
        archive_only: listed().filter(|session| session.source == Presence::Deleted).count(),
    }
}

fn tool(archive: &Archive, catalog: &Catalog, adapter: &dyn Adapter) -> Result<Tool> {
    let id = adapter.id();
    let roots: Vec<_> = archive.settings.homes().iter().flat_map(|home| adapter.roots(home)).collect();
    let places: Vec<_> =
        roots.iter().map(|root| Place { exists: root.path.exists(), path: root.path.display().to_string() }).collect();
    let totals = totals(catalog, |session| session.tool == id);
    let mut unreadable = problems::closed_folders(&roots);
    unreadable.extend(problems::unreadable(archive, id)?);
    let (mut damaged, unknown_types) = problems::tallied(archive, id)?;
    damaged.retain(|record| unreadable.iter().all(|file| file.path != record.path));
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
    let last_sync = archive.db.query_row(
        "SELECT max(read_at) FROM units JOIN logs ON logs.unit = units.id JOIN generations ON log = logs.id WHERE tool = ?",
        [id],
        |row| row.get(0),
    )?;
    Ok(Tool { id, name: adapter.name(), state, places, totals, last_sync, unreadable, damaged, unknown_types })
}

fn awaits_sync(archive: &Archive, adapter: &dyn Adapter, roots: &[Root]) -> Result<bool> {
    let mut known = archive.db.prepare("SELECT 1 FROM files WHERE path = ?")?;
    for source in roots.iter().flat_map(|root| adapter.discover(root)) {
        if !known.exists([source.path.to_string_lossy()])? {
            return Ok(true);
        }
    }
    Ok(archive.db.prepare("SELECT 1 FROM units WHERE tool = ? AND derived <> kept")?.exists([adapter.id()])?)
}

fn current_project(catalog: &Catalog, cwd: &Path) -> CurrentProject {
    let project = catalog.projects.at(cwd);
    let sessions = || catalog.listed().filter(|session| session.is_in(&project));
    CurrentProject {
        root: project.root.clone(),
        certain: project.certain,
        excluded: catalog.projects.excludes(&cwd.to_string_lossy(), &project),
        sessions: sessions().count(),
        latest_session: sessions().next().cloned(),
    }
}
