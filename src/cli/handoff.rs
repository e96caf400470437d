use std::path::PathBuf;

use super::ReadOptions;
use super::output::{self, BOLD, PLAIN, paint};
use crate::app::{App, HandoffReply, HandoffRequest, WriteOutcome, Written};
use crate::base::error::Result;
use crate::base::text;

/// Summarize where the work stands, for whoever takes it over
#[derive(clap::Args)]
pub struct Args {
    /// Also update the goals, blockers and session log in CLAUDE.md, AGENTS.md or .hermes.md
    #[arg(long)]
    write: bool,
    /// Also maintain memory files in this folder, such as .codex, taken from the top of the project
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The project's name, or any of its folders
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let reply = snapshot.handoff(&HandoffRequest {
        folder: &snapshot.project_folder(&args.project)?,
        write: args.write,
        memory_folder: args.dir.as_deref(),
    })?;
    if let Some(folder) = &reply.unread_folder {
        let folder = folder.display();
        output::warning(&format!(
            "what people write in {folder} will not join the context; use a folder at the top of the project, such as .codex"
        ));
    }
    if args.read.json {
        return output::print_json(&reply);
    }
    let HandoffReply { handoff, files, is_empty, .. } = reply;
    if is_empty {
        output::note(&format!(
            "Nothing is known of {} yet. `session-memory list` shows all sessions.",
            handoff.project
        ));
    } else {
        let styled = |line: &str| paint(if line.starts_with('#') { BOLD } else { PLAIN }, line);
        output::print(handoff.markdown().lines().map(styled))?;
    }
    files.iter().for_each(report);
    Ok(())
}

fn report(file: &Written) {
    let outcome = match file.outcome {
        WriteOutcome::Created => "Created",
        WriteOutcome::Updated => "Updated",
        WriteOutcome::Unchanged => "Unchanged",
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
