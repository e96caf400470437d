//! Finds the session that made a commit.

use crate::base::error::Result;
use crate::base::git::blame::Commit;
use crate::store::actions::{self, CommitRow};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};

/// The most milliseconds between git's time for a commit and the log's. Git reads the clock before its hooks run.
const LONGEST_DELAY: i64 = 10 * 60 * 1000;

/// The tolerance in milliseconds when git's time, which has only whole seconds, is compared with a log's.
pub const ROUNDING: i64 = 2000;

/// The commits that the archive's sessions made.
pub struct Commits<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    made: Vec<CommitRow>,
}

#[derive(Clone, Copy)]
pub struct Committer<'a> {
    pub session: &'a Session,
    /// The position in the session of the tool result that reported the commit.
    pub position: u32,
}

impl<'a> Commits<'a> {
    pub fn load(archive: &'a Archive, catalog: &'a Catalog) -> Result<Self> {
        Ok(Self { archive, catalog, made: actions::commits(archive)? })
    }

    /// A rebase changes the hash, but keeps the subject and the author's time. Those two also name the session that
    /// first made a commit, where the hash names one that amended it later.
    pub fn committer(&self, commit: &Commit) -> Result<Option<Committer<'a>>> {
        let has_hash = |made: &CommitRow| made.hash.as_ref().is_some_and(|start| commit.hash.starts_with(start));
        let delay = |made: &CommitRow| made.at.millis() - commit.authored_at.millis();
        let is_original = |made: &CommitRow| {
            made.subject == commit.subject.trim() && (-ROUNDING..LONGEST_DELAY).contains(&delay(made))
        };
        // A short hash is not unique among all of a person's repositories, so the subject or the time must fit too.
        let is_plausible = |made: &CommitRow| {
            commit.subject.starts_with(made.subject.trim_end_matches('…'))
                || (made.at.millis() - commit.committed_at.millis()).abs() < LONGEST_DELAY
        };
        let found = self.made.iter().filter(|made| is_original(made) || has_hash(made) && is_plausible(made));
        self.catalog.load(self.archive, found.clone().map(|made| made.session))?;
        let found = found.filter_map(|made| Some((self.catalog.by_number(made.session)?, made)));
        let best = found
            .min_by_key(|(session, made)| (!is_original(made), !has_hash(made), made.at, self.catalog.age(session)));
        Ok(best.map(|(session, made)| Committer { session, position: made.position }))
    }
}
