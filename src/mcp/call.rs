//! What every tool starts from: an up-to-date snapshot of the archive, the project and the caller.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::JoinHandle;
use std::time::Duration;

use super::page::Page;
use crate::app::{Actor, Alert, App, Caller, CatchUp, ClientInfo, Freshness, Project, Recorder, Snapshot};
use crate::base::error::{Result, ensure, failure};

/// How long a call spends on catching up.
const CATCHING_UP: Duration = Duration::from_secs(3);

/// The most alerts in one reply.
const MOST_ALERTS: usize = 2;

const BEHIND: &str = "Logs are still being imported, so something may be missing; ask again shortly.";
const READ_ONLY: &str = "The archive is read-only here, so the newest messages may be missing.";

/// What lasts from call to call.
pub struct Connection {
    pub app: App,
    /// By project key, the recorded session that this client has open.
    pub open_sessions: HashMap<String, String>,
    /// The background thread that finishes an import for which a call had no time.
    import: Option<JoinHandle<()>>,
}

/// What a request says besides the tool's own arguments.
pub struct Envelope {
    /// The `project` argument.
    pub named: Option<PathBuf>,
    /// The folders that the client has open. Empty unless they were needed to find the project.
    pub roots: Vec<PathBuf>,
    pub client: ClientInfo,
    /// Set when the client cancels the request.
    pub cancelled: Arc<AtomicBool>,
}

pub struct ToolCall<'a> {
    pub connection: &'a mut Connection,
    pub envelope: &'a Envelope,
    pub snapshot: Snapshot,
    pub folder: PathBuf,
    pub project: Project,
    pub caller: Caller,
    /// What the reply says before anything else.
    pub notes: Vec<String>,
}

impl Connection {
    pub fn new(app: App) -> Self {
        Self { app, open_sessions: HashMap::new(), import: None }
    }

    /// The archive is opened anew each time, so that an upgrade, a `forget` or an edit of `config.toml` counts at once.
    /// A call that `reads` is told if the archive is behind the logs.
    pub fn begin<'a>(&'a mut self, envelope: &'a Envelope, reads: bool) -> Result<ToolCall<'a>> {
        let opened = self.app.open(Freshness::Within(CATCHING_UP, envelope.cancelled.clone()));
        let snapshot = opened.map_err(|error| failure!(for_the_user(&Alert::stopped(&error))))?;
        if snapshot.needs_import()? {
            self.import_the_rest();
        }
        let mut notes: Vec<_> = snapshot.alerts()?.iter().take(MOST_ALERTS).map(for_the_user).collect();
        match snapshot.catch_up {
            CatchUp::Behind if reads => notes.push(BEHIND.to_owned()),
            CatchUp::ReadOnly if reads => notes.push(READ_ONLY.to_owned()),
            _ => {}
        }
        let folder = match &envelope.named {
            Some(named) => std::path::absolute(snapshot.project_folder(named)?)?,
            None => snapshot.client_folder(&envelope.roots)?,
        };
        let (project, caller) = (snapshot.project(&folder), snapshot.identify(&envelope.client)?);
        Ok(ToolCall { connection: self, envelope, snapshot, folder, project, caller, notes })
    }

    fn import_the_rest(&mut self) {
        if self.import.as_ref().is_none_or(JoinHandle::is_finished) {
            let app = self.app.clone();
            // The next call meets the same failure, and reports it.
            self.import = Some(std::thread::spawn(move || drop(app.finish_import())));
        }
    }
}

fn for_the_user(alert: &Alert) -> String {
    format!("Tell the user that in session-memory, {alert}.")
}

impl ToolCall<'_> {
    /// A reply that opens with the notes and names what it covers.
    pub fn page(&self, all_projects: bool) -> Page {
        let scope = if all_projects { "all projects" } else { &self.project.root };
        Page::new(&self.notes, scope)
    }

    /// The session that what is recorded belongs to: the native one where it is known, else the one that was opened.
    pub fn recording_session(&self) -> Option<&str> {
        self.caller
            .session
            .as_ref()
            .or_else(|| self.connection.open_sessions.get(&self.project.key))
            .map(String::as_str)
    }

    pub fn recorder(&self) -> Recorder<'_> {
        let caller = Caller { tool: self.caller.tool.clone(), session: self.recording_session().map(str::to_owned) };
        Recorder { cancelled: Some(&self.envelope.cancelled), ..self.snapshot.recorder(Actor::Agent(caller)) }
    }

    /// The folder to record for. One that is only where the client happened to start the server is refused.
    pub fn recording_folder(&self) -> Result<&PathBuf> {
        let is_by_chance = self.envelope.named.is_none() && self.snapshot.is_home_or_above(&self.folder);
        ensure!(!is_by_chance, invalid: "project", "the server runs in {}, which is no project; pass `project`", self.folder.display());
        Ok(&self.folder)
    }

    /// What to add to an empty answer where the folder may be the wrong one.
    pub fn wrong_project_hint(&self) -> Result<&'static str> {
        Ok(match self.snapshot.has_sessions(&self.project)? {
            true => "",
            false => " No session is known in this folder; if it is not the project's, pass that as `project`.",
        })
    }
}
