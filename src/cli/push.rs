use anyhow::{Result, ensure};
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::output::{self, PLAIN, paint};
use super::sync;
use crate::remote::{self, Options, Report, Target};
use crate::text::count;

/// Upload, encrypted, what the target lacks of this machine's archive
#[derive(clap::Args)]
pub struct Args {
    /// A folder or s3://BUCKET/PATH; by default, `remote` in config.toml
    target: Option<String>,
    /// Move what this retired machine pushed under this one's prefix, and delete its own
    #[arg(long, value_name = "MACHINE")]
    take_over: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Push the archive as it is, without first catching up with the logs
    #[arg(long)]
    no_sync: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let archive = super::open()?;
    let target = Target::chosen(&archive.settings, args.target.as_deref())?;
    if !args.no_sync {
        sync::warn(&sync::with_progress(&archive, Default::default())?);
    }
    let report =
        with_progress("Pushing", |options| remote::push(&archive, &target, args.take_over.as_deref(), options))?;
    let summary = match report.bytes_sent {
        0 => format!("Nothing new for {target}."),
        sent => format!("Pushed {} to {target}.", DecimalBytes(sent)),
    };
    conclude(&report, args.json, &summary)
}

pub fn with_progress(doing: &str, transfer: impl FnOnce(&Options) -> Result<Report>) -> Result<Report> {
    let style = ProgressStyle::with_template(&format!("{doing} {{wide_bar}} {{percent}}%"))?;
    let progress = ProgressBar::no_length().with_style(style);
    let tell = |message: &str| progress.suspend(|| output::note(message));
    let report = transfer(&Options { tell: &tell, progress: progress.clone() });
    progress.finish_and_clear();
    report
}

/// Prints what was done, and fails if something was not.
pub fn conclude(report: &Report, json: bool, summary: &str) -> Result<()> {
    if json { output::print_json(report) } else { output::print([paint(PLAIN, summary)]) }?;
    report.problems.iter().for_each(|problem| output::warning(problem));
    ensure!(
        report.problems.is_empty(),
        "{} with {}; the rest is done",
        count(report.problems.len(), "problem"),
        report.target
    );
    Ok(())
}
