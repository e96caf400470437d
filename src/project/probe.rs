//! Looks at the disk to see which repository a folder belongs to.

use std::fs;
use std::path::{Path, PathBuf};

use super::spelling;

const MANIFESTS: &[&str] =
    &["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "pom.xml", "build.gradle", "Gemfile", "composer.json"];

/// What was seen of a folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub root: String,
    pub remote: Option<String>,
    /// Whether the root is a git repository's, and not just a manifest's.
    pub certain: bool,
}

/// `None` if the folder is gone, or nothing marks a project at or above it.
pub fn observe(folder: &Path, home: &Path) -> Option<Observed> {
    let folder = folder.is_absolute().then(|| folder.canonicalize().ok())??;
    let home = home.canonicalize().unwrap_or_else(|_| home.to_owned());
    // A home directory under git, as with dotfiles, does not make one project of everything in it.
    let candidates = || folder.ancestors().filter(|above| *above == folder || !home.starts_with(above));
    let spelled = |root: &Path| spelling::folder(&root.to_string_lossy());
    if let Some(checkout) = candidates().find(|above| above.join(".git").exists()) {
        let git = common_git_folder(checkout);
        let root = git.parent().filter(|_| git.ends_with(".git")).unwrap_or(checkout);
        let remote = fs::read_to_string(git.join("config")).ok().and_then(|config| remote_in(&config));
        return Some(Observed { root: spelled(root), remote, certain: true });
    }
    let root = candidates().find(|above| MANIFESTS.iter().any(|manifest| above.join(manifest).is_file()))?;
    Some(Observed { root: spelled(root), remote: None, certain: false })
}

/// A worktree's `.git` is a file that leads to the main checkout's folder.
fn common_git_folder(checkout: &Path) -> PathBuf {
    let pointer = |base: &Path, file: &str| {
        let target = fs::read_to_string(base.join(file)).ok()?;
        base.join(target.trim().trim_start_matches("gitdir:").trim()).canonicalize().ok()
    };
    let own = pointer(checkout, ".git").unwrap_or_else(|| checkout.join(".git"));
    pointer(&own, "commondir").unwrap_or(own)
}

/// The URL of `origin`, else of the first remote.
fn remote_in(config: &str) -> Option<String> {
    let remotes = || config.split("[remote ").skip(1);
    let section = remotes().find(|section| section.starts_with("\"origin\"")).or_else(|| remotes().next())?;
    let settings = section.lines().filter_map(|line| line.split_once('='));
    settings.filter(|(key, _)| key.trim() == "url").find_map(|(_, url)| spelling::remote(url))
}
