use std::path::PathBuf;

use super::{ReadOptions, output, prose};
use crate::app::{App, BUDGET, ContextQuery, SMALLEST_BUDGET};
use crate::base::error::{Result, ensure};

/// Print what someone who takes over a project needs to know
#[derive(clap::Args)]
pub struct Args {
    /// The project's name, or any of its folders
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Build it from this session alone; give several to merge them
    #[arg(long, value_name = "ID")]
    session: Vec<String>,
    /// The most bytes of Markdown to print
    #[arg(long, value_name = "BYTES", default_value_t = BUDGET, value_parser = budget)]
    budget: usize,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let context = snapshot.context(&args.project, &ContextQuery { sessions: &args.session, without: None })?;
    if args.read.json {
        return output::print_json(&context);
    }
    output::print(prose::markdown(&context.markdown(args.budget)))
}

fn budget(given: &str) -> Result<usize> {
    let (bytes, least) = (given.parse()?, SMALLEST_BUDGET);
    ensure!(bytes >= least, "a context needs at least {least} bytes");
    Ok(bytes)
}
