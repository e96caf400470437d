//! The working tree that a project's files are written into.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::project;

/// The top of the working tree that `folder` is in. In a git worktree, that is not the project's root.
pub fn top(folder: &Path, home: &Path) -> Result<PathBuf> {
    let real = folder.canonicalize().ok().filter(|real| real.is_dir());
    let folder = real.with_context(|| format!("{} is not a folder", folder.display()))?;
    let top = match project::observe(&folder, home) {
        Some(seen) if seen.certain => folder.ancestors().find(|above| above.join(".git").exists()).map(Path::to_owned),
        Some(seen) => Some(seen.root.into()),
        None => None,
    };
    let top = top.unwrap_or(folder);
    // Few programs on Windows take a canonical path for their folder.
    Ok(if cfg!(windows) { project::spelling::folder(&top.to_string_lossy()).into() } else { top })
}

/// `top`, but never the home directory: clients would load an instruction file there into every project below it.
pub fn top_to_write_in(folder: &Path, home: &Path) -> Result<PathBuf> {
    let top = top(folder, home)?;
    ensure!(
        top.canonicalize().ok() != home.canonicalize().ok(),
        "this is the home directory; run this in a project, or name one with --project"
    );
    Ok(top)
}

/// Whether `path` is a link that leads to no file below `top`. A cloned repository decides where its links lead.
pub fn links_out(top: &Path, path: &Path) -> bool {
    path.is_symlink()
        && !matches!((path.canonicalize(), top.canonicalize()), (Ok(path), Ok(top)) if path.starts_with(&top))
}

pub fn ensure_no_link_out(top: &Path, path: &Path) -> Result<()> {
    ensure!(!links_out(top, path), "{} is a link to no file of this project, so it was left alone", path.display());
    Ok(())
}
