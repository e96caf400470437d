//! Keeps the latest checkpoints in a file, where people and agents without this program can read them.

use std::path::{Path, PathBuf};

use super::repository::Repository;
use super::{Checkpoint, restore_arguments};
use crate::base::error::Result;
use crate::base::files::Checkout;
use crate::base::{dates, ids, shell};
use crate::workflow::handoff::managed::ManagedMarkdown;
use crate::workflow::handoff::markdown;
use crate::workflow::handoff::markdown::{heading, item};

const NAME: &str = ".session-checkpoints.md";
const KEPT: usize = 10;
const MOST_FILES: usize = 20;

/// `checkpoints` come newest first. Returns the file, and whether it changed.
pub fn write(folder: &Path, checkpoints: &[Checkpoint]) -> Result<(PathBuf, bool)> {
    let top = Repository::around(folder)?.map_or_else(|| folder.to_owned(), |repository| repository.top);
    let checkout = Checkout::new(top);
    let mut managed = ManagedMarkdown::open(checkout.text_file(NAME)?, "# Checkpoints\n")?;
    let entries: Vec<_> = checkpoints.iter().take(KEPT).map(entry).collect();
    managed.keep(None, "checkpoints", &entries.join("\n"))?;
    Ok((checkout.top().join(NAME), managed.save()?))
}

fn entry(checkpoint: &Checkpoint) -> String {
    let mut text = heading(2, &format!("{}: {}", dates::minute(checkpoint.at), checkpoint.why));
    if !checkpoint.position().is_empty() {
        text += &item(&format!("Git: {}", checkpoint.position()));
    }
    let files =
        checkpoint.files.iter().map(|file| format!("{} {}", markdown::code(&file.path), ids::short(&file.hash)));
    text += &markdown::listing("Files", files.collect(), MOST_FILES);
    let left = checkpoint.not_saved.iter().map(|left| format!("{} ({})", markdown::code(&left.path), left.reason));
    text += &markdown::listing("Not saved", left.collect(), MOST_FILES);
    let Some(reference) = &checkpoint.reference else { return text + &item("No files were saved.") };
    // With no folder in it, the command also fits a repository that has moved.
    let rollback = shell::line(["git".to_owned()].into_iter().chain(restore_arguments(reference)));
    text + &item(&format!("Roll back: {}", markdown::code(&rollback)))
}
