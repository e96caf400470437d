use super::output;
use crate::app::App;
use crate::base::error::Result;
use crate::base::text::count;

/// Rebuild sessions, events and the search index from the archived records; no log is needed
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let report = super::sync::conclude(app.reindex(&output::feedback())?, args.json);
    if args.json {
        return output::print_json(&report);
    }
    output::print([format!(
        "Rebuilt {} and {}.",
        count(report.sessions_added, "session"),
        count(report.messages_added, "message")
    )])
}
