//! What someone who takes over a project needs to know.

use std::path::Path;

use anyhow::Result;
use schema::{Event, EventKind, Status};
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::derive::{BLOCK_END, BLOCK_START};
use crate::{events, ids};

/// The size of a context in bytes, unless another is asked for. Clients cut start-up text that is much longer.
pub const BUDGET: usize = 6000;

pub struct Request<'a> {
    /// Any folder of the project. Where `sessions` are named, their project is taken instead.
    pub folder: &'a Path,
    /// If any are named, the context is built from these alone.
    pub sessions: &'a [&'a Session],
    /// The id of a session to leave out, such as the caller's own.
    pub without: Option<&'a str>,
}

/// Lists are newest first.
#[derive(Default, Serialize, JsonSchema)]
pub struct Context {
    /// The project's root folder.
    pub project: String,
    /// Whether the project is known to be a repository.
    pub certain: bool,
    pub goal: Option<Event>,
    pub state: Option<Event>,
    pub next_action: Option<Event>,
    pub goals: Vec<Event>,
    pub rules: Vec<Event>,
    pub decisions: Vec<Event>,
    pub discoveries: Vec<Event>,
    pub todos: Vec<Event>,
    pub bugs: Vec<Event>,
    pub blockers: Vec<Event>,
    pub files: Vec<Event>,
    pub tests: Vec<Event>,
    pub sessions: Vec<Session>,
}

pub fn build(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Context> {
    let folder = request.sessions.first().and_then(|session| session.cwd.as_deref()).map_or(request.folder, Path::new);
    let project = catalog.projects.at(folder);
    let wanted = |id: Option<&str>| {
        (id.is_none() || id != request.without)
            && (request.sessions.is_empty() || request.sessions.iter().any(|session| Some(&*session.id) == id))
    };
    let mut all = events::of_project(archive, catalog, &project)?;
    all.retain(|event| {
        wanted(event.session.as_deref()) && !matches!(event.status, Some(Status::Done | Status::Superseded))
    });
    let list = |kind| all.iter().rev().filter(|event| event.kind == kind).cloned().collect::<Vec<_>>();
    let sessions = catalog.listed().filter(|session| session.project_key.as_ref() == Some(&project.key));
    Ok(Context {
        goal: list(EventKind::Goal).into_iter().next(),
        state: list(EventKind::Checkpoint).into_iter().next(),
        next_action: list(EventKind::NextAction).into_iter().chain(list(EventKind::Todo)).next(),
        goals: list(EventKind::Goal),
        rules: list(EventKind::Rule),
        decisions: list(EventKind::Decision),
        discoveries: list(EventKind::Discovery),
        todos: list(EventKind::Todo),
        bugs: list(EventKind::Bug),
        blockers: list(EventKind::Blocker),
        files: list(EventKind::FileChange),
        tests: list(EventKind::TestResult),
        sessions: sessions.filter(|session| wanted(Some(&session.id))).cloned().collect(),
        project: project.root,
        certain: project.certain,
    })
}

impl Context {
    /// Whether nothing at all is known of the project.
    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty() && self.items().next().is_none()
    }

    /// At most `budget` bytes, ending on a whole item.
    pub fn markdown(&self, budget: usize) -> String {
        let mut text = format!("{BLOCK_START} -->\n# History of {}\n", self.project);
        for event in self.items() {
            let line = format!("- {}: {} ({})\n", event.kind, event.text, ids::short(&event.id));
            if text.len() + line.len() + BLOCK_END.len() < budget {
                text += &line;
            }
        }
        text + BLOCK_END + "\n"
    }

    fn items(&self) -> impl Iterator<Item = &Event> {
        let lists = [
            &self.rules,
            &self.decisions,
            &self.blockers,
            &self.bugs,
            &self.todos,
            &self.discoveries,
            &self.tests,
            &self.files,
        ];
        [&self.goal, &self.state, &self.next_action].into_iter().flatten().chain(lists.into_iter().flatten())
    }
}
