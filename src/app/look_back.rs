//! Questions to the past: who wrote this, what did it cost, what was done.

use std::path::Path;

use super::{FilterArgs, Session, Snapshot};
use crate::base::dates;
use crate::base::error::Result;
use crate::recall::blame::{self, Blame};
use crate::recall::usage::{self, By, Ledger, Usage};
use crate::workflow::report::{self, Report};

impl Snapshot {
    /// `target` is `FILE[:FROM[-TO]]` or a commit, as typed in the folder or project `within`.
    pub fn blame(&self, within: &Path, target: &str) -> Result<Blame> {
        let folder = std::path::absolute(self.project_folder(within)?)?;
        blame::blame(&self.archive, &self.catalog, &folder, target)
    }

    /// `zone` names the time zone whose days count, if it is not this machine's.
    pub fn usage(&self, filters: &FilterArgs, by: &[By], zone: Option<&str>) -> Result<Usage> {
        usage::usage(
            &self.archive,
            &self.catalog,
            &filters.resolve(&self.archive, &self.catalog)?,
            by,
            &dates::zone(zone),
        )
    }

    /// With no dates among the filters, it covers the last working day.
    pub fn report(&self, filters: &FilterArgs) -> Result<Report> {
        report::report(&self.archive, &self.catalog, filters.resolve(&self.archive, &self.catalog)?)
    }

    /// The sessions with their models and costs.
    pub fn priced<'a>(&'a self, sessions: impl IntoIterator<Item = &'a Session>) -> Result<Vec<Session>> {
        let mut ledger = Ledger::new(&self.archive, &self.catalog);
        sessions.into_iter().map(|session| ledger.priced(session)).collect()
    }
}
