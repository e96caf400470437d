use anyhow::Result;
use schema::{Event, EventKind, Status};
use serde_json::json;

use super::Reading;
use super::output::{self, DIM, ID, NAME, PLAIN};
use super::table::{self, Column};
use crate::filter::Filters;
use crate::{dates, events, ids};

/// List goals, decisions, open work, commands and test results, oldest first
#[derive(clap::Args)]
pub struct Args {
    /// Only this session, with its subagents
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only these kinds: goal, decision, rule, discovery, todo, bug, blocker, next_action, checkpoint, commit,
    /// file_change, command, test_result
    #[arg(long, value_delimiter = ',')]
    kind: Vec<EventKind>,
    /// Only this status: open, current, stalled, done or superseded
    #[arg(long)]
    status: Option<Status>,
    /// How many of the newest events to list; 0 for all
    #[arg(long, short = 'n', default_value_t = 50)]
    limit: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let request = events::Request {
        filter: args.filters.resolve(&archive, &catalog)?,
        session: args.session.as_deref().map(|name| catalog.find(name)).transpose()?,
        kinds: args.kind.clone(),
        status: args.status,
        limit: args.limit,
    };
    let events = events::select(&archive, &catalog, &request)?;
    if args.reading.json {
        return output::print_json(&json!({"events": events}));
    }
    if events.is_empty() {
        output::note(&why_empty(args).unwrap_or_else(|| super::list::why_empty(&catalog, &args.filters)));
        return Ok(());
    }
    output::print(table(&events))?;
    if events.len() == args.limit {
        output::note(&format!("The newest {}; --limit 0 lists all.", args.limit));
    }
    Ok(())
}

fn table(events: &[Event]) -> Vec<String> {
    let columns = [
        Column::new("ID", ID),
        Column::new("WHEN", DIM).optional(),
        Column::new("KIND", NAME),
        Column::new("STATUS", PLAIN).optional(),
        Column::new("SESSION", DIM).optional(),
        Column::new("TEXT", PLAIN),
    ];
    let row = |event: &Event| {
        let exit = || event.detail.exit_code.filter(|code| *code != 0).map(|code| format!("exit {code}"));
        let status = event.status.map(Status::name).or(event.detail.outcome.map(|outcome| outcome.name()));
        vec![
            ids::short(&event.id).to_owned(),
            dates::minute(event.at),
            event.kind.to_string(),
            status.map(str::to_owned).or_else(exit).unwrap_or_default(),
            event.session.as_deref().map(ids::short).unwrap_or_default().to_owned(),
            event.text.clone(),
        ]
    };
    table::lines(&columns, events.iter().map(row))
}

fn why_empty(args: &Args) -> Option<String> {
    let session = args.session.iter().map(|session| format!("--session {session}"));
    let kinds = args.kind.iter().map(|kind| format!("--kind {kind}"));
    let status = args.status.map(|status| format!("--status {status}"));
    let flags: Vec<_> = session.chain(kinds).chain(status).chain(args.filters.describe()).collect();
    (!flags.is_empty()).then(|| format!("No event passes {}.", flags.join(" ")))
}
