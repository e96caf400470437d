use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::output::{self, PLAIN, paint};
use crate::files::checkout;
use crate::settings::Settings;
use crate::setup::instructions;
use crate::text::count;

/// Tell the agents in this repository when to load, record and checkpoint
///
/// Adds a short marked block to AGENTS.md, and to CLAUDE.md or another file where a client needs that. No history goes
/// into the repository.
#[derive(clap::Args)]
pub struct Args {
    /// A folder of the repository, in place of the working directory
    #[arg(long, value_name = "DIR", default_value = ".", hide_default_value = true)]
    project: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let settings = Settings::from_environment()?;
    let root = checkout::top_to_write_in(&settings.expand(&args.project.to_string_lossy()), &settings.home.dir)?;
    let mut failures = 0;
    for path in instructions::files_needed(&root, &settings) {
        match instructions::write(&root, &path) {
            Ok(true) => output::print([paint(PLAIN, format!("Wrote the instructions to {}.", path.display()))])?,
            Ok(false) => output::print([paint(PLAIN, format!("{} already has them.", path.display()))])?,
            Err(error) => {
                output::warning(&format!("{error:#}"));
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{} could not be written", count(failures, "file"));
    Ok(())
}
