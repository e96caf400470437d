use std::path::PathBuf;
use std::time::Duration;

use adapters::client::Moment;
use anyhow::{Context, Result};

use super::output;
use crate::setup::hook::{self, Call};

/// Leaves a little of the promised second for starting and ending the process.
const MILLISECONDS: u64 = 850;

/// Answer a client's hook; `install` registers this
///
/// Reads the client's JSON on stdin. It answers within a second, and always exits with status 0.
// Clients take status 2 for a veto, so no value here is checked as usage.
#[derive(clap::Args)]
pub struct Args {
    /// The client, such as claude-code
    tool: Option<String>,
    /// session-start or turn-end
    moment: Option<String>,
    /// The data folder, in place of $SESSION_MEMORY_HOME
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Milliseconds to answer within, for tests on a busy machine
    #[arg(long, hide = true, default_value_t = MILLISECONDS)]
    within: u64,
    /// Whatever another version's hook passes
    #[arg(hide = true, allow_hyphen_values = true)]
    unknown: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    if let Err(error) = answer(args) {
        output::warning(&format!("session-memory: {error:#}; `session-memory doctor` says more"));
    }
    Ok(())
}

fn answer(args: &Args) -> Result<()> {
    let adapter = args.tool.as_deref().and_then(adapters::by_id).context("the hook names no supported tool")?;
    let mut moments = [Moment::SessionStart, Moment::TurnEnd].into_iter();
    let moment = moments.find(|moment| args.moment.as_deref() == Some(moment.name()));
    let moment = moment.context("the hook names neither session-start nor turn-end")?;
    let call = Call { adapter, moment, data: args.data.clone(), time: Duration::from_millis(args.within) };
    hook::answer(call)?.map_or(Ok(()), |reply| output::print_json(&reply))
}
