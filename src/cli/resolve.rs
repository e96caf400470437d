use serde_json::json;

use super::{ReadOptions, output, record};
use crate::app::{Actor, App, Applied, Verdict};
use crate::base::error::Result;

/// Mark a TODO, bug, blocker or goal as done, dismiss a wrong item, or reopen one
#[derive(clap::Args)]
pub struct Args {
    /// The items' ids, as `context` and `events` show them
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// The item is wrong or no longer holds; this also takes decisions, rules and discoveries
    #[arg(long, conflicts_with = "reopen")]
    dismiss: bool,
    /// The item was closed by mistake
    #[arg(long)]
    reopen: bool,
    /// Why
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (verdict, verb, unchanged) = match (args.dismiss, args.reopen) {
        (true, _) => (Verdict::Dismissed, "Dismissed", "Already dismissed or superseded"),
        (_, true) => (Verdict::Reopened, "Reopened", "Not closed"),
        _ => (Verdict::Done, "Done", "Already done"),
    };
    let snapshot = args.read.open(app)?;
    let ids: Vec<_> = args.ids.iter().map(String::as_str).collect();
    let results = snapshot.recorder(Actor::of_shell()).resolve_all(&ids, None, verdict, args.note.as_deref())?;
    if args.read.json {
        return output::print_json(
            &json!({"event": results[0].event, "changed": results[0].changed, "results": results}),
        );
    }
    output::print(results.iter().map(|Applied { event, changed }| {
        format!("{}: {}", if *changed { verb } else { unchanged }, record::describe(event))
    }))
}
