use std::path::PathBuf;

use super::output::{self, PLAIN, paint};
use crate::app::{App, Freshness};
use crate::base::error::{Result, ensure};
use crate::base::text::count;

/// Tell the agents in this repository when to load, record and checkpoint
///
/// Adds a short marked block to AGENTS.md, and to CLAUDE.md or another file where a client needs that. No history goes
/// into the repository.
#[derive(clap::Args)]
pub struct Args {
    /// A folder of the repository, in place of the working directory
    #[arg(long, value_name = "DIR", default_value = ".", hide_default_value = true)]
    project: PathBuf,
    /// Then offer your standing and repeated rules one by one, and write those you accept to AGENTS.md
    #[arg(long)]
    rules: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let mut failures = 0;
    for file in app.init(&args.project)? {
        let path = file.path;
        match file.outcome {
            Ok(true) => output::print([paint(PLAIN, format!("Wrote the instructions to {}.", path.display()))])?,
            Ok(false) => output::print([paint(PLAIN, format!("{} already has them.", path.display()))])?,
            Err(error) => {
                output::warning(&format!("{error}"));
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{} could not be written", count(failures, "file"));
    if args.rules {
        super::review::rules(&super::open(app, Freshness::CaughtUp(output::progress_bar()))?, &args.project)?;
    }
    Ok(())
}
