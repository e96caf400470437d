use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::DecimalBytes;
use serde_json::json;

use super::Reading;
use super::output::{self, DIM, GOOD, PLAIN, paint};
use crate::dates;
use crate::restore::{self, File, Outcome, Target};
use crate::text::count;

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
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let target = match &args.to {
        Some(folder) => {
            ensure!(!folder.is_file(), "{} is a file; --to takes a folder", folder.display());
            Target::under(std::path::absolute(folder)?)
        }
        None => Target::own(&archive.settings.home),
    };
    let mut files = if args.all { restore::all(&archive, &catalog, &target)? } else { Vec::new() };
    let sessions = match args.all {
        true => catalog.listed().collect(),
        false => args.ids.iter().map(|id| catalog.find(id)).collect::<Result<Vec<_>>>()?,
    };
    let mut skipped = Vec::new();
    for session in sessions {
        match restore::obstacle(&archive, session)? {
            Some(reason) => skipped.push((&session.id, reason)),
            None if args.all => {}
            None => files.extend(restore::session(&archive, &catalog, session, &target, args.generation)?),
        }
    }
    if args.reading.json {
        let skipped: Vec<_> = skipped.iter().map(|(id, reason)| json!({"session": id, "reason": reason})).collect();
        output::print_json(&json!({"files": files, "skipped": skipped}))?;
    } else if !files.is_empty() || args.all {
        let listed = files.iter().filter(|file| !args.all || (file.generations.len() > 1 && is_written(file)));
        output::print(listed.flat_map(describe).chain([summary(&files)]))?;
    }
    let mut problems: Vec<_> = files.iter().filter_map(|file| file.problem.clone()).collect();
    if !args.all {
        problems.extend(skipped.into_iter().map(|(_, reason)| reason));
    } else if !skipped.is_empty() {
        let sessions = count(skipped.len(), "session");
        output::note(&format!("Left out {sessions} that had no log file; `restore ID` says what to do instead."));
    }
    ensure!(problems.is_empty(), problems.join("\n"));
    Ok(())
}

fn is_written(file: &File) -> bool {
    file.outcome == Outcome::Written
}

fn describe(file: &File) -> Vec<String> {
    let (style, outcome) = match file.outcome {
        Outcome::Written => (GOOD, "written"),
        Outcome::Present => (DIM, "already there"),
        Outcome::Longer => (DIM, "there, longer"),
        Outcome::Differs => (PLAIN, "differs"),
        Outcome::Failed => (PLAIN, "failed"),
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

fn summary(files: &[File]) -> String {
    let written = count(files.iter().filter(|file| is_written(file)).count(), "file");
    match files.iter().filter(|file| matches!(file.outcome, Outcome::Present | Outcome::Longer)).count() {
        0 => format!("Restored {written}."),
        present => format!("Restored {written}; {present} already there."),
    }
}
