use std::path::PathBuf;
use std::time::Duration;

use adapters::Home;
use anyhow::{Result, ensure};
use indicatif::DecimalBytes;

use super::output;
use crate::archive::Archive;
use crate::sync::{Lock, Options, Report};
use crate::text::count;

/// How many warnings are printed. `--json` and `status` have the rest.
const WARNINGS_SHOWN: usize = 10;

/// How long a scheduled sync waits for one that is already running.
const SCHEDULED_PATIENCE: Duration = Duration::from_secs(5);

/// Import what is new in the agents' logs
#[derive(clap::Args)]
pub struct Args {
    /// Read this folder as the home directory, in place of yours: a backup, a container, Windows from WSL
    #[arg(long, value_name = "DIR")]
    from: Vec<PathBuf>,
    /// For schedulers: print only problems, leave the work to a sync that is already running, and push and pull if
    /// config.toml names a remote
    #[arg(long, short)]
    quiet: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut homes = Vec::new();
    for folder in &args.from {
        ensure!(
            folder.is_dir(),
            "{} is not a folder; --from takes one that holds .claude, .codex and the like",
            folder.display()
        );
        homes.push(Home::at(std::path::absolute(folder)?));
    }
    let archive = super::open()?;
    let options = Options { homes: (!homes.is_empty()).then_some(homes), retry_now: true, ..Options::default() };
    // A sync that is already running reads the same logs, unless this one was sent elsewhere.
    let is_scheduled = args.quiet && args.from.is_empty();
    let report = if is_scheduled { scheduled(&archive, &options)? } else { with_progress(&archive, options)? };
    if args.json {
        return output::print_json(&report);
    }
    warn(&report);
    if args.quiet { Ok(()) } else { output::print([summary(&report)]) }
}

fn scheduled(archive: &Archive, options: &Options) -> Result<Report> {
    let report = crate::sync::catch_up(archive, SCHEDULED_PATIENCE, options)?;
    // A laptop that is offline has still synced.
    if let Err(error) = crate::remote::exchange(archive, &output::note) {
        format!("{error:#}").lines().for_each(output::warning);
    }
    Ok(report)
}

pub fn with_progress(archive: &Archive, options: Options) -> Result<Report> {
    let options = Options { progress: output::progress_bar(), ..options };
    let report = crate::sync::sync(archive, &lock(archive)?, &options);
    options.progress.finish_and_clear();
    report
}

/// Waits for the right to write, saying so if that takes a while.
pub fn lock(archive: &Archive) -> Result<Lock> {
    Lock::try_for(archive, Duration::from_secs(3))?.map(Ok).unwrap_or_else(|| {
        output::note("Waiting for another sync to finish…");
        Lock::wait(archive)
    })
}

pub fn warn(report: &Report) {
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

pub fn summary(report: &Report) -> String {
    let mut summary = match report {
        Report { bytes_read: 0, messages_added: 0, .. } => "Nothing new in the logs.".to_owned(),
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
