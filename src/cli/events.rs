use schema::{EventKind, Status};
use serde_json::json;

use super::ReadOptions;
use super::output::{self, DIM, ID, NAME, PLAIN};
use super::table::{self, Column};
use crate::app::{App, EventQuery, FilterArgs, ProjectEvent};
use crate::base::error::Result;
use crate::base::{dates, ids};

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
    read: ReadOptions,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let (filters, session, kinds) = (&args.filters, args.session.as_deref(), args.kind.clone());
    let events = snapshot.events(EventQuery { filters, session, kinds, status: args.status, limit: args.limit })?;
    let events = snapshot.with_projects(events)?;
    if args.read.json {
        return output::print_json(&json!({"events": events}));
    }
    if events.is_empty() {
        output::note(&why_empty(args).map_or_else(|| super::list::why_empty(&snapshot, &args.filters), Ok)?);
        return Ok(());
    }
    output::print(table(&events))?;
    if events.len() == args.limit {
        output::note(&format!("The newest {}; --limit 0 lists all.", args.limit));
    }
    Ok(())
}

fn table(events: &[ProjectEvent]) -> Vec<String> {
    let columns = [
        Column::new("ID", ID),
        Column::new("WHEN", DIM).optional(),
        Column::new("KIND", NAME),
        Column::new("STATUS", PLAIN).optional(),
        Column::new("PROJECT", NAME).at_most(20).optional(),
        Column::new("SESSION", DIM).optional(),
        Column::new("TEXT", PLAIN),
    ];
    let row = |ProjectEvent { event, project }: &ProjectEvent| {
        let exit = || event.detail.exit_code.filter(|code| *code != 0).map(|code| format!("exit {code}"));
        let status = event.status.map(Status::name).or(event.detail.outcome.map(|outcome| outcome.name()));
        vec![
            ids::short(&event.id).to_owned(),
            dates::minute(event.at),
            event.kind.to_string(),
            status.map(str::to_owned).or_else(exit).unwrap_or_default(),
            project.as_deref().and_then(|root| root.rsplit('/').next()).unwrap_or_default().to_owned(),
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
