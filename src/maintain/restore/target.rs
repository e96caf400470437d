//! Where a log goes. Its path may have come from another machine, so nothing about it is trusted.

use std::path::{Path, PathBuf};

use adapters::{Home, Root, SourceKind};

use crate::base::error::{Context, Result, ensure};

/// The home directory that logs are written under.
pub struct Target {
    home: Home,
    /// Whether a tool's folder counts as part of the home wherever a variable or a link has moved it.
    follows_tools: bool,
}

impl Target {
    /// The user's home, as the tools see it.
    pub fn own(home: &Home) -> Self {
        Self { home: home.clone(), follows_tools: true }
    }

    /// Any folder, with all in its usual place.
    pub fn under(folder: PathBuf) -> Self {
        Self { home: Home::at(folder), follows_tools: false }
    }

    /// The place of a log whose path was `usual`, relative to a home with the tool's folder in its usual place.
    pub(super) fn locate(&self, tool: &str, usual: &str) -> Result<PathBuf> {
        let adapter = adapters::by_id(tool).with_context(|| format!("this version does not know the tool {tool}"))?;
        let no_log = || format!("{} keeps no log at such a path", adapter.name());
        let below = |root: &Root| usual.strip_prefix(&root.usual)?.strip_prefix('/');
        // A folder that a variable moved comes before the usual one.
        let roots = adapter.roots(&self.home);
        let (root, below) = roots.iter().find_map(|root| Some((root, below(root)?))).with_context(no_log)?;
        ensure!(below.split('/').all(is_plain_name), no_log());
        let path = below.split('/').fold(root.path.clone(), |path, name| path.join(name));
        // The tool's folder also holds its settings. An error only means that the adapter would have to read the file.
        ensure!(matches!(adapter.identify(&path), Ok(Some(SourceKind::File(_))) | Err(_)) || path.exists(), no_log());
        let folder = resolved(path.parent().unwrap_or(&path))?;
        let is_inside = folder.starts_with(resolved(&self.home.dir)?)
            || (self.follows_tools && folder.starts_with(resolved(&root.path)?));
        ensure!(is_inside, "a link on its way leads out of {}", self.home.dir.display());
        Ok(path)
    }
}

/// Whether this names one entry of a folder. On Windows a backslash or a colon would lead elsewhere.
fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|whole| whole == name) && !(cfg!(windows) && name.contains(':'))
}

/// `path` with the links in its existing part followed.
fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let existing = path.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(&path);
    let real = existing.canonicalize().with_context(|| format!("cannot follow {}", existing.display()))?;
    Ok(real.join(path.strip_prefix(existing)?))
}
