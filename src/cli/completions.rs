use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::base::error::Result;

/// Print the completion script for a shell
///
/// For example, put `source <(session-memory completions bash)` in ~/.bashrc.
#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args) -> Result<()> {
    // The script is buffered, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
