use super::output::{self, BAD, BOLD, DIM, GOOD, PLAIN, paint};
use super::sync;
use crate::app::{App, Edit, InstallRequest, ToolId};
use crate::base::error::{Result, ensure};
use crate::base::text::count;

/// Set up every coding agent to use the memory, schedule a sync, and import
///
/// Each client gets the MCP server, a hook that supplies the project's context when a session starts, and a hook that
/// syncs when a turn ends. Nothing else in their files changes, and `uninstall` undoes it.
#[derive(clap::Args)]
pub struct Args {
    /// Only this client, such as claude-code or codex, even if it was not detected; may be repeated
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    client: Vec<ToolId>,
    /// Register the MCP server, but no hook
    #[arg(long)]
    no_hooks: bool,
    /// Set up no periodic sync
    #[arg(long)]
    no_schedule: bool,
    /// Have the scheduled sync send finished sessions to this tool or command, as `curate --with` does
    #[arg(long, value_name = "TOOL", conflicts_with = "no_curate")]
    curate: Option<String>,
    /// Turn that off again
    #[arg(long)]
    no_curate: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let request = InstallRequest {
        clients: &args.client,
        hooks: !args.no_hooks,
        schedule: !args.no_schedule,
        curate: (args.curate.is_some() || args.no_curate).then_some(args.curate.as_deref()),
        dry_run: args.dry_run,
    };
    let report = app.install(&request)?;
    print_edits(&report.edits, if args.dry_run { "would set up" } else { "set up" })?;
    let is_unchanged = report.edits.iter().all(|edit| matches!(edit.outcome, Ok(false)));
    if is_unchanged {
        output::print(["Nothing changed.".to_owned()])?;
    }
    if !args.dry_run {
        output::print([format!("\n{}", sync::summary(&sync::now(app)?))])?;
    }
    if !report.steps.is_empty() {
        let steps = report.steps.iter().map(|step| format!("- {}", paint(PLAIN, step)));
        output::print([format!("\n{}", paint(BOLD, "Left to you:"))].into_iter().chain(steps))?;
    }
    ensure_all_done(&report.edits)?;
    if !args.dry_run && !is_unchanged {
        output::print(["\nRestart any client that is running. `session-memory doctor` checks the result.".into()])?;
    }
    Ok(())
}

/// `changed` is what to say of an edit that changes something.
pub fn print_edits(edits: &[Edit], changed: &str) -> Result<()> {
    let widest = |text: fn(&Edit) -> &str| edits.iter().map(|edit| text(edit).len()).max().unwrap_or_default();
    let (subjects, whats) = (widest(|edit| edit.subject), widest(|edit| &edit.what));
    output::print(edits.iter().map(|Edit { subject, what, place, outcome }| {
        let (style, verb) = match outcome {
            Ok(true) => (GOOD, changed),
            Ok(false) => (DIM, "unchanged"),
            Err(_) => (BAD, "failed"),
        };
        let verb = paint(style, format!("{verb:width$}", width = changed.len().max("unchanged".len())));
        format!("{}  {verb}  {what:whats$}  {}", paint(BOLD, format!("{subject:subjects$}")), paint(DIM, place))
    }))
}

pub fn ensure_all_done(edits: &[Edit]) -> Result<()> {
    let failures: Vec<_> = edits.iter().filter_map(|edit| edit.outcome.as_ref().err()).collect();
    failures.iter().for_each(|failure| output::warning(&format!("{failure}")));
    ensure!(
        failures.is_empty(),
        "{} failed; mend what is named above, and run this again",
        count(failures.len(), "edit")
    );
    Ok(())
}
