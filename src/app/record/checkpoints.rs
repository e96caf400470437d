//! Saving a working tree before a destructive step.

use std::path::{Path, PathBuf};

use schema::{Detail, EventKind};

use super::Recorder;
use crate::app::Snapshot;
use crate::base::error::Result;
use crate::base::text;
use crate::store::recorded::{self, NewEvent};
use crate::workflow::checkpoint::{self, Checkpoint, LONGEST_WHY};

const IN_A_SANDBOX: &str = "in a sandbox, call the MCP tool `checkpoint_session` with `save_files` instead";

impl Recorder<'_> {
    /// Saves the working tree that `folder` is in, with the `named` paths even if git ignores them, and records that.
    pub fn save_files(&self, folder: &Path, why: &str, named: &[PathBuf]) -> Result<Checkpoint> {
        let (Snapshot { archive, catalog, .. }, folder) = (self.snapshot, folder.canonicalize()?);
        self.check_not_cancelled()?;
        let taken = checkpoint::take(&archive.masker(), &folder, why, named);
        if archive.is_read_only {
            // The repository holds all that a rollback needs, so the checkpoint does without its event.
            let saved = taken.and_then(|saved| {
                if saved.reference.is_some() { Ok(saved) } else { self.transaction("checkpoint_session", || Ok(saved)) }
            });
            return saved.map_err(|error| error.with_hint(IN_A_SANDBOX));
        }
        let saved = taken?;
        let (text, detail) = (
            saved.event_text(),
            Detail { commit: saved.commit.clone(), branch: saved.branch.clone(), ..Detail::default() },
        );
        let event = NewEvent { detail, ..self.new_event(&folder, EventKind::Checkpoint, &text) };
        self.transaction("checkpoint_session", || recorded::append(archive, &catalog.projects, event))?;
        Ok(saved)
    }

    /// Saves the working tree, with the start of `state` as the reason. It records no event: the caller records
    /// `state`.
    pub fn save_files_with_state(&self, folder: &Path, state: &str) -> Result<Checkpoint> {
        let folder = self.checked_folder(folder)?.canonicalize()?;
        self.check_not_cancelled()?;
        let masker = self.snapshot.archive.masker();
        checkpoint::take(&masker, &folder, &text::clip(&masker.mask(state), LONGEST_WHY), &[])
    }
}

impl Snapshot {
    /// The checkpoints of the project that `folder` is in, newest first.
    pub fn checkpoints(&self, folder: &Path) -> Result<Vec<Checkpoint>> {
        checkpoint::list(&self.archive, &self.catalog.projects, folder)
    }

    /// Keeps the latest checkpoints in a file of the project. Returns the file, and whether it changed.
    pub fn write_checkpoints(&self, folder: &Path) -> Result<(PathBuf, bool)> {
        checkpoint::file::write(folder, &self.checkpoints(folder)?)
    }
}
