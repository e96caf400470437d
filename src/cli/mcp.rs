use anyhow::Result;

use crate::settings::Settings;

/// Serve the archive to a coding agent, over MCP on standard input and output
///
/// Clients start this themselves; `session-memory install` registers it with them.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<()> {
    crate::mcp::serve(Settings::from_environment()?)
}
