use anyhow::Result;

use super::output;
use crate::text::count;

/// Rebuild sessions, events and the search index from the archived records; no log is needed
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let archive = super::open()?;
    let report = crate::sync::reindex(&archive, &super::sync::lock(&archive)?)?;
    if args.json {
        return output::print_json(&report);
    }
    super::sync::warn(&report);
    output::print([format!(
        "Rebuilt {} and {}.",
        count(report.sessions_added, "session"),
        count(report.messages_added, "message")
    )])
}
