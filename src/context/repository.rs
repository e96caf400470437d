//! The repository as it is now, which outranks whatever a session said of it.

use std::path::{Path, PathBuf};

use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::git;
use crate::project::Project;

/// How many commits and files are named.
const MOST_NAMED: usize = 20;

#[derive(Serialize, JsonSchema)]
pub struct Repository {
    /// The root of the worktree that was looked at.
    pub checkout: PathBuf,
    /// `None` where no branch is checked out.
    pub branch: Option<String>,
    /// The newest of the commits made since the last session ended, as their short hashes, and how many there are.
    pub commits_since: Vec<String>,
    pub total_commits_since: usize,
    /// The first of the files with uncommitted changes, and how many there are.
    pub uncommitted: Vec<String>,
    pub total_uncommitted: usize,
    /// Files that sessions changed, and that no longer exist.
    pub gone: Vec<String>,
}

impl Repository {
    /// `None` where the folder is gone, or git cannot tell.
    pub fn at(folder: &Path, project: &Project, last_session: Option<Time>) -> Option<Self> {
        let checkout = checkout_of(folder).filter(|_| project.certain)?;
        let status =
            git::ask(&checkout, &["status", "--porcelain", "--branch", "--no-ahead-behind", "--no-renames", "-z"])?;
        let mut entries = status.split('\0').filter_map(|entry| entry.get(3..));
        let head = entries.next()?.trim_start_matches("No commits yet on ");
        let branch = head.split("...").next().filter(|branch| !branch.contains(' ')).map(str::to_owned);
        let uncommitted: Vec<_> = entries.collect();
        let since = last_session.map(|time| format!("--since=@{} +0000", time.millis() / 1000 + 1));
        let commits = since
            .and_then(|since| git::ask(&checkout, &["rev-list", "--abbrev-commit", &since, "HEAD", "--"]))
            .unwrap_or_default();
        Some(Self {
            checkout,
            branch,
            commits_since: commits.lines().take(MOST_NAMED).map(str::to_owned).collect(),
            total_commits_since: commits.lines().count(),
            total_uncommitted: uncommitted.len(),
            uncommitted: uncommitted.into_iter().take(MOST_NAMED).map(str::to_owned).collect(),
            gone: Vec::new(),
        })
    }
}

/// The root of the worktree that holds a folder.
pub fn checkout_of(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok()?.ancestors().find(|above| above.join(".git").exists()).map(Path::to_owned)
}
