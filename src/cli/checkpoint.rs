use std::path::PathBuf;

use serde_json::json;

use super::output::{self, BOLD, DIM, GOOD, ID, PLAIN, paint};
use crate::app::{Actor, App, Checkpoint, Freshness, NotSaved};
use crate::base::error::Result;
use crate::base::{dates, text};

/// How many of the paths that were not saved are printed. `--json` has them all.
const MOST_PATHS: usize = 30;

/// Save uncommitted work before a destructive step, and print how to get it back
///
/// Changed and untracked files go under a private git ref. The working tree, the index and the stash stay as they
/// are. Files over 50 MB are not saved, and ignored ones only when named.
#[derive(clap::Args)]
pub struct Args {
    /// What you are about to do
    #[arg(required_unless_present_any = ["list", "write"])]
    why: Option<String>,
    /// Files or folders to save even if git ignores them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show this project's checkpoints, newest first
    #[arg(long, conflicts_with = "why")]
    list: bool,
    /// Also keep the last ten in .session-checkpoints.md
    #[arg(long)]
    write: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (snapshot, folder) = (super::open(app, Freshness::AsIs)?, std::env::current_dir()?.canonicalize()?);
    match &args.why {
        Some(why) => report(&snapshot.recorder(Actor::of_shell()).save_files(&folder, why, &args.paths)?, args.json)?,
        None => list(&snapshot.checkpoints(&folder)?, args.json)?,
    }
    if args.write {
        let (path, changed) = snapshot.write_checkpoints(&folder)?;
        output::note(&format!("{} {}.", path.display(), if changed { "was written" } else { "is up to date" }));
    }
    Ok(())
}

fn report(checkpoint: &Checkpoint, as_json: bool) -> Result<()> {
    if checkpoint.rollback.is_none() {
        output::warning("this folder is outside git, so no file was saved; run `git init` first, or copy the files");
    }
    if as_json {
        return output::print_json(&json!({"checkpoint": checkpoint}));
    }
    let mut lines = vec![match checkpoint.rollback {
        Some(_) => {
            let files = text::count(checkpoint.files.len(), "uncommitted or named file");
            paint(GOOD, format!("Saved {}, with {files}.", checkpoint.position()))
        }
        None => paint(PLAIN, "Recorded the checkpoint, without content."),
    }];
    // Ignored files come last, since the person expects those to be left out.
    let mut left: Vec<_> = checkpoint.not_saved.iter().collect();
    left.sort_by_key(|left| left.reason == "ignored");
    let named = |left: &&NotSaved| format!("Not saved: {} ({})", text::one_line(&left.path), left.reason);
    lines.extend(left.iter().take(MOST_PATHS).map(|left| paint(ID, named(left))));
    if left.len() > MOST_PATHS {
        let more = left.len() - MOST_PATHS;
        lines.push(paint(ID, format!("Not saved: {more} more, which `checkpoint --list --json` names")));
    }
    if let Some(rollback) = &checkpoint.rollback {
        lines.extend([paint(PLAIN, "To put the files back as they are now:"), format!("  {}", paint(BOLD, rollback))]);
    }
    output::print(lines)
}

fn list(checkpoints: &[Checkpoint], as_json: bool) -> Result<()> {
    if as_json {
        return output::print_json(&json!({"checkpoints": checkpoints}));
    }
    if checkpoints.is_empty() {
        output::note("This project has no checkpoints. `session-memory checkpoint \"why\"` takes one.");
    }
    output::print(checkpoints.iter().flat_map(|checkpoint| {
        let (when, why) = (paint(DIM, dates::minute(checkpoint.at)), paint(BOLD, text::one_line(&checkpoint.why)));
        let rollback = paint(PLAIN, checkpoint.rollback.as_deref().unwrap_or("No files were saved."));
        [format!("{when}  {why}  {}", paint(DIM, checkpoint.position())), format!("  {rollback}")]
    }))
}
