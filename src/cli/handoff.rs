use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::Reading;
use super::output::{self, BOLD, PLAIN, paint};
use crate::files::checkout;
use crate::handoff::work::Timeline;
use crate::handoff::write::{self, Outcome, Written};
use crate::handoff::{Handoff, folder};
use crate::notes::places;
use crate::{context, events, text};

/// Summarize where the work stands, for whoever takes it over
#[derive(clap::Args)]
pub struct Args {
    /// Also update the goals, blockers and session log in CLAUDE.md, AGENTS.md or .hermes.md
    #[arg(long)]
    write: bool,
    /// Also maintain memory files in this folder, such as .codex, taken from the top of the project
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Any folder of the project
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let here = archive.settings.expand(&args.project.to_string_lossy());
    let project = catalog.projects.at(&here);
    let context =
        context::build(&archive, &catalog, &context::Request { folder: &here, sessions: &[], without: None })?;
    let timeline =
        Timeline { archive: &archive, catalog: &catalog, events: events::of_project(&archive, &catalog, &project)? };
    let handoff = Handoff::new(&timeline, &context)?;

    let mut written = Vec::new();
    if args.write || args.dir.is_some() {
        let top = checkout::top_to_write_in(&here, &archive.settings.home.dir)?;
        let dir = args.dir.as_ref().map(|dir| top.join(archive.settings.expand(&dir.to_string_lossy())));
        let mut drafts =
            Vec::from_iter(args.write.then(|| write::instruction_file(&top, &timeline, &context)).transpose()?);
        if let Some(dir) = &dir {
            drafts.extend(folder::memory_files(dir, &timeline, &context)?);
        }
        drafts.iter().try_for_each(|draft| checkout::ensure_no_link_out(&top, draft.path()))?;
        if let Some(dir) = &dir {
            let references = dir.join(folder::REFERENCES);
            std::fs::create_dir_all(&references).with_context(|| format!("cannot create {}", references.display()))?;
        }
        written = drafts.into_iter().map(write::Draft::save).collect::<Result<_>>()?;
        dir.inspect(|dir| warn_if_unread(&top, dir));
    }
    if args.reading.json {
        return output::print_json(&json!({"handoff": handoff, "files": written}));
    }
    if context.is_empty() {
        output::note(&format!("Nothing is known of {} yet. `session-memory list` shows all sessions.", project.root));
    } else {
        let styled = |line: &str| paint(if line.starts_with('#') { BOLD } else { PLAIN }, line);
        output::print(handoff.markdown().lines().map(styled))?;
    }
    written.iter().for_each(report);
    Ok(())
}

fn report(file: &Written) {
    let outcome = match file.outcome {
        Outcome::Created => "Created",
        Outcome::Updated => "Updated",
        Outcome::Unchanged => "Unchanged",
    };
    let mut line = format!("{outcome}: {}", file.path.display());
    if !file.missing_sections.is_empty() {
        line += &format!("; sections that were missing: {}", file.missing_sections.join(", "));
    }
    if let Some(days) = file.untouched_days {
        line += &format!("; it was untouched for {}, so check that it still holds", text::count(days, "day"));
    }
    output::note(&line);
}

fn warn_if_unread(top: &Path, dir: &Path) {
    if !places::memory_folders(top).iter().any(|read| read.canonicalize().ok() == dir.canonicalize().ok()) {
        output::warning(&format!(
            "what people write in {} will not join the context; use a folder at the top of the project, such as .codex",
            dir.display()
        ));
    }
}
