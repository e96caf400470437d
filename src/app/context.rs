//! Continuing a project's work: its context, a handoff, and resuming a session in a tool.

use std::path::{Path, PathBuf};

use schema::EventKind;
use serde::Serialize;

use super::{Project, Session, Snapshot};
use crate::base::error::{Context as _, Result};
use crate::base::git;
use crate::recall::context::{self, Context};
use crate::recall::{events, notes};
use crate::store::checkout;
use crate::store::rollups::{self, Sought};
use crate::workflow::handoff::work::Timeline;
use crate::workflow::handoff::write::{self, Draft, Written};
use crate::workflow::handoff::{Handoff, folder};
use crate::workflow::resume::choice::Choices;
use crate::workflow::resume::{self, Plan};

#[derive(Default)]
pub struct ContextQuery<'a> {
    /// If any are named, the context is built from these sessions alone.
    pub sessions: &'a [String],
    /// The id of a session to leave out, such as the caller's own.
    pub without: Option<&'a str>,
}

pub struct HandoffRequest<'a> {
    pub folder: &'a Path,
    /// Whether to update the project's instruction file.
    pub write: bool,
    /// A folder of memory files to maintain, from the top of the project.
    pub memory_folder: Option<&'a Path>,
}

#[derive(Serialize)]
pub struct HandoffReply {
    pub handoff: Handoff,
    pub files: Vec<Written>,
    /// Whether nothing is known of the project.
    #[serde(skip)]
    pub is_empty: bool,
    /// The memory folder, if it is not among those from which contexts read memory files.
    #[serde(skip)]
    pub unread_folder: Option<PathBuf>,
}

/// The sessions of one project that can be continued.
pub struct Resumption<'a> {
    snapshot: &'a Snapshot,
    here: PathBuf,
    choices: Choices<'a>,
    pub project: Project,
}

impl Snapshot {
    /// The context of the project that `folder` belongs to.
    pub fn context(&self, folder: &Path, query: &ContextQuery) -> Result<Context> {
        let folder = self.project_folder(folder)?;
        let find = |name: &String| self.catalog.find_in(&self.archive, name, Some(&self.project(&folder).key));
        let sessions = query.sessions.iter().map(find).collect::<Result<Vec<_>>>()?;
        let request = context::Request { sessions: &sessions, without: query.without, ..context::Request::of(&folder) };
        context::build(&self.archive, &self.catalog, &request)
    }

    pub fn handoff(&self, request: &HandoffRequest) -> Result<HandoffReply> {
        let context = self.context(request.folder, &ContextQuery::default())?;
        let timeline = self.timeline(&self.project(request.folder), &context, request.memory_folder.is_some())?;
        let handoff = Handoff::new(&timeline, &context)?;
        let mut reply = HandoffReply { handoff, files: Vec::new(), is_empty: context.is_empty(), unread_folder: None };
        if !request.write && request.memory_folder.is_none() {
            return Ok(reply);
        }
        let checkout = checkout::to_write_in(&self.expand(request.folder), &self.archive.settings.home.dir)?;
        let memory_folder = request.memory_folder.map(|folder| checkout.resolve(self.expand(folder))).transpose()?;
        let mut drafts =
            Vec::from_iter(request.write.then(|| write::instruction_file(&checkout, &timeline, &context)).transpose()?);
        if let Some(dir) = &memory_folder {
            drafts.extend(folder::memory_files(&checkout, dir, &timeline, &context)?);
            let references = checkout.resolve(dir.join(folder::REFERENCES))?;
            std::fs::create_dir_all(&references).with_context(|| format!("cannot create {}", references.display()))?;
        }
        reply.files = drafts.into_iter().map(Draft::save).collect::<Result<_>>()?;
        let read = notes::files::memory_folders(checkout.top());
        reply.unread_folder =
            memory_folder.filter(|dir| read.iter().all(|read| read.canonicalize().ok() != dir.canonicalize().ok()));
        Ok(reply)
    }

    pub fn resumption(&self, folder: &Path) -> Resumption<'_> {
        let (here, project) = (self.expand(folder), self.project(folder));
        let choices = Choices::new(&self.archive, &self.catalog, &project, git::branch(&here));
        Resumption { snapshot: self, here, choices, project }
    }

    /// The project's recent events and those of the context's sessions. A memory folder also needs all its decisions.
    fn timeline(&self, project: &Project, context: &Context, with_all_decisions: bool) -> Result<Timeline<'_>> {
        let Self { archive, catalog, .. } = self;
        let mut older: Vec<_> = context.sessions.iter().map(|session| session.number).collect();
        if let Some(rollup) = rollups::all(archive)?.get(&project.key).filter(|_| with_all_decisions) {
            let sought = Sought { kinds: &[EventKind::Decision], stands: None, since: None, until: None };
            older.extend(rollup.newest(&archive.db, &sought, usize::MAX)?.into_iter().map(|(number, _)| number));
        }
        Ok(Timeline { archive, catalog, events: events::of_project(archive, catalog, project, older)? })
    }
}

impl<'a> Resumption<'a> {
    /// The recommended session, then the others, newest first. A `limit` of 0 means all.
    pub fn sessions(&self, limit: usize) -> Result<Vec<&'a Session>> {
        self.choices.first(if limit == 0 { usize::MAX } else { limit })
    }

    pub fn total(&self) -> Result<usize> {
        self.choices.count(None)
    }

    pub fn total_automated(&self) -> Result<usize> {
        self.choices.count(Some(true))
    }

    /// Where the work of one session stands.
    pub fn summary(&self, session: &Session) -> Result<Handoff> {
        let query = ContextQuery { sessions: std::slice::from_ref(&session.id), without: None };
        let context = self.snapshot.context(&self.here, &query)?;
        Handoff::new(&self.snapshot.timeline(&self.project, &context, false)?, &context)
    }

    /// The sessions named by number, id or title, oldest first. With no name, the recommended one.
    pub fn pick(&self, names: &[String]) -> Result<Vec<&'a Session>> {
        if names.is_empty() { self.sessions(1) } else { self.choices.pick(names) }
    }

    /// How to continue the sessions, in the tool named by `with` or else in their own.
    pub fn plan(&self, sessions: &[&Session], with: Option<&str>, may_restore: bool) -> Result<Plan> {
        let request = resume::Request { sessions, with, here: &self.here, may_restore };
        resume::plan(&self.snapshot.archive, &self.snapshot.catalog, &request)
    }

    /// Tells the start hook not to repeat the context that a plan's first prompt holds.
    pub fn commit_to(&self, plan: &Plan) {
        resume::note_context(&self.snapshot.archive, plan);
    }

    /// Writes a session's logs back where its tool looks for them.
    pub fn restore(&self, session: &Session) -> Result<()> {
        resume::restore(&self.snapshot.archive, &self.snapshot.catalog, session)
    }
}
