//! The files that sessions changed, each once, and which of them are gone.

use std::collections::HashSet;
use std::path::Path;

use schema::{Change, EventKind};

use super::Repository;
use super::focus::Focus;
use crate::base::normalize;
use crate::recall::events::Item;
use crate::store::catalog::{Catalog, Session};

/// How many files are looked for on the disk.
const MOST_CHECKED: usize = 200;

/// The last change of each file in the project, newest first, with the path from the project's root as its text.
pub fn changed(items: &[Item], catalog: &Catalog, focus: &Focus, repository: Option<&mut Repository>) -> Vec<Item> {
    let (mut seen, mut files) = (HashSet::new(), Vec::new());
    for item in items.iter().rev().filter(|item| item.event.kind == EventKind::FileChange) {
        let session = item.event.session.as_deref().and_then(|id| catalog.get(id));
        let Some(path) = session.and_then(|session| within_project(&item.event.text, session)) else { continue };
        if seen.insert(path.clone()) && item.event.detail.change != Some(Change::Removed) {
            let mut item = item.clone();
            (item.event.detail.elsewhere, item.event.text) = (focus.elsewhere(&item), path);
            files.push(item);
        }
    }
    if let Some(repository) = repository {
        // A file of another branch is not gone, only elsewhere.
        let here = files.iter().filter(|file| focus.is_here(file)).take(MOST_CHECKED).map(|file| &file.event.text);
        repository.gone = here.filter(|path| !repository.checkout.join(path).exists()).cloned().collect();
        for file in files.iter_mut().filter(|file| repository.gone.contains(&file.event.text)) {
            file.event.detail.caveats.push("gone".to_owned());
        }
    }
    files
}

/// The path from the top of the checkout. `None` for a scratch file, a plan or whatever else lies outside.
pub fn within_project(path: &str, session: &Session) -> Option<String> {
    let (path, cwd) = (normalize::folder(path), normalize::folder(session.cwd.as_deref()?));
    let is_absolute = normalize::is_absolute(&path);
    let full = if is_absolute { path } else { format!("{cwd}/{}", path.trim_start_matches("./")) };
    let below = |root: &str| {
        let (start, rest) = full.split_at_checked(root.len())?;
        rest.strip_prefix('/').filter(|_| start.eq_ignore_ascii_case(root))
    };
    let from_root = session.project.as_deref().and_then(below);
    // A worktree may lie inside the main checkout, or anywhere else.
    let in_worktree =
        from_root.and_then(|path| path.split_once("worktrees/")).filter(|(above, _)| above.starts_with('.'));
    let path = in_worktree.and_then(|(_, rest)| Some(rest.split_once('/')?.1)).or(from_root).or_else(|| below(&cwd))?;
    Path::new(path).components().all(|part| part.as_os_str() != "..").then(|| path.to_owned())
}
