//! Taking the answer to a request that was handed out.

use super::Recorder;
use crate::app::Snapshot;
use crate::base::error::Result;
use crate::base::ids;
use crate::workflow::curate::{self, Outcome, pending};

impl Recorder<'_> {
    /// Stores the valid entries of a model's output for a request that `Snapshot::curation_request` made.
    pub fn apply_curation(&self, output: &str) -> Result<Outcome> {
        let Snapshot { archive, catalog, .. } = self.snapshot;
        let answer = curate::find_answer(output)?;
        let (extent, file) = pending::find(&archive.settings.data, &answer.request)?;
        let verified = curate::verify(archive, catalog, &extent, &answer, &ids::random()?)?;
        let outcome = self.transaction("apply_curation", || verified.store(archive))?;
        // A file that stays does no harm: its sessions are curated, so a second answer is refused.
        let _ = std::fs::remove_file(file);
        Ok(outcome)
    }
}
