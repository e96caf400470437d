use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::output::{self, PLAIN, paint};
use super::sync;
use crate::app::{App, Feedback, TransferReport};
use crate::base::error::{Result, ensure};
use crate::base::text::count;

/// Upload, encrypted, what the target lacks of this machine's archive
#[derive(clap::Args)]
pub struct Args {
    /// A folder or s3://BUCKET/PATH; by default, `remote` in config.toml
    target: Option<String>,
    /// Move what this retired machine pushed under this one's prefix, and delete its own
    #[arg(long, value_name = "MACHINE")]
    take_over: Option<String>,
    /// Fill a target again that has lost all that was pushed to it
    #[arg(long)]
    anew: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Push the archive as it is, without first catching up with the logs
    #[arg(long)]
    no_sync: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let target = args.target.as_deref();
    app.check_target(target)?;
    if !args.no_sync {
        sync::now(app)?;
    }
    let report = with_progress("Pushing", |feedback| app.push(target, args.take_over.as_deref(), args.anew, feedback))?;
    let target = &report.target;
    let summary = match report.bytes_sent {
        0 => format!("Nothing new for {target}."),
        sent => format!("Pushed {} to {target}.", DecimalBytes(sent)),
    };
    conclude(&report, args.json, &summary)
}

pub fn with_progress(
    doing: &str,
    transfer: impl FnOnce(&Feedback) -> Result<TransferReport>,
) -> Result<TransferReport> {
    let style = ProgressStyle::with_template(&format!("{doing} {{wide_bar}} {{percent}}%"))
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let progress = ProgressBar::no_length().with_style(style);
    let tell = |message: &str| progress.suspend(|| output::note(message));
    let report = transfer(&Feedback { tell: &tell, progress: progress.clone() });
    progress.finish_and_clear();
    report
}

/// Prints what was done, and fails if something was not.
pub fn conclude(report: &TransferReport, json: bool, summary: &str) -> Result<()> {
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
