//! Runs git, for what only it can say about a repository.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// A git command in `folder` that takes no lock it can do without, so that it never gets in a person's way.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("--no-optional-locks").arg("-C").arg(folder).stdin(Stdio::null());
    // Set inside a git hook, these would point every command at the hook's repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}

/// What the command printed, without its last newline.
pub fn output(git: &mut Command) -> Result<String> {
    let done = git.output().context("cannot run git; install it, or put it on PATH")?;
    ensure!(done.status.success(), "git failed: {}", String::from_utf8_lossy(&done.stderr).trim());
    Ok(String::from_utf8_lossy(&done.stdout).trim_end_matches('\n').to_owned())
}

/// `None` where git is missing, `folder` is no repository, or the command fails.
pub fn ask(folder: &Path, args: &[&str]) -> Option<String> {
    output(command(folder).args(args)).ok()
}
