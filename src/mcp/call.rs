//! What every tool starts from: the archive, caught up and held still, the project and the caller.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use schema::Event;

use super::caller::{Caller, Client};
use super::page::Page;
use crate::archive::Archive;
use crate::archive::catalog::Catalog;
use crate::project::{self, Project};
use crate::recorded::Belonging;
use crate::recorded::checked;
use crate::settings::Settings;
use crate::{events, sync};

/// How long a call waits for another process's sync, and how long it spends on catching up in all.
const PATIENCE: Duration = Duration::from_secs(1);
const CATCHING_UP: Duration = Duration::from_secs(3);

const BEHIND: &str = "Logs are still being imported, so something may be missing; ask again shortly.";

/// What lasts from call to call.
pub struct Connection {
    pub settings: Settings,
    /// By project key, the recorded session that this client has open.
    pub open_sessions: HashMap<String, String>,
    import: Option<JoinHandle<()>>,
}

pub struct Request {
    /// The `project` argument.
    pub named: Option<PathBuf>,
    pub roots: Vec<PathBuf>,
    pub client: Client,
}

pub struct Call<'a> {
    pub connection: &'a mut Connection,
    pub archive: Archive,
    pub catalog: Catalog,
    pub folder: PathBuf,
    pub project: Project,
    pub caller: Caller,
    /// What the reply says before anything else.
    pub notes: Vec<String>,
    is_named: bool,
}

impl Connection {
    pub fn new(settings: Settings) -> Self {
        Self { settings, open_sessions: HashMap::new(), import: None }
    }

    /// The archive is opened anew each time, so that an upgrade, a `forget` or an edit of `config.toml` counts at once.
    pub fn begin(&mut self, request: &Request) -> Result<Call<'_>> {
        let archive = Archive::open(&self.settings.reloaded()?)?;
        let notes = self.catch_up(&archive).into_iter().collect();
        let catalog = archive.snapshot()?;
        let folder = choose_folder(&archive.settings, &catalog, request)?;
        let (project, caller) = (catalog.projects.at(&folder), request.client.identify(&archive, &catalog)?);
        let is_named = request.named.is_some();
        Ok(Call { connection: self, archive, catalog, folder, project, caller, notes, is_named })
    }

    /// What to tell the caller, if the archive is still behind.
    fn catch_up(&mut self, archive: &Archive) -> Option<String> {
        match sync::catch_up(archive, PATIENCE, &sync::Options::within(CATCHING_UP)) {
            Ok(report) if report.behind => {
                self.import_the_rest(archive.settings.clone());
                Some(BEHIND.to_owned())
            }
            Ok(_) => None,
            Err(error) => Some(format!("The newest messages may be missing, as the logs cannot be read: {error:#}")),
        }
    }

    fn import_the_rest(&mut self, settings: Settings) {
        if self.import.as_ref().is_none_or(JoinHandle::is_finished) {
            self.import = Some(std::thread::spawn(move || {
                let import = |archive| sync::catch_up(&archive, Duration::ZERO, &sync::Options::default());
                // The next call meets the same failure, and reports it.
                let _ = Archive::open(&settings).and_then(import);
            }));
        }
    }
}

impl Call<'_> {
    /// A reply that opens with the notes and names what it covers.
    pub fn page(&self, all_projects: bool) -> Page {
        let scope = if all_projects { "all projects" } else { &self.project.root };
        Page::new(&self.notes, scope)
    }

    /// The listed session that is calling, where that can be told.
    pub fn own_session(&self) -> Option<&str> {
        let session = self.catalog.get(self.caller.session.as_deref()?)?;
        Some(&self.catalog.top(session)?.id)
    }

    /// The session that what is recorded belongs to: the native one where it is known, else the one that was opened.
    pub fn recording_session(&self) -> Option<&str> {
        let opened = || self.connection.open_sessions.get(&self.project.key).map(String::as_str);
        self.own_session().or(self.caller.session.as_deref()).or_else(opened)
    }

    /// Refuses to record for a folder that is only where the client happened to start the server.
    pub fn check_recording(&self) -> Result<()> {
        let is_by_chance = !self.is_named && is_home_or_above(&self.archive.settings, &self.folder);
        ensure!(!is_by_chance, "the server runs in {}, which is no project; pass `project`", self.folder.display());
        checked::check_folder(&self.catalog, &self.folder)
    }

    /// The project's event whose id starts with `id`.
    pub fn event(&self, id: &str) -> Result<Event> {
        checked::check_id(id)?;
        let event =
            events::find(&self.archive, &self.catalog, id).map_err(|error| match error.is::<rusqlite::Error>() {
                true => error,
                false => {
                    anyhow!("{id:?} is the id of nothing, or starts several; take one from get_context or a search")
                }
            })?;
        let belonging = Belonging::load(&self.archive, &self.catalog)?;
        match belonging.root(&event).filter(|_| !belonging.is_in(&event, &self.project)) {
            Some(root) => bail!("{id} belongs to another project; pass project={root:?}"),
            None => Ok(event),
        }
    }

    /// What to add to an empty answer where the folder may be the wrong one.
    pub fn doubt(&self) -> &'static str {
        match has_sessions(&self.catalog, &self.project) {
            true => "",
            false => " No session is known in this folder; if it is not the project's, pass that as `project`.",
        }
    }
}

/// Whether the working directory is in a project, so that the client need not be asked for its roots.
pub fn runs_in_project(settings: &Settings) -> bool {
    std::env::current_dir().is_ok_and(|folder| is_marked(settings, &folder))
}

/// The named folder, else the working directory, else a root of the client's: the first of them that is a project.
fn choose_folder(settings: &Settings, catalog: &Catalog, request: &Request) -> Result<PathBuf> {
    if let Some(named) = &request.named {
        return Ok(std::path::absolute(settings.expand(&named.to_string_lossy()))?);
    }
    let folders: Vec<_> = std::env::current_dir().into_iter().chain(request.roots.iter().cloned()).collect();
    let is_project = |folder: &&PathBuf| {
        is_marked(settings, folder)
            || (!is_home_or_above(settings, folder) && has_sessions(catalog, &catalog.projects.at(folder)))
    };
    let chosen = folders.iter().find(is_project).or(request.roots.first()).or(folders.first());
    chosen.cloned().context("the server's working directory is gone; pass `project`")
}

fn has_sessions(catalog: &Catalog, project: &Project) -> bool {
    catalog.sessions.iter().any(|session| session.is_in(project))
}

fn is_marked(settings: &Settings, folder: &Path) -> bool {
    !is_home_or_above(settings, folder) && project::observe(folder, &settings.home.dir).is_some()
}

fn is_home_or_above(settings: &Settings, folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    real(&settings.home.dir).starts_with(real(folder))
}
