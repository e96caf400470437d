use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Reading;
use super::output::{self, PLAIN, paint};
use crate::context;

/// Print what someone who takes over a project needs to know
#[derive(clap::Args)]
pub struct Args {
    /// Any folder of the project
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Build it from this session alone; give several to merge them
    #[arg(long, value_name = "ID")]
    session: Vec<String>,
    /// The most bytes of Markdown to print
    #[arg(long, value_name = "BYTES", default_value_t = context::BUDGET, value_parser = budget)]
    budget: usize,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let sessions = args.session.iter().map(|name| catalog.find(name)).collect::<Result<Vec<_>>>()?;
    let folder = archive.settings.expand(&args.project.to_string_lossy());
    let context =
        context::build(&archive, &catalog, &context::Request { folder: &folder, sessions: &sessions, without: None })?;
    if args.reading.json {
        return output::print_json(&context);
    }
    output::print(context.markdown(args.budget).lines().map(|line| paint(PLAIN, line)))
}

fn budget(given: &str) -> Result<usize> {
    let (bytes, least) = (given.parse()?, context::SMALLEST_BUDGET);
    ensure!(bytes >= least, "a context needs at least {least} bytes");
    Ok(bytes)
}
