//! Decides which files a checkpoint reads from the working tree, and names what it has to leave out.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::NotSaved;
use super::repository::{GitPath, Repository, Tracked, on_disk};
use crate::base::error::{Context, Result};

/// The largest file that is saved. Whatever is saved stays in the repository until its ref is deleted.
const LARGEST_FILE_MB: u64 = 50;

const OTHER_REPOSITORY: &str = "in a repository of its own";

#[derive(Default)]
pub struct Survey {
    /// The files to read from the working tree.
    pub read: Vec<GitPath>,
    /// Files that are gone or cannot be saved. The checkpoint must hold no older version of these, or a rollback would
    /// write that.
    pub omit: Vec<GitPath>,
    pub not_saved: Vec<NotSaved>,
}

/// The named paths in full. A link stands for itself and for what it leads to.
pub fn resolve(folder: &Path, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut resolved = BTreeSet::new();
    for given in named {
        let path = folder.join(given);
        if let (true, Some(parent), Some(name)) = (path.is_symlink(), path.parent(), path.file_name()) {
            resolved.insert(parent.canonicalize()?.join(name));
            resolved.extend(path.canonicalize().ok());
        } else {
            let failure = || format!("no checkpoint was taken, because {} cannot be found", given.display());
            resolved.insert(path.canonicalize().with_context(failure)?);
        }
    }
    Ok(resolved.into_iter().collect())
}

pub fn survey(repository: &Repository, tracked: &[Tracked], named: &[PathBuf]) -> Result<Survey> {
    let (mut survey, mut inside) = (Survey::default(), Vec::new());
    for path in named {
        match path.strip_prefix(&repository.top) {
            Ok(relative) if relative.starts_with(".git") => survey.leave(relative, "part of git itself"),
            Ok(relative) if repository.is_nested(path) => survey.leave(relative, OTHER_REPOSITORY),
            Ok(relative) => inside.push(relative),
            Err(_) => survey.leave(path, "outside this git repository"),
        }
    }
    let (mut candidates, ignored) = repository.status()?;
    for path in &inside {
        candidates.extend(repository.files_under(path)?);
    }
    // Git does not look for changes in unwatched files. Those that are absent lie outside a sparse checkout.
    let unwatched = tracked.iter().filter(|file| file.unwatched && repository.top.join(on_disk(&file.path)).exists());
    candidates.extend(unwatched.map(|file| file.path.clone()));
    for path in candidates.into_iter().collect::<BTreeSet<_>>() {
        survey.consider(&repository.top, path);
    }
    let is_named = |path: &PathBuf| inside.iter().any(|named| path.starts_with(named));
    for path in ignored.iter().map(|path| on_disk(path)).filter(|path| !is_named(path)) {
        let is_partly_named = inside.iter().any(|named| named.starts_with(&path));
        survey.leave(&path, if is_partly_named { "ignored, apart from what was named" } else { "ignored" });
    }
    Ok(survey)
}

impl Survey {
    fn leave(&mut self, path: &Path, reason: &str) {
        self.not_saved.push(NotSaved::new(path, reason));
    }

    /// Adds `path` to `read` if it can be saved, and otherwise to `omit`.
    fn consider(&mut self, top: &Path, path: GitPath) {
        let relative = on_disk(&path);
        let full = top.join(&relative);
        let is_behind_link = relative.ancestors().skip(1).any(|above| top.join(above).is_symlink());
        let obstacle = match fs::symlink_metadata(&full) {
            _ if is_behind_link => None,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(error) => Some(error.kind().to_string()),
            Ok(found) if found.is_symlink() => return self.read.push(path),
            Ok(found) if found.is_dir() => crate::base::git::is_checkout(&full).then(|| OTHER_REPOSITORY.to_owned()),
            Ok(found) if !found.is_file() => Some("not a regular file".to_owned()),
            Ok(found) if found.len() > LARGEST_FILE_MB * 1_000_000 => Some(format!("over {LARGEST_FILE_MB} MB")),
            Ok(_) => match fs::File::open(&full) {
                Ok(_) => return self.read.push(path),
                Err(error) => Some(error.kind().to_string()),
            },
        };
        self.not_saved.extend(obstacle.map(|reason| NotSaved::new(&relative, reason)));
        self.omit.push(path);
    }
}
