//! What an agent says of its own progress: opening and closing a recorded session, and where the work stands.

use std::path::Path;

use schema::{Detail, EventKind};

use super::{Applied, Recorder, check_id};
use crate::app::{Actor, Caller};
use crate::base::error::{Context, Error, Result};
use crate::base::{git, ids};
use crate::store::recorded::NewEvent;
use crate::store::recorded::sessions::{self, SessionMark};

/// How many uncommitted files a checkpoint names.
const MOST_FILES: usize = 100;

#[derive(Default)]
pub struct Progress<'a> {
    pub goal: Option<&'a str>,
    /// What works and what does not. It is stored as a checkpoint, with the state of the repository.
    pub state: Option<&'a str>,
    pub next_action: Option<&'a str>,
}

impl Recorder<'_> {
    /// Records all of the texts that are given, or none of them.
    pub fn progress(&self, folder: &Path, progress: &Progress) -> Result<Vec<Applied>> {
        let folder = self.checked_folder(folder)?;
        let events = self.progress_events(&folder, progress);
        self.transaction("checkpoint_session", || self.append_all(events))
    }

    /// The id of the project's recorded or native session with this name.
    pub fn earlier_session(&self, folder: &Path, name: &str) -> Result<String> {
        check_id("session", name)?;
        let (snapshot, project) = (self.snapshot, self.snapshot.project(folder));
        let native = snapshot.catalog.find(&snapshot.archive, name).ok().filter(|found| found.is_in(&project));
        let recorded = sessions::find(&snapshot.archive, &snapshot.catalog.projects, &project, name)?;
        let id = native.map(|session| session.id.clone()).or(recorded.map(|session| session.id));
        id.ok_or_else(|| {
            Error::invalid(
                "session",
                format!("{} has no session {name:?}; leave `session` out to open a new one", project.root),
            )
        })
    }

    /// Opens the session with this id, or a new one, and records its goal there. Returns the session's id.
    pub fn start_session(&self, folder: &Path, id: Option<&str>, goal: Option<&str>) -> Result<(String, Vec<Applied>)> {
        let (folder, id) = (self.checked_folder(folder)?, id.map_or_else(ids::random, |id| Ok(id.to_owned()))?);
        let tool = self.caller().and_then(|caller| caller.tool.clone());
        let mark = SessionMark { session: &id, tool: tool.as_deref(), folder: &folder };
        let within =
            Recorder { actor: Actor::Agent(Caller { tool: tool.clone(), session: Some(id.clone()) }), ..*self };
        let events = within.progress_events(&folder, &Progress { goal, ..Progress::default() });
        let recorded = self.transaction("start_session", || {
            sessions::start(&self.snapshot.archive, &self.snapshot.catalog.projects, &mark, goal)?;
            self.append_all(events)
        })?;
        Ok((id.clone(), recorded))
    }

    /// Records the progress, and closes the session with this id. Tells whether the session was open.
    pub fn end_session(&self, folder: &Path, id: Option<&str>, progress: &Progress) -> Result<(bool, Vec<Applied>)> {
        let (folder, archive, projects) =
            (self.checked_folder(folder)?, &self.snapshot.archive, &self.snapshot.catalog.projects);
        let events = self.progress_events(&folder, progress);
        self.transaction("end_session", || {
            let recorded = self.append_all(events)?;
            let open = sessions::all(archive, projects)?
                .into_iter()
                .find(|session| session.is_open && Some(&*session.id) == id);
            if let Some(open) = &open {
                let tool = self.caller().and_then(|caller| caller.tool.as_deref());
                sessions::end(archive, projects, &SessionMark { session: &open.id, tool, folder: &folder })?;
            }
            Ok((open.is_some(), recorded))
        })
    }

    /// The events to record. This runs git, so call it before the transaction, which keeps other writers waiting.
    fn progress_events<'e>(&'e self, folder: &'e Path, progress: &Progress<'e>) -> Vec<NewEvent<'e>> {
        let goal = progress.goal.map(|text| self.new_event(folder, EventKind::Goal, text));
        let state = progress.state.map(|text| NewEvent {
            detail: self.repository(folder),
            ..self.new_event(folder, EventKind::Checkpoint, text)
        });
        let next_action = progress.next_action.map(|text| self.new_event(folder, EventKind::NextAction, text));
        [goal, state, next_action].into_iter().flatten().collect()
    }

    fn append_all(&self, events: Vec<NewEvent>) -> Result<Vec<Applied>> {
        let append = |new: NewEvent| {
            let kind = new.kind;
            self.append(new).with_context(|| format!("cannot record the {kind}"))
        };
        events.into_iter().map(append).collect()
    }

    /// The branch, the commit and the uncommitted files, as far as git can tell.
    fn repository(&self, folder: &Path) -> Detail {
        let Some(git::Status { branch, uncommitted }) = git::status(folder) else { return Detail::default() };
        let masker = self.snapshot.archive.masker();
        let uncommitted = uncommitted.into_iter().take(MOST_FILES).map(|file| masker.mask(file).into()).collect();
        Detail { branch, commit: git::head(folder), uncommitted, ..Detail::default() }
    }
}
