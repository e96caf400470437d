//! Saves a working tree before a destructive step, as a commit under a private ref.
//!
//! Taking a checkpoint adds objects and one ref to the repository. It never touches the working tree, the index,
//! the stash or a branch. The commit's message holds the checkpoint's facts, so they last as long as its content.

pub mod file;
mod repository;
mod survey;

use std::path::{Path, PathBuf};

use repository::Repository;
use schema::{EventKind, Time};
use serde::{Deserialize, Serialize};

use crate::base::error::{Result, ensure};
use crate::base::mask::Masker;
use crate::base::{ids, shell, text};
use crate::store::archive::Archive;
use crate::store::project::Projects;
use crate::store::recorded;
use crate::store::recorded::{CHECKPOINT_REFS as REFS, saved_files};

/// The longest reason, in characters.
pub const LONGEST_WHY: usize = 500;

/// How many files a recorded event names.
const FILES_IN_EVENT: usize = 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub why: String,
    pub at: Time,
    /// The top of the working tree.
    pub folder: String,
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// The files that were uncommitted or named. All others are as in `commit`.
    pub files: Vec<File>,
    pub not_saved: Vec<NotSaved>,
    /// The git ref that holds the saved files. `None` outside git.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The shell command that puts the saved files back.
    pub rollback: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub path: String,
    /// Git's id of the content, or outside git its BLAKE3 hash.
    pub hash: String,
}

#[derive(Serialize, Deserialize)]
pub struct NotSaved {
    pub path: String,
    pub reason: String,
}

impl NotSaved {
    fn new(path: &Path, reason: impl Into<String>) -> Self {
        Self { path: path.to_string_lossy().into_owned(), reason: reason.into() }
    }
}

impl Checkpoint {
    /// The branch and commit, such as `main at 1a2b3c4d`.
    pub fn position(&self) -> String {
        match (self.branch.as_deref(), self.commit.as_deref().map(ids::short)) {
            (Some(branch), Some(commit)) => format!("{branch} at {commit}"),
            (Some(branch), None) => branch.to_owned(),
            (None, Some(commit)) => format!("detached at {commit}"),
            (None, None) => String::new(),
        }
    }

    fn kept_under(mut self, reference: &str) -> Self {
        let words = ["git", "-C", &self.folder].map(str::to_owned).into_iter().chain(restore_arguments(reference));
        self.rollback = Some(shell::line(words));
        self.reference = Some(reference.to_owned());
        self
    }

    /// The text of the event that records this checkpoint.
    pub fn event_text(&self) -> String {
        if let Some(reference) = &self.reference {
            return format!("{} ({}; files saved as {reference})", self.why, self.position());
        }
        let named = |file: &File| format!("; {} {}", text::clip(&file.path, 200), &file.hash[..16]);
        let hashes: String = self.files.iter().take(FILES_IN_EVENT).map(named).collect();
        format!("{} (outside git, so no file was saved{hashes})", self.why)
    }
}

/// With `--overlay`, a rollback removes nothing: neither a newer file nor one that could not be saved.
fn restore_arguments(reference: &str) -> [String; 7] {
    ["restore", "--source", reference, "--worktree", "--overlay", "--", ":/"].map(str::to_owned)
}

/// Saves the working tree that `folder` is in, with the `named` paths even if git ignores them.
pub fn take(masker: &Masker, folder: &Path, why: &str, named: &[PathBuf]) -> Result<Checkpoint> {
    let why = text::one_line(&masker.mask(why));
    ensure!(!why.is_empty(), "the reason is empty; say in a few words what you are about to do");
    ensure!(why.chars().count() <= LONGEST_WHY, "the reason is over {LONGEST_WHY} characters; shorten it");
    let named = survey::resolve(folder, named)?;
    let blank = Checkpoint { why, at: Time::now(), ..Default::default() };
    match Repository::around(folder)? {
        Some(repository) => repository.save(blank, &named),
        None => outside_git(blank, folder, &named),
    }
}

/// Outside git no content is saved. The hashes at least tell later whether a named file has changed.
fn outside_git(mut checkpoint: Checkpoint, folder: &Path, named: &[PathBuf]) -> Result<Checkpoint> {
    checkpoint.folder = folder.to_string_lossy().into_owned();
    for path in named.iter().filter(|path| path.is_file()) {
        let hash = blake3::Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize().to_string();
        let path = path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned();
        checkpoint.files.push(File { path, hash });
    }
    let unsaved = [folder].into_iter().chain(named.iter().map(PathBuf::as_path));
    checkpoint.not_saved = unsaved.map(|path| NotSaved::new(path, "outside git")).collect();
    Ok(checkpoint)
}

/// The project's checkpoints, newest first: those whose content is in this repository, and those that saved none.
pub fn list(archive: &Archive, projects: &Projects, folder: &Path) -> Result<Vec<Checkpoint>> {
    let mut all =
        Repository::around(folder)?.map(|repository| repository.checkpoints()).transpose()?.unwrap_or_default();
    let (project, masker) = (projects.at(folder), archive.masker());
    all.iter_mut().for_each(|checkpoint| masker.mask_in_place(&mut checkpoint.why));
    for recorded in recorded::events(archive, projects)? {
        let event = recorded.event;
        if event.kind == EventKind::Checkpoint && recorded.project.key == project.key && !saved_files(&event) {
            let (folder, branch) = (recorded.project.root, recorded.branch);
            all.push(Checkpoint { why: event.text, at: event.at, folder, branch, ..Default::default() });
        }
    }
    all.sort_by_key(|checkpoint| std::cmp::Reverse(checkpoint.at));
    Ok(all)
}
