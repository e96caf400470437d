use indicatif::DecimalBytes;

use super::push::{conclude, with_progress};
use crate::app::{App, TransferReport};
use crate::base::error::Result;
use crate::base::text::count;

/// Merge what your other machines have pushed
#[derive(clap::Args)]
pub struct Args {
    /// A folder or s3://BUCKET/PATH; by default, `remote` in config.toml
    target: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let report = with_progress("Pulling", |feedback| app.pull(args.target.as_deref(), feedback))?;
    conclude(&report, args.json, &summary(&report))
}

fn summary(report: &TransferReport) -> String {
    if report.packs == 0 {
        return format!("Nothing new from {}.", report.target);
    }
    format!(
        "Pulled {} from {}: {}, {} and {}.",
        DecimalBytes(report.bytes_received),
        report.target,
        count(report.sessions_added, "new session"),
        count(report.messages_added, "message"),
        count(report.records_added, "recorded item"),
    )
}
