use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use schema::Time;

use super::{output, sync};
use crate::archive::database;
use crate::dates;
use crate::settings::Settings;
use crate::watch::{self, News};

/// Keep importing the logs as they are written, until stopped
#[derive(clap::Args)]
pub struct Args {
    /// Print only problems
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let settings = Settings::from_environment()?;
    let stop = Arc::new(AtomicBool::new(false));
    let asked_to_stop = stop.clone();
    ctrlc::set_handler(move || asked_to_stop.store(true, Ordering::Relaxed))?;
    if !args.quiet {
        output::note("Watching the agents' logs; Ctrl-C stops.");
    }
    watch::run(&settings, stop, |news| match news {
        News::Synced(report) => {
            sync::warn(report);
            // Many records, such as token counts, hold no message.
            if !args.quiet && (report.messages_added > 0 || report.bytes_read == 0) {
                output::note(&format!("{}  {}", dates::minute(Time::now()), sync::summary(report)));
            }
        }
        News::Polling(why) => output::warning(&format!("polling the logs every few seconds, because {why}")),
        News::Failed(error) => {
            let remedy = database::remedy(error).map(|remedy| format!(". {remedy}")).unwrap_or_default();
            output::warning(&format!("cannot sync, and will keep trying: {error:#}{remedy}"));
        }
    })
}
