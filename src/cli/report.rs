use super::ReadOptions;
use super::output::{self, PLAIN, paint};
use crate::app::{App, FilterArgs};
use crate::base::error::Result;

/// Print what was asked, finished, committed and left open, as Markdown
///
/// With no dates, it covers the last working day.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let report = args.read.open(app)?.report(&args.filters)?;
    if args.read.json {
        return output::print_json(&report);
    }
    output::print(report.markdown.lines().map(|line| paint(PLAIN, line)))
}
