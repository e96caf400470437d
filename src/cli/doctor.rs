use super::output::{self, BAD, BOLD, GOOD, ID, PLAIN, paint};
use crate::app::{App, Check, Severity};
use crate::base::error::{Result, ensure};
use crate::base::text::count;

/// Check that everything works, and say how to fix what does not
///
/// Launches the server as each client has it registered and calls a tool, runs a search, and checks the storage, the
/// schedule and this project. Ends in READY, or with exit status 1.
#[derive(clap::Args)]
pub struct Args {
    /// Also verify every archived byte and the index, and mend what can be mended
    #[arg(long)]
    deep: bool,
    /// Stop warning of a database that was lost and cannot be put back
    #[arg(long)]
    accept_loss: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    if args.accept_loss {
        app.accept_losses()?;
    }
    if args.deep {
        output::note("Verifying the whole archive, which takes longer than its import did…");
    }
    let report = app.doctor(args.deep)?;
    if args.json {
        output::print_json(&report)?;
    } else {
        let width = report.checks.iter().map(|check| check.subject.len()).max().unwrap_or_default();
        let ready = report.ready.then(|| format!("\n{}", paint(GOOD.bold(), "READY")));
        output::print(report.checks.iter().flat_map(|check| lines(check, width)).chain(ready))?;
    }
    let faults = report.checks.iter().filter(|check| check.verdict == Severity::Fault);
    ensure!(report.ready, "not ready: {}", count(faults.count(), "fault"));
    Ok(())
}

fn lines(check: &Check, width: usize) -> impl Iterator<Item = String> {
    let verdict = match check.verdict {
        Severity::Ok => paint(GOOD, "ok   "),
        Severity::Note => paint(ID, "note "),
        Severity::Fault => paint(BAD, "FAULT"),
    };
    let finding =
        format!("{verdict}  {}  {}", paint(BOLD, format!("{:width$}", check.subject)), paint(PLAIN, &check.message));
    let fix = check.fix.as_ref().map(|fix| format!("       {:width$}  Fix: {}", "", paint(PLAIN, fix)));
    [finding].into_iter().chain(fix)
}
