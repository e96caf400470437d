//! The repository as it is now, which outranks whatever a session said of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::git::{self, history};
use crate::base::mask::Masker;
use crate::store::project::Project;

/// How many commits and files are named, and how many commits are looked into.
const MOST_NAMED: usize = 20;
const MOST_READ: usize = 100;

/// In a huge working tree `git status` takes seconds. The history is worth more than waiting for it.
const STATUS_WAIT: Duration = Duration::from_millis(1500);

#[derive(Serialize, JsonSchema)]
pub struct Repository {
    /// The root of the worktree that was looked at.
    pub checkout: PathBuf,
    /// `None` where no branch is checked out.
    pub branch: Option<String>,
    /// The other branches of recent sessions whose work this one has.
    pub merged_branches: Vec<String>,
    /// The newest of the commits made since the last real work, as their short hashes, and how many there are.
    pub commits_since: Vec<String>,
    pub total_commits_since: usize,
    /// The subjects of `commits_since`, in the same order.
    pub subjects_since: Vec<String>,
    /// The first of the files with uncommitted changes, and how many there are.
    pub uncommitted: Vec<String>,
    pub total_uncommitted: usize,
    /// False if `git status` took too long, so that the two fields above say nothing.
    pub knows_uncommitted: bool,
    /// Files that sessions changed, and that no longer exist.
    pub gone: Vec<String>,
    /// The latest commits with their files, back to the oldest open item.
    #[serde(skip)]
    pub(super) commits: Vec<history::Commit>,
    #[serde(skip)]
    status: Option<git::StatusRun>,
}

impl Repository {
    /// `None` where the folder is gone or git is missing. The uncommitted files follow with `read_status`.
    pub(super) fn at(folder: &Path, project: &Project) -> Option<Self> {
        let checkout = git::checkout_of(folder).filter(|_| project.certain)?;
        Some(Self {
            status: Some(git::StatusRun::start(&checkout).ok()?),
            branch: git::branch(&checkout),
            checkout,
            merged_branches: Vec::new(),
            commits_since: Vec::new(),
            total_commits_since: 0,
            subjects_since: Vec::new(),
            uncommitted: Vec::new(),
            total_uncommitted: 0,
            knows_uncommitted: false,
            gone: Vec::new(),
            commits: Vec::new(),
        })
    }

    /// Waits for `git status`. `None` if git refuses the repository.
    pub(super) fn read_status(mut self) -> Option<Self> {
        if let Some(git::Status { uncommitted, .. }) = self.status.take()?.finish(STATUS_WAIT).ok()? {
            (self.total_uncommitted, self.knows_uncommitted) = (uncommitted.len(), true);
            self.uncommitted = uncommitted.into_iter().take(MOST_NAMED).collect();
        }
        Some(self)
    }

    /// Reads the commits made after `oldest`, and names those made after `last_work`.
    pub(super) fn read_commits(&mut self, oldest: Time, last_work: Time, masker: &Masker) {
        self.commits = history::commits_after(&self.checkout, oldest.min(last_work), MOST_READ, true);
        let since: Vec<_> = self.commits.iter().filter(|commit| commit.at > last_work).collect();
        let counted = (since.len() == MOST_READ).then(|| history::count_after(&self.checkout, last_work));
        self.total_commits_since = counted.flatten().unwrap_or(since.len());
        let named = |commit: &&history::Commit| (commit.short_hash.clone(), masker.mask(commit.subject()).into());
        (self.commits_since, self.subjects_since) = since.iter().take(MOST_NAMED).map(named).unzip();
    }
}
