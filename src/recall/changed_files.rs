//! Which sessions changed a file that `--file` names: by its path or the end of it, by a folder above it, or by a glob.

use std::collections::HashSet;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use schema::SessionNumber;

use crate::base::error::Result;
use crate::base::normalize::{ancestors, folder_key, is_absolute};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::facts;

/// The numbers of the top-level sessions.
pub fn sessions_that_changed(archive: &Archive, catalog: &Catalog, wanted: &str) -> Result<HashSet<SessionNumber>> {
    let wanted = FilePattern::new(&archive.settings.expand(wanted));
    let mut sessions = HashSet::new();
    for (number, path) in facts::changed_files(&archive.db)? {
        let session = catalog.load(archive, [number])?.pop().filter(|session| wanted.matches(&path, session));
        sessions.extend(session.and_then(|session| catalog.root_session(session)).map(|top| top.number));
    }
    Ok(sessions)
}

struct FilePattern {
    /// In lower case, like every path that it is compared with.
    text: String,
    /// `None` if the text is no valid glob. It is also compared as it stands, because names such as `[id].tsx` exist.
    glob: Option<GlobMatcher>,
}

impl FilePattern {
    fn new(given: &Path) -> Self {
        let is_from_here = given == Path::new(".") || given.starts_with("..");
        let path = given.canonicalize().ok().filter(|_| is_from_here).unwrap_or_else(|| given.to_owned());
        let text = folder_key(&path.to_string_lossy()).trim_start_matches("./").to_lowercase();
        let anywhere = if is_absolute(&text) { "" } else { "**/" };
        let glob = GlobBuilder::new(&format!("{anywhere}{text}")).literal_separator(true).build();
        Self { glob: glob.ok().map(|glob| glob.compile_matcher()), text }
    }

    /// `path` is as the session logged it.
    fn matches(&self, path: &str, session: &Session) -> bool {
        let key = |path: &str| folder_key(path).to_lowercase();
        let (path, cwd) = (key(path), key(session.cwd.as_deref().unwrap_or_default()));
        let full = if is_absolute(&path) { path } else { format!("{cwd}/{}", path.trim_start_matches("./")) };
        let root = session.project.as_deref().map_or_else(|| cwd.clone(), key);
        // A session that ran in a worktree has its files below its own folder, and not below the project's.
        let inside = [&root, &cwd].into_iter().find_map(|top| full.strip_prefix(top.as_str())?.strip_prefix('/'));
        if is_absolute(&self.text) {
            return self.fits_any_folder(&full)
                || inside.is_some_and(|rest| self.fits_any_folder(&format!("{root}/{rest}")));
        }
        // Folders above the project do not count, or `src` would match all of a project that is kept in `~/src`.
        self.fits(&full) && !self.text.contains('*') || self.fits_any_folder(inside.unwrap_or(&full))
    }

    fn fits_any_folder(&self, path: &str) -> bool {
        ancestors(path).any(|above| self.fits(above))
    }

    fn fits(&self, path: &str) -> bool {
        let is_ending = path.strip_suffix(&self.text).is_some_and(|start| start.is_empty() || start.ends_with('/'));
        is_ending || self.glob.as_ref().is_some_and(|glob| glob.is_match(path))
    }
}
