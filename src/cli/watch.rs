use schema::Time;

use super::{output, sync};
use crate::app::{App, WatchEvent};
use crate::base::dates;
use crate::base::error::Result;

/// Keep importing the logs as they are written, until stopped
#[derive(clap::Args)]
pub struct Args {
    /// Print only problems
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let stop = super::stop_on_interrupt()?;
    if !args.quiet {
        output::note("Watching the agents' logs; Ctrl-C stops.");
    }
    app.watch(stop, output::warning, |event| match event {
        WatchEvent::Synced(report) => {
            sync::warn(report);
            // Many records, such as token counts, hold no message.
            if !args.quiet && (report.messages_added > 0 || report.bytes_read == 0) {
                output::note(&format!("{}  {}", dates::minute(Time::now()), sync::summary(report)));
            }
        }
        WatchEvent::Polling(why) => output::warning(&format!("polling the logs every few seconds, because {why}")),
        WatchEvent::Failed(error) => output::warning(&format!("cannot sync, and will keep trying: {error}")),
    })
}
