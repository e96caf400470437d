//! Finds the files that changed since the last sync. With nothing changed, it reads no log and writes no row.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use adapters::{Adapter, Home, Root, Source};
use schema::Time;

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::seen::{self, SeenFile};

pub struct Changed {
    pub adapter: &'static dyn Adapter,
    pub source: Source,
    /// The file's path with its tool's folder in the usual place, relative to the home directory.
    pub usual_path: String,
    /// Whether this is the same file as at the last sync, and not a replacement at the same path.
    pub same_file: bool,
}

impl Changed {
    pub fn path(&self) -> String {
        self.source.path.to_string_lossy().into_owned()
    }
}

pub struct Scan {
    /// Newest first.
    pub changed: Vec<Changed>,
    pub gone: Vec<String>,
}

/// A file that could not be read is skipped until its retry time, unless `retry_now`.
pub fn scan(archive: &Archive, homes: &[Home], retry_now: bool) -> Result<Scan> {
    let (mut roots, mut visited) = (Vec::new(), HashSet::new());
    for adapter in archive.settings.adapters() {
        let own = homes.iter().flat_map(|home| adapter.roots(home));
        let own = own.filter(|root| real_path(root).is_some_and(|real| visited.insert((adapter.id(), real))));
        roots.extend(own.map(|root| (adapter, root)));
    }
    // Every command that reads waits for this, so the folders are listed at the same time.
    let (known, listings) = std::thread::scope(|scope| {
        let listings: Vec<_> = roots.iter().map(|(adapter, root)| scope.spawn(|| adapter.discover(root))).collect();
        let known = seen::files(&archive.db);
        (known, listings.into_iter().map(|listing| listing.join()).collect::<Vec<_>>())
    });
    let mut known: HashMap<_, _> = known?.into_iter().map(|file| (file.path.clone(), file)).collect();
    let mut changed = Vec::new();
    for (&(adapter, ref root), sources) in roots.iter().zip(listings) {
        for source in sources.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            let stamp = source.stamp();
            let before = known.remove(&*source.path.to_string_lossy());
            let due = match &before {
                None => true,
                Some(SeenFile { retry: Some(retry), .. }) => retry_now || *retry <= Time::now(),
                Some(before) => before.stamp != stamp,
            };
            if due {
                let same_file = before.is_some_and(|before| before.stamp.split(':').next() == stamp.split(':').next());
                changed.push(Changed { adapter, usual_path: usual_path(root, &source.path), source, same_file });
            }
        }
    }
    changed.sort_by(|a, b| (b.source.modified, &b.source.path).cmp(&(a.source.modified, &a.source.path)));
    // The paths left in `known` may belong to a home or a tool that this run was not asked to read. So drop only those
    // that no longer exist, and folders that could not be listed before but can be now.
    let is_settled = |path: &Path| matches!(path.try_exists(), Ok(false)) || path.read_dir().is_ok();
    let gone = known.into_keys().filter(|path| is_settled(Path::new(path))).collect();
    Ok(Scan { changed, gone })
}

/// The root's canonical path, or `None` if it does not exist. A folder that cannot be entered keeps its given path, so
/// that listing it reports the error.
fn real_path(root: &Root) -> Option<PathBuf> {
    match root.path.canonicalize() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
        real => Some(real.unwrap_or_else(|_| root.path.clone())),
    }
}

fn usual_path(root: &Root, path: &Path) -> String {
    let below = path.strip_prefix(&root.path).unwrap_or(path.file_name().map_or(path, Path::new));
    below.iter().fold(root.usual.clone(), |usual, part| format!("{usual}/{}", part.to_string_lossy()))
}
