//! Forgetting, in steps, so that a person can see what would go before it does.

use std::path::Path;

use super::open::lock;
use super::{App, Feedback, Project, Session};
use crate::base::dates;
use crate::base::error::Result;
use crate::maintain::forget::{self, Plan};
use crate::recall::rollup;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;

/// The archive with its excluded sessions, which can be forgotten too. Unlike a `Snapshot`, it holds no read
/// transaction, as the archive will be rewritten.
pub struct Forgetting {
    archive: Archive,
    catalog: Catalog,
}

impl App {
    /// The caller must sync first: a fork that has not been read yet would lose its history.
    pub fn forgetting(&self) -> Result<Forgetting> {
        let archive = self.writable_archive()?;
        Ok(Forgetting { catalog: Catalog::fold(&archive, true)?, archive })
    }
}

impl Forgetting {
    /// `None` for a session that is already forgotten.
    pub fn find(&self, name: &str) -> Result<Option<&Session>> {
        if self.catalog.starting_with(&self.archive, name)?.is_empty() && forget::is_forgotten(&self.archive, name)? {
            return Ok(None);
        }
        self.catalog.find(&self.archive, name).map(Some)
    }

    /// What forgetting would remove, given these sessions and the project that a folder belongs to.
    pub fn plan<'a>(&'a self, sessions: &[&'a Session], project: Option<&Path>) -> Result<Plan<'a>> {
        Plan::new(&self.archive, &self.catalog, sessions, self.project(project)?.as_ref())
    }

    /// The sessions, of one project or of all, in which nothing has happened after `until`.
    pub fn ended_by(&self, until: &str, project: Option<&Path>) -> Result<Vec<&Session>> {
        forget::ended_before(&self.archive, &self.catalog, dates::end_of(until)?, self.project(project)?.as_ref())
    }

    fn project(&self, given: Option<&Path>) -> Result<Option<Project>> {
        given.map(|given| Ok(self.catalog.find_project(&self.archive, given)?.1)).transpose()
    }

    /// Whether the session is a subagent of another one in the plan.
    pub fn goes_with_its_parent(&self, plan: &Plan, session: &Session) -> bool {
        let goes = |above: &Session| plan.sessions.iter().any(|one| one.id == above.id);
        session.is_delegated() && self.catalog.lineage(session).skip(1).any(goes)
    }

    pub fn carry_out(&self, plan: &Plan, feedback: &Feedback) -> Result<()> {
        let lock = lock(&self.archive, feedback)?;
        plan.carry_out(&self.archive, &lock)?;
        rollup::update(&self.archive, &lock)
    }

    /// The target of `push`, which may still hold what was forgotten.
    pub fn target(&self) -> Result<Option<String>> {
        #[cfg(feature = "remote")]
        return Ok(crate::remote::state(&self.archive)?.map(|state| state.target));
        #[cfg(not(feature = "remote"))]
        Ok(None)
    }
}
