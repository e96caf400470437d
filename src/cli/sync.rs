use std::path::PathBuf;

use indicatif::DecimalBytes;

use super::output;
use crate::app::{App, SyncReport, SyncRequest, Synced};
use crate::base::error::Result;
use crate::base::text::count;

/// How many warnings are printed. `--json` and `status` have the rest.
const WARNINGS_SHOWN: usize = 10;

/// Import what is new in the agents' logs
#[derive(clap::Args)]
pub struct Args {
    /// Read this folder as the home directory, in place of yours: a backup, a container, Windows from WSL
    #[arg(long, value_name = "DIR")]
    from: Vec<PathBuf>,
    /// For schedulers: print only problems, leave the work to a sync that is already running, and push, pull and
    /// curate if config.toml says so
    #[arg(long, short)]
    quiet: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    // A sync that is already running reads the same logs, unless `--from` names other folders.
    let synced = match args.quiet && args.from.is_empty() {
        true => app.scheduled_sync(&output::note)?,
        false => app.sync(&SyncRequest { from: &args.from }, &output::feedback())?,
    };
    let report = conclude(synced, args.json);
    if args.json {
        return output::print_json(&report);
    }
    if args.quiet { Ok(()) } else { output::print([summary(&report)]) }
}

/// The sync that other commands begin with.
pub fn now(app: &App) -> Result<SyncReport> {
    Ok(conclude(app.sync(&SyncRequest::default(), &output::feedback())?, false))
}

/// Prints the warnings, except those that the report will show as JSON.
pub fn conclude(Synced { report, warnings }: Synced, as_json: bool) -> SyncReport {
    if !as_json {
        warn(&report);
    }
    warnings.iter().for_each(|warning| output::warning(warning));
    report
}

pub fn warn(report: &SyncReport) {
    for warning in report.warnings.iter().take(WARNINGS_SHOWN) {
        output::warning(&format!("{}: {}", warning.path, warning.message));
    }
    if report.warnings.len() > WARNINGS_SHOWN {
        output::warning(&format!(
            "and {} more; `session-memory status` lists them",
            report.warnings.len() - WARNINGS_SHOWN
        ));
    }
}

pub fn summary(report: &SyncReport) -> String {
    let mut summary = match report {
        SyncReport { bytes_read: 0, messages_added: 0, .. } => "Nothing new in the logs.".to_owned(),
        _ => {
            let (sessions, messages) =
                (count(report.sessions_added, "session"), count(report.messages_added, "message"));
            format!("Added {sessions} and {messages} from {} of logs.", DecimalBytes(report.bytes_read))
        }
    };
    if report.unreadable > 0 {
        summary += &format!(" {} cannot be read; `session-memory status` says why.", count(report.unreadable, "file"));
    }
    summary
}
