use anyhow::Result;
use indicatif::DecimalBytes;

use super::push::{conclude, with_progress};
use crate::remote::{self, Report, Target};
use crate::text::count;

/// Merge what your other machines have pushed
#[derive(clap::Args)]
pub struct Args {
    /// A folder or s3://BUCKET/PATH; by default, `remote` in config.toml
    target: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let archive = super::open()?;
    let target = Target::chosen(&archive.settings, args.target.as_deref())?;
    let report = with_progress("Pulling", |options| remote::pull(&archive, &target, options))?;
    conclude(&report, args.json, &summary(&report))
}

fn summary(report: &Report) -> String {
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
