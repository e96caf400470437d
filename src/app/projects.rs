//! Listing projects, and finding one by its name.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use schema::{EventKind, Status, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Session, Snapshot};
use crate::base::error::{Context, Result};
use crate::recall::event_projects::EventProjects;
use crate::recall::events;
use crate::store::archive::logs;
use crate::store::catalog::{Filter, NamedProject};

#[derive(Serialize, JsonSchema)]
pub struct ProjectList {
    /// Most recently active first.
    pub projects: Vec<ProjectSummary>,
}

#[derive(Serialize, JsonSchema)]
pub struct ProjectSummary {
    /// Its root folder. Wherever a project is asked for, this and `name` will do.
    pub project: String,
    pub name: String,
    pub updated_at: Time,
    pub sessions: usize,
    /// How many sessions each tool has.
    pub tools: BTreeMap<String, usize>,
    pub latest: Session,
    /// How many TODOs, bugs, blockers and next actions are open, if that was asked for.
    pub open: Option<usize>,
    /// What its compressed logs take in the archive, if that was asked for.
    pub bytes: Option<u64>,
}

impl Snapshot {
    /// With `totals`, each project has its open work and size, which takes reading the events of all sessions.
    pub fn projects(&self, totals: bool) -> Result<ProjectList> {
        let totals = totals
            .then(|| Ok::<_, crate::base::error::Error>((self.open_work()?, self.stored_bytes()?)))
            .transpose()?;
        let summary = |NamedProject { name, key, root, tools, .. }| {
            let latest = self.catalog.newest(&self.archive, &Filter::of_project(&key), 1)?.pop();
            let latest = latest.context("a project has no session")?.clone();
            Ok(ProjectSummary {
                project: root,
                name,
                updated_at: latest.updated_at,
                sessions: tools.values().sum(),
                tools,
                latest,
                open: totals.as_ref().map(|(open, _)| open.get(&key).copied().unwrap_or(0)),
                bytes: totals.as_ref().map(|(_, bytes)| bytes.get(&*key).copied().unwrap_or(0)),
            })
        };
        let projects = self.catalog.named_projects(&self.archive)?.into_iter().map(summary);
        Ok(ProjectList { projects: projects.collect::<Result<_>>()? })
    }

    /// The folder that a person means by a project's name, or by a path.
    pub fn project_folder(&self, given: &Path) -> Result<PathBuf> {
        Ok(self.catalog.find_project(&self.archive, given)?.0)
    }

    /// How many work items are open, by project key.
    fn open_work(&self) -> Result<HashMap<String, usize>> {
        let kinds = EventKind::ALL.iter().copied().filter(|kind| kind.is_work()).collect();
        let request = events::Request { kinds, status: Some(Status::Open), ..Default::default() };
        let (projects, mut open) = (EventProjects::load(&self.archive, &self.catalog)?, HashMap::new());
        for event in events::select(&self.archive, &self.catalog, &request)? {
            projects.key(&event).into_iter().for_each(|key| *open.entry(key.to_owned()).or_default() += 1);
        }
        Ok(open)
    }

    /// The size of the compressed logs, by project key.
    fn stored_bytes(&self) -> Result<HashMap<&str, u64>> {
        let (sizes, mut counted, mut bytes) = (logs::stored_sizes(&self.archive.db)?, HashSet::new(), HashMap::new());
        for session in self.catalog.all(&self.archive)? {
            let key = self.catalog.root_session(session).unwrap_or(session).project_key.as_deref();
            if let Some(key) = key.filter(|key| counted.insert((*key, session.group))) {
                *bytes.entry(key).or_default() += sizes.get(&session.group).unwrap_or(&0);
            }
        }
        Ok(bytes)
    }
}
