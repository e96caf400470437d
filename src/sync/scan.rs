//! Finds the files that changed since the last sync. With nothing changed, it reads no log and writes no row.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use adapters::{Adapter, Home, Root, Source};
use anyhow::Result;
use schema::Time;

use crate::archive::Archive;

pub struct Changed {
    pub adapter: &'static dyn Adapter,
    pub source: Source,
    /// The file's path with its tool's folder in the usual place, relative to the home directory.
    pub usual_path: String,
    /// Whether this is the very file that was read before, and not one put in its place.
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

/// A file that could not be read is left alone for a while, unless `retry_now`.
pub fn scan(archive: &Archive, homes: &[Home], retry_now: bool) -> Result<Scan> {
    let mut query = archive.db.prepare("SELECT path, stamp, retry FROM files")?;
    let rows = query.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
    let mut known: HashMap<String, (String, Option<Time>)> = rows.collect::<Result<_, _>>()?;
    let (mut changed, mut visited) = (Vec::new(), HashSet::new());
    for adapter in archive.settings.adapters() {
        let mut roots: Vec<Root> = homes.iter().flat_map(|home| adapter.roots(home)).collect();
        roots.retain(|root| root.path.canonicalize().is_ok_and(|real| visited.insert((adapter.id(), real))));
        for (root, source) in
            roots.iter().flat_map(|root| adapter.discover(root).into_iter().map(move |source| (root, source)))
        {
            let stamp = source.stamp();
            let before = known.remove(&*source.path.to_string_lossy());
            let due = match &before {
                None => true,
                Some((_, Some(retry))) => retry_now || *retry <= Time::now(),
                Some((before, None)) => *before != stamp,
            };
            if due {
                let same_file = before.is_some_and(|(before, _)| before.split(':').next() == stamp.split(':').next());
                changed.push(Changed { adapter, usual_path: usual_path(root, &source.path), source, same_file });
            }
        }
    }
    changed.sort_by(|a, b| (b.source.modified, &b.source.path).cmp(&(a.source.modified, &a.source.path)));
    // The rest may belong to a home or a tool that this run was not asked to read.
    let gone = known.into_keys().filter(|path| !Path::new(path).exists()).collect();
    Ok(Scan { changed, gone })
}

fn usual_path(root: &Root, path: &Path) -> String {
    let below = path.strip_prefix(&root.path).unwrap_or(path.file_name().map_or(path, Path::new));
    below.iter().fold(root.usual.clone(), |usual, part| format!("{usual}/{}", part.to_string_lossy()))
}
