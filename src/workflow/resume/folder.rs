//! Where a session is continued, when its folder may have moved, gone or become another project's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Filter, Session};
use crate::store::checkout;

/// The session's own folder if it still belongs to the project. Otherwise the top of a checkout that does: the one
/// that the person is in, else the one last worked in.
pub fn present(archive: &Archive, catalog: &Catalog, session: &Session, here: &Path) -> Result<Option<PathBuf>> {
    let Some(key) = &session.project_key else { return Ok(None) };
    let is_of_project = |folder: &&Path| folder.is_dir() && catalog.projects.at(folder).key == *key;
    let top = |found: &Path| Some(checkout::around(found, &archive.settings.home.dir).ok()?.top().to_owned());
    let own = session.cwd.as_deref().map(Path::new).filter(|own| own.is_absolute());
    if let Some(own) = own.filter(is_of_project) {
        return Ok(Some(own.to_owned()));
    }
    if is_of_project(&here) {
        return Ok(top(here));
    }
    let others = catalog.select(archive, &Filter::of_project(key))?.into_iter();
    let (mut seen, known) = (HashSet::new(), others.flat_map(|other| [&other.cwd, &other.project]).flatten());
    let mut known = known.map(Path::new).filter(|folder| folder.is_absolute() && seen.insert(*folder));
    Ok(known.find(is_of_project).and_then(top))
}

/// What to say where `chosen` is not the session's own folder.
pub fn remark(session: &Session, chosen: Option<&Path>) -> Option<String> {
    match (session.cwd.as_deref(), chosen) {
        (Some(own), Some(chosen)) if chosen == Path::new(own) => None,
        (Some(own), Some(chosen)) => {
            Some(format!("The session's folder {own} is not here, so {} is used.", chosen.display()))
        }
        (Some(own), None) => Some(format!("The session's folder {own} is not here, and no other checkout is known.")),
        (None, _) => Some("The session's log names no folder.".to_owned()),
    }
}
