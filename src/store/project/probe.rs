//! Looks at the disk to see which repository a folder belongs to.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::base::error::{Context, Error};
use crate::base::{git, normalize};

const MANIFESTS: &[&str] =
    &["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "pom.xml", "build.gradle", "Gemfile", "composer.json"];

/// Tells one local repository from another without a remote, and without writing into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RepositoryId {
    /// When the repository was created, in nanoseconds since 1970. It survives a move, and a copy that keeps file
    /// times.
    pub created: u128,
    /// The inode of its git folder, which survives a rename. 0 on a system without inodes.
    pub inode: u64,
}

impl RepositoryId {
    fn of(repository: &git::Repository) -> Option<Self> {
        let created = repository.created_at()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&repository.common_dir.metadata().ok()?);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self { created, inode })
    }
}

impl fmt::Display for RepositoryId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.created, self.inode)
    }
}

impl FromStr for RepositoryId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (created, inode) = text.split_once(':').context("a repository's id has two parts")?;
        Ok(Self { created: created.parse()?, inode: inode.parse()? })
    }
}

/// What was seen of a folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Observed {
    pub root: String,
    pub remote: Option<String>,
    pub repository: Option<RepositoryId>,
    /// Whether the root is a git repository's, and not just a manifest's.
    pub certain: bool,
}

/// The nearest folder at or above `folder` that marks a project: a git checkout, else one with a manifest. `None` if
/// there is none, or `folder` is gone.
pub fn marked_folder(folder: &Path, home: &Path) -> Option<PathBuf> {
    let folder = folder.is_absolute().then(|| folder.canonicalize().ok())??;
    let home = home.canonicalize().unwrap_or_else(|_| home.to_owned());
    // A home directory under git, as with dotfiles, must not turn everything below it into one project.
    let candidates = || folder.ancestors().filter(|above| *above == folder || !home.starts_with(above));
    let has_manifest = |above: &&Path| MANIFESTS.iter().any(|manifest| above.join(manifest).is_file());
    candidates().find(|above| git::is_checkout(above)).or_else(|| candidates().find(has_manifest)).map(Path::to_owned)
}

/// Observes a folder that `marked_folder` returned.
pub fn observe(marked: &Path) -> Observed {
    let spelled = |root: &Path| normalize::folder(&root.to_string_lossy());
    if !git::is_checkout(marked) {
        return Observed { root: spelled(marked), remote: None, repository: None, certain: false };
    }
    let repository = git::repository(marked);
    // The parent of `.git` is the main checkout, and the parent of `.bare` by custom holds the worktrees. The location
    // of any other git folder says nothing about the root.
    let is_inside = [".git", ".bare"].iter().any(|name| repository.common_dir.ends_with(name));
    Observed {
        root: spelled(repository.common_dir.parent().filter(|_| is_inside).unwrap_or(marked)),
        remote: repository.remotes.first().and_then(|url| normalize::remote(url)),
        repository: RepositoryId::of(&repository),
        certain: true,
    }
}
