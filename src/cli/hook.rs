use std::path::PathBuf;
use std::time::Duration;

use super::output;
use crate::app::HookCall;
use crate::base::error::Result;
use crate::base::markers::CURATING_VARIABLE;
use crate::hook;
use crate::hook::Answer;

/// A hook must answer within a second. The rest of that is for starting and ending the process.
const MILLISECONDS: u64 = 850;

/// Answer a client's hook; `install` registers this
///
/// Reads the client's JSON on stdin. It answers within a second, and always exits with status 0.
// Clients take exit status 2, which clap gives for a usage error, as a veto. So clap checks no value here.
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
    if std::env::var_os(CURATING_VARIABLE).is_none()
        && let Err(error) = answer(args)
    {
        output::warning(&format!("session-memory: {error}; `session-memory doctor` says more"));
    }
    Ok(())
}

fn answer(args: &Args) -> Result<()> {
    let call = HookCall::new(args.tool.as_deref(), args.moment.as_deref(), args.data.clone())?;
    let Answer { reply, alerts } = hook::answer(call, Duration::from_millis(args.within))?;
    alerts.iter().for_each(|alert| output::warning(&format!("session-memory: {alert}")));
    reply.map_or(Ok(()), |reply| output::print_json(&reply))
}
