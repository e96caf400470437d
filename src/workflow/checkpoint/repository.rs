//! The git commands behind a checkpoint. Trees are built in an index file of our own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::survey::{Survey, survey};
use super::{Checkpoint, File, REFS};
use crate::base::error::{Context, Result};
use crate::base::git::{feed, records};
use crate::base::{git, ids, normalize};

/// A path as git prints it: relative to the top, and not always UTF-8.
pub type GitPath = Vec<u8>;

/// An entry of a git index.
pub struct Tracked {
    pub path: GitPath,
    mode: String,
    hash: String,
    in_conflict: bool,
    /// Marked `assume-unchanged` or `skip-worktree`.
    pub unwatched: bool,
}

pub struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
}

impl Repository {
    /// `None` outside git. A repository that git refuses to read is an error, and not taken for none.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        if git::checkout_of(folder).is_none() {
            return Ok(None);
        }
        let up = git::output(git::command(folder).args(["rev-parse", "--show-cdup"]))?;
        Ok(Some(Self { top: folder.canonicalize()?.join(up).canonicalize()? }))
    }

    /// Whether `path` is in a submodule or another repository below the top.
    pub fn is_nested(&self, path: &Path) -> bool {
        path.ancestors().take_while(|above| *above != self.top).any(git::is_checkout)
    }

    /// The paths that are uncommitted, and those that are ignored.
    pub fn status(&self) -> Result<(Vec<GitPath>, Vec<GitPath>)> {
        let options = ["--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"];
        let (mut uncommitted, mut ignored) = (Vec::new(), Vec::new());
        for record in records(self.git().args(["status", "--porcelain", "-z"]).args(options))? {
            let (state, path) = record.split_at_checked("XY ".len()).context("cannot read git's status")?;
            if state == b"!! " { &mut ignored } else { &mut uncommitted }.push(path.to_vec());
        }
        Ok((uncommitted, ignored))
    }

    /// All files under `path`, including untracked and ignored ones.
    pub fn files_under(&self, path: &Path) -> Result<Vec<GitPath>> {
        let listing = ["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--"];
        records(self.git().args(listing).arg(Path::new(".").join(path)))
    }

    /// Fills in `checkpoint`, and keeps it with the working tree's content. As in a stash, the commit's parents are
    /// `HEAD` and what was staged.
    pub fn save(&self, mut checkpoint: Checkpoint, named: &[PathBuf]) -> Result<Checkpoint> {
        let tracked = entries(self.git())?;
        let survey = survey(self, &tracked, named)?;
        let scratch = tempfile::tempdir()?;
        let index = scratch.path().join("index");
        let staged_tree = self.staged_tree(&index, &tracked)?;
        let working_tree = self.working_tree(&index, &survey)?;

        let read: HashSet<_> = survey.read.iter().collect();
        let saved = entries(self.git_with(&index))?.into_iter().filter(|file| read.contains(&file.path));
        let described =
            |file: Tracked| File { path: String::from_utf8_lossy(&file.path).into_owned(), hash: file.hash };
        checkpoint.files = saved.map(described).collect();
        checkpoint.not_saved = survey.not_saved;
        checkpoint.folder = self.folder();
        checkpoint.branch = git::branch(&self.top);
        checkpoint.commit = git::head(&self.top);

        let mut parents = Vec::from_iter(checkpoint.commit.clone());
        parents.push(self.commit(&staged_tree, &parents, "What was staged")?);
        let message = format!("Checkpoint: {}\n\n{}", checkpoint.why, serde_json::to_string(&checkpoint)?);
        let commit = self.commit(&working_tree, &parents, &message)?;
        let reference = format!("{REFS}{}", ids::short(&commit));
        // The empty old value makes git refuse to replace another checkpoint.
        git::output(self.git().args(["update-ref", &reference, &commit, ""]))?;
        Ok(checkpoint.kept_under(&reference))
    }

    pub fn checkpoints(&self) -> Result<Vec<Checkpoint>> {
        let listing = git::output(self.git().args(["for-each-ref", "--format=%(refname) %(contents:body)", REFS]))?;
        let worktrees = git::output(self.git().args(["worktree", "list", "--porcelain"]))?;
        let worktrees: Vec<_> =
            worktrees.lines().filter_map(|line| line.strip_prefix("worktree ")).map(normalize::folder).collect();
        let read = |line: &str| {
            let (reference, facts) = line.split_once(' ')?;
            let mut checkpoint: Checkpoint = serde_json::from_str(facts).ok()?;
            // All worktrees share the refs, so a checkpoint keeps its own folder unless that is moved or gone.
            if !worktrees.contains(&normalize::folder(&checkpoint.folder)) {
                checkpoint.folder = self.folder();
            }
            Some(checkpoint.kept_under(reference))
        };
        Ok(listing.lines().filter_map(read).collect())
    }

    fn staged_tree(&self, index: &Path, tracked: &[Tracked]) -> Result<String> {
        let line = |file: &Tracked| [format!("{} {}\t", file.mode, file.hash).as_bytes(), &file.path].concat();
        let lines: Vec<_> = tracked.iter().filter(|file| !file.in_conflict).map(line).collect();
        feed(self.git_with(index).args(["update-index", "-z", "--index-info"]), &terminated(&lines))?;
        self.write_tree(index)
    }

    fn working_tree(&self, index: &Path, survey: &Survey) -> Result<String> {
        let update = ["update-index", "-z"];
        feed(self.git_with(index).args(update).args(["--force-remove", "--stdin"]), &terminated(&survey.omit))?;
        // With no attributes, git saves a file's bytes as they are: it neither runs filters nor converts line ends.
        let empty_tree = git::output(self.git().arg("mktree"))?;
        let mut add = self.git_with(index);
        add.env("GIT_ATTR_SOURCE", empty_tree).args(["-c", "core.autocrlf=false", "-c", "core.safecrlf=false"]);
        feed(add.args(update).args(["--add", "--replace", "--stdin"]), &terminated(&survey.read))?;
        self.write_tree(index)
    }

    /// `--missing-ok` is for a partial clone, which lacks the content of files that are not checked out.
    fn write_tree(&self, index: &Path) -> Result<String> {
        git::output(self.git_with(index).args(["write-tree", "--missing-ok"]))
    }

    fn commit(&self, tree: &str, parents: &[String], message: &str) -> Result<String> {
        let mut git = self.git();
        git.args(["-c", "user.name=session-memory", "-c", "user.email=session-memory@localhost"]);
        git.args(["commit-tree", "--no-gpg-sign", tree]).args(parents.iter().flat_map(|parent| ["-p", parent]));
        feed(&mut git, message.as_bytes())
    }

    fn folder(&self) -> String {
        let top = self.top.to_string_lossy();
        if cfg!(windows) { normalize::folder(&top) } else { top.into_owned() }
    }

    fn git(&self) -> Command {
        git::command(&self.top)
    }

    fn git_with(&self, index: &Path) -> Command {
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", index).args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"]);
        git
    }
}

#[cfg(unix)]
pub fn on_disk(path: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path).into()
}

#[cfg(not(unix))]
pub fn on_disk(path: &[u8]) -> PathBuf {
    String::from_utf8_lossy(path).into_owned().into()
}

fn entries(mut git: Command) -> Result<Vec<Tracked>> {
    let entry = |record: &Vec<u8>| {
        let (facts, path) = record.split_at(memchr::memchr(b'\t', record)?);
        let [tag, mode, hash, stage] = str::from_utf8(facts).ok()?.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Tracked {
            path: path[1..].to_vec(),
            mode: mode.to_owned(),
            hash: hash.to_owned(),
            in_conflict: stage != "0",
            unwatched: tag == "S" || tag.contains(char::is_lowercase),
        })
    };
    let listed = records(git.args(["ls-files", "-z", "-v", "--stage"]))?;
    listed.iter().map(entry).collect::<Option<_>>().context("cannot read git's list of files")
}

/// The records, each ended by a NUL, as git's `-z` reads them.
fn terminated(records: &[Vec<u8>]) -> Vec<u8> {
    records.iter().flat_map(|record| record.iter().copied().chain([0])).collect()
}
