use anyhow::{Result, ensure};

use super::output::{self, BAD, BOLD, GOOD, ID, PLAIN, paint};
use crate::setup::doctor::{self, Check, Verdict};
use crate::text::count;

/// Check that everything works, and say how to fix what does not
///
/// Launches the server as each client has it registered and calls a tool, runs a search, and checks the storage, the
/// schedule and this project. Ends in READY, or with exit status 1.
#[derive(clap::Args)]
pub struct Args {
    /// Also verify every archived byte and the index, and mend what can be mended
    #[arg(long)]
    deep: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.deep {
        output::note("Verifying the whole archive, which takes longer than its import did…");
    }
    let report = doctor::examine(args.deep)?;
    if args.json {
        output::print_json(&report)?;
    } else {
        let width = report.checks.iter().map(|check| check.subject.len()).max().unwrap_or_default();
        let ready = report.ready.then(|| format!("\n{}", paint(GOOD.bold(), "READY")));
        output::print(report.checks.iter().flat_map(|check| lines(check, width)).chain(ready))?;
    }
    let faults = report.checks.iter().filter(|check| check.verdict == Verdict::Fault);
    ensure!(report.ready, "not ready: {}", count(faults.count(), "fault"));
    Ok(())
}

fn lines(check: &Check, width: usize) -> impl Iterator<Item = String> {
    let verdict = match check.verdict {
        Verdict::Ok => paint(GOOD, "ok   "),
        Verdict::Note => paint(ID, "note "),
        Verdict::Fault => paint(BAD, "FAULT"),
    };
    let finding =
        format!("{verdict}  {}  {}", paint(BOLD, format!("{:width$}", check.subject)), paint(PLAIN, &check.message));
    let fix = check.fix.as_ref().map(|fix| format!("       {:width$}  Fix: {}", "", paint(PLAIN, fix)));
    [finding].into_iter().chain(fix)
}
