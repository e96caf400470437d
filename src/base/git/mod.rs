//! Runs git. No other module starts git or reads a `.git` folder.

pub mod blame;
pub mod history;
mod process;

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use process::Running;
pub use process::with_deadline;

use crate::base::error::Result;

/// How long `ask` waits for git. A hung network mount must not block a sync or a hook forever.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// How long the other functions wait, whose commands may read a whole history or working tree.
const LONG_TIME_LIMIT: Duration = Duration::from_secs(300);

/// A git command in `folder`. It takes no optional locks, so it never blocks the person's own git commands.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("--no-optional-locks").arg("-C").arg(folder).stdin(Stdio::null());
    // Git sets these inside its hooks, and they would point every command at the hook's repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}

fn stdout(git: &mut Command) -> Result<Vec<u8>> {
    Running::start(git)?.finish(LONG_TIME_LIMIT)
}

fn text(stdout: &[u8]) -> String {
    String::from_utf8_lossy(stdout).trim_end_matches('\n').to_owned()
}

/// What the command printed, without its last newline.
pub fn output(git: &mut Command) -> Result<String> {
    Ok(text(&stdout(git)?))
}

/// The NUL-separated records that a command prints with `-z`.
pub fn records(git: &mut Command) -> Result<Vec<Vec<u8>>> {
    Ok(stdout(git)?.split(|byte| *byte == 0).filter(|record| !record.is_empty()).map(<[u8]>::to_vec).collect())
}

/// Runs a command with `input` on its stdin. The input goes through a file, so neither side can block on a full pipe.
pub fn feed(git: &mut Command, input: &[u8]) -> Result<String> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    output(git.stdin(file))
}

/// Runs git with a time limit and returns its output. `None` if git is missing, `folder` is not in a repository, or the
/// command fails or times out.
pub fn ask(folder: &Path, args: &[&str]) -> Option<String> {
    Some(text(&Running::start(command(folder).args(args)).ok()?.finish(TIME_LIMIT).ok()?))
}

/// `None` where no branch is checked out.
pub fn branch(folder: &Path) -> Option<String> {
    ask(folder, &["symbolic-ref", "--short", "HEAD"])
}

/// The hash of the commit that is checked out.
pub fn head(folder: &Path) -> Option<String> {
    ask(folder, &["rev-parse", "--verify", "HEAD"])
}

pub struct Status {
    pub branch: Option<String>,
    /// Relative to the top of the working tree.
    pub uncommitted: Vec<String>,
}

pub fn status(folder: &Path) -> Option<Status> {
    StatusRun::start(folder).ok()?.finish(TIME_LIMIT).ok()?
}

/// `git status`, which takes seconds in a huge working tree, running beside other work.
pub struct StatusRun(Running);

impl StatusRun {
    pub fn start(folder: &Path) -> Result<Self> {
        let args = ["status", "--porcelain", "--branch", "--no-ahead-behind", "--no-renames", "-z"];
        Running::start(command(folder).args(args)).map(Self)
    }

    /// `None` if it has not ended within `limit` of its start.
    pub fn finish(self, limit: Duration) -> Result<Option<Status>> {
        let Some(status) = self.0.wait(limit)?.map(|stdout| text(&stdout)) else { return Ok(None) };
        let mut records = status.split('\0').filter_map(|record| record.get("XY ".len()..));
        let head = records.next().unwrap_or_default().trim_start_matches("No commits yet on ");
        let branch = head.split("...").next().filter(|branch| !branch.contains(' ')).map(str::to_owned);
        Ok(Some(Status { branch, uncommitted: records.map(str::to_owned).collect() }))
    }
}

/// Whether `folder` is the top of a working tree: a clone, a worktree or a submodule.
pub fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Whether `folder` is the top of a clone, and not of a worktree or a submodule.
pub fn is_clone(folder: &Path) -> bool {
    folder.join(".git").is_dir()
}

/// The top of the working tree that holds `folder`.
pub fn checkout_of(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok()?.ancestors().find(|above| is_checkout(above)).map(Path::to_owned)
}

pub struct Repository {
    /// The git folder that all of its worktrees share.
    pub common_dir: PathBuf,
    /// The URLs of its remotes, that of `origin` first.
    pub remotes: Vec<String>,
}

/// The repository of a checkout. If git cannot be run, the `.git` folder is taken as the repository, with no remotes.
pub fn repository(checkout: &Path) -> Repository {
    // Another user's checkout, as in a container or under WSL, is safe to query: these commands run none of its code.
    let ask = |args: &[&str]| ask(checkout, &[&["-c", "safe.directory=*"], args].concat());
    let common_dir = if is_clone(checkout) { None } else { ask(&["rev-parse", "--git-common-dir"]) };
    let common_dir = checkout.join(common_dir.as_deref().unwrap_or(".git"));
    let listed =
        ask(&["config", "--local", "--includes", "-z", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
    let mut remotes: Vec<_> = listed.split('\0').filter_map(|setting| setting.split_once('\n')).collect();
    remotes.sort_by_key(|(name, _)| *name != "remote.origin.url");
    Repository {
        common_dir: common_dir.canonicalize().unwrap_or(common_dir),
        remotes: remotes.into_iter().map(|(_, url)| url.to_owned()).collect(),
    }
}

impl Repository {
    /// When `git init` or `git clone` created the repository. Git writes `description` only then, and a file's
    /// modification time survives a move to another disk or a restore from backup.
    pub fn created_at(&self) -> Option<std::time::SystemTime> {
        let written = self.common_dir.join("description").metadata().and_then(|file| file.modified());
        written.or_else(|_| self.common_dir.metadata()?.created()).ok()
    }
}
