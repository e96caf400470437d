//! Finds the working tree that a folder is in.

use std::path::Path;

use super::project;
use crate::base::error::{Context, Result, ensure};
use crate::base::files::Checkout;
use crate::base::normalize;

/// The working tree that `folder` is in. In a git worktree, its top is not the project's root.
pub fn around(folder: &Path, home: &Path) -> Result<Checkout> {
    let real = folder.canonicalize().ok().filter(|real| real.is_dir());
    let folder = real.with_context(|| format!("{} is not a folder", folder.display()))?;
    let top = project::marked_folder(&folder, home).unwrap_or(folder);
    // Few Windows programs accept a canonical path (`\\?\…`) as their working directory.
    Ok(Checkout::new(if cfg!(windows) { normalize::folder(&top.to_string_lossy()).into() } else { top }))
}

/// As `around`, but never the home directory: clients would load an instruction file there into every project below it.
pub fn to_write_in(folder: &Path, home: &Path) -> Result<Checkout> {
    let checkout = around(folder, home)?;
    ensure!(
        checkout.top().canonicalize().ok() != home.canonicalize().ok(),
        "this is the home directory; run this in a project, or name one with --project"
    );
    Ok(checkout)
}
