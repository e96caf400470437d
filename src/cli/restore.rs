use std::path::PathBuf;

use indicatif::DecimalBytes;

use super::ReadOptions;
use super::output::{self, DIM, GOOD, PLAIN, paint};
use crate::app::{App, RestoreOutcome, RestoreRequest, RestoredFile};
use crate::base::dates;
use crate::base::error::{Result, ensure};
use crate::base::text::count;

/// Write archived logs back where their tool looks for them, so that deleted sessions can be resumed
#[derive(clap::Args)]
pub struct Args {
    /// Sessions, each by its id, its native id, or a unique start of either
    #[arg(value_name = "ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// Every archived log
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Write under this folder as the home directory, in place of yours
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Of a log that was rewritten, write this generation and not the fullest
    #[arg(long, value_name = "N", conflicts_with = "all")]
    generation: Option<u32>,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let sessions = (!args.all).then_some(&args.ids[..]);
    let restored =
        snapshot.restore(&RestoreRequest { sessions, to: args.to.as_deref(), generation: args.generation })?;
    let (files, skipped) = (&restored.files, &restored.skipped);
    if args.read.json {
        output::print_json(&restored)?;
    } else if !files.is_empty() || args.all {
        let listed = files.iter().filter(|file| !args.all || (file.generations.len() > 1 && is_written(file)));
        output::print(listed.flat_map(describe).chain([summary(files)]))?;
    }
    restored.warnings.iter().for_each(|warning| output::note(warning));
    let mut problems: Vec<_> = files.iter().filter_map(|file| file.problem.clone()).collect();
    if !args.all {
        problems.extend(skipped.iter().map(|session| session.reason.clone()));
    } else if !skipped.is_empty() {
        let sessions = count(skipped.len(), "session");
        output::note(&format!("Left out {sessions} that had no log file; `restore ID` says what to do instead."));
    }
    ensure!(problems.is_empty(), problems.join("\n"));
    Ok(())
}

fn is_written(file: &RestoredFile) -> bool {
    file.outcome == RestoreOutcome::Written
}

fn describe(file: &RestoredFile) -> Vec<String> {
    let (style, outcome) = match file.outcome {
        RestoreOutcome::Written => (GOOD, "written"),
        RestoreOutcome::Present => (DIM, "already there"),
        RestoreOutcome::Longer => (DIM, "there, longer"),
        RestoreOutcome::Differs => (PLAIN, "differs"),
        RestoreOutcome::Failed => (PLAIN, "failed"),
    };
    let mut lines = vec![format!("{}  {}", paint(style, format!("{outcome:<13}")), paint(PLAIN, &file.path))];
    for version in file.generations.iter().filter(|_| file.generations.len() > 1) {
        let (number, size, time) =
            (version.generation, DecimalBytes(version.bytes), dates::minute(version.modified_at));
        let mark = if number == file.generation { "  (chosen; --generation N picks another)" } else { "" };
        lines.push(paint(DIM, format!("{:15}generation {number}  {time}  {size}{mark}", "")));
    }
    lines
}

fn summary(files: &[RestoredFile]) -> String {
    let written = count(files.iter().filter(|file| is_written(file)).count(), "file");
    match files.iter().filter(|file| matches!(file.outcome, RestoreOutcome::Present | RestoreOutcome::Longer)).count() {
        0 => format!("Restored {written}."),
        present => format!("Restored {written}; {present} already there."),
    }
}
