use super::install::{ensure_all_done, print_edits};
use super::output::{self, PLAIN, paint};
use crate::app::{App, ToolId};
use crate::base::error::Result;

/// Remove what `install` set up, and keep the memory
#[derive(clap::Args)]
pub struct Args {
    /// Only this client, leaving the others and the schedule; may be repeated
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    client: Vec<ToolId>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let report = app.uninstall(&args.client, args.dry_run)?;
    print_edits(&report.edits, if args.dry_run { "would remove" } else { "removed" })?;
    let nothing = report.edits.is_empty().then(|| "Nothing of session-memory is set up.".to_owned());
    let kept = app
        .data_folder()
        .exists()
        .then(|| paint(PLAIN, format!("The memory stays in {}.", app.data_folder().display())));
    output::print(nothing.into_iter().chain(kept))?;
    ensure_all_done(&report.edits)
}
