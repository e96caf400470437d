//! All access to a project's files goes through here. A cloned repository can hold symlinks to anywhere, so those that
//! lead out of the project are never followed.

use std::path::{Path, PathBuf};

use super::TextFile;
use crate::base::error::{Result, ensure};

/// A project's working tree.
pub struct Checkout {
    top: PathBuf,
}

impl Checkout {
    pub fn new(top: impl Into<PathBuf>) -> Self {
        Self { top: top.into() }
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The full path of a file or folder, which need not exist. Fails if any component below `top` is a symlink that
    /// dangles or leads out of the checkout.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.top.join(path);
        let levels = path.ancestors().take_while(|level| *level != self.top && level.starts_with(&self.top));
        for link in levels.filter(|level| level.is_symlink()) {
            let stays_inside =
                matches!((link.canonicalize(), self.top.canonicalize()), (Ok(real), Ok(top)) if real.starts_with(&top));
            ensure!(stays_inside, "{} is a link to no file of this project, so it was left alone", link.display());
        }
        Ok(path)
    }

    /// Opens a file to read or edit. A missing file reads as empty.
    pub fn text_file(&self, path: impl AsRef<Path>) -> Result<TextFile> {
        TextFile::read(self.resolve(path)?)
    }
}
