//! The requests that were handed out and await an answer: the latest of each project, as a file of ids without any text.

use std::path::{Path, PathBuf};

use super::Extent;
use crate::base::error::{Context, Error, Result};
use crate::base::files::{self, TextFile};
use crate::base::ids;
use crate::store::project::Project;

fn folder(data: &Path) -> PathBuf {
    data.join("curate").join("pending")
}

pub fn save(data: &Path, project: &Project, extent: &Extent) -> Result<()> {
    let folder = folder(data);
    files::create_private_folder(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    TextFile::read(folder.join(ids::hex(ids::hash(&[&project.key]))))?.save(&serde_json::to_string(extent)?).map(drop)
}

/// The request with this id, and its file, which is to be removed once the request is answered.
pub fn find(data: &Path, id: &str) -> Result<(Extent, PathBuf)> {
    let read = |path: PathBuf| Some((serde_json::from_str::<Extent>(&adapters::read_text(&path).ok()?).ok()?, path));
    let mut all = std::fs::read_dir(folder(data)).into_iter().flatten().flatten().filter_map(|file| read(file.path()));
    all.find(|(extent, _)| extent.id.eq_ignore_ascii_case(id.trim())).ok_or_else(|| {
        Error::not_found("answer", "the answer names no request that awaits one, so nothing changed")
            .with_hint("it was applied already, or a newer request replaced its own")
    })
}
