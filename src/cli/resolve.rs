use anyhow::Result;
use schema::Author;
use serde_json::json;

use super::{Reading, output, record};
use crate::events;
use crate::recorded::{Verdict, checked};

/// Mark a TODO, bug, blocker or goal as done, dismiss a wrong item, or reopen one
#[derive(clap::Args)]
pub struct Args {
    /// The item's id, as `context` and `events` show it
    id: String,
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
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    checked::check_id(&args.id)?;
    let (verdict, verb, unchanged) = match (args.dismiss, args.reopen) {
        (true, _) => (Verdict::Dismissed, "Dismissed", "Already dismissed or superseded"),
        (_, true) => (Verdict::Reopened, "Reopened", "Not closed"),
        _ => (Verdict::Done, "Done", "Already done"),
    };
    let (archive, catalog) = args.reading.open()?;
    let event = events::find(&archive, &catalog, &args.id)?;
    let checked::Applied { event, changed } =
        checked::resolve(&archive, &catalog, event, verdict, args.note.as_deref(), Author::Person)?;
    if args.reading.json {
        return output::print_json(&json!({"event": event, "changed": changed}));
    }
    output::print([format!("{}: {}", if changed { verb } else { unchanged }, record::describe(&event))])
}
