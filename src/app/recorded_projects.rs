//! The projects in which something was recorded, but no session ran.

use std::collections::HashSet;

use schema::Event;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Project, Snapshot};
use crate::base::error::Result;
use crate::store::recorded;

#[derive(Serialize, JsonSchema)]
pub struct RecordedProject {
    /// Its root folder.
    pub project: String,
    /// What was recorded last, without its status.
    latest: Event,
}

impl Snapshot {
    /// Most recently active first.
    pub fn projects_without_sessions(&self) -> Result<Vec<RecordedProject>> {
        let mut seen: HashSet<_> = self.catalog.tallies(&self.archive)?.into_iter().map(|it| it.project_key).collect();
        let newest_first = recorded::events(&self.archive, &self.catalog.projects)?.into_iter().rev();
        let latest = newest_first.filter(|one| seen.insert(one.project.key.clone()));
        Ok(latest.map(|one| RecordedProject { project: one.project.root, latest: one.event }).collect())
    }

    pub(super) fn has_recorded_events(&self, project: &Project) -> Result<bool> {
        Ok(recorded::events(&self.archive, &self.catalog.projects)?.iter().any(|one| one.project.key == project.key))
    }
}
