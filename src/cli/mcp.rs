use crate::app::App;
use crate::base::error::Result;

/// Serve the archive to a coding agent, over MCP on standard input and output
///
/// Clients start this themselves; `session-memory install` registers it with them.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(app: &App, _: &Args) -> Result<()> {
    crate::mcp::serve(app.clone())
}
