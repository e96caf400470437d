use anyhow::Result;
use serde_json::json;

use super::Reading;
use super::output::{self, DIM, ID, NAME, PLAIN};
use super::table::{self, Column};
use crate::archive::catalog::{Catalog, Presence, Session};
use crate::filter::Filters;
use crate::{dates, ids};

const MACHINE_COLUMN: usize = 4;

/// List sessions, newest first
#[derive(clap::Args)]
pub struct Args {
    /// The most sessions to list; 0 for all
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let mut sessions = args.filters.resolve(&archive, &catalog)?.sessions(&catalog);
    let total = sessions.len();
    sessions.truncate(if args.limit == 0 { total } else { args.limit });
    if args.reading.json {
        return output::print_json(&json!({"sessions": sessions, "total": total}));
    }
    if sessions.is_empty() {
        output::note(&why_empty(&catalog, &args.filters));
        return Ok(());
    }
    output::print(table(&sessions))?;
    if sessions.len() < total {
        output::note(&format!("{} of {total} sessions; --limit 0 lists all.", sessions.len()));
    }
    Ok(())
}

pub fn table(sessions: &[&Session]) -> Vec<String> {
    let mut columns = vec![
        Column::new("ID", ID),
        Column::new("UPDATED", DIM),
        Column::new("TOOL", PLAIN).optional(),
        Column::new("PROJECT", NAME).at_most(20).optional(),
        Column::new("MSGS", DIM).right().optional(),
        Column::new("BRANCH", DIM).at_most(20).optional(),
        Column::new("TITLE", PLAIN),
    ];
    let several_machines = sessions.iter().any(|session| session.machine != sessions[0].machine);
    if several_machines {
        columns.insert(MACHINE_COLUMN, Column::new("MACHINE", PLAIN).at_most(16).optional());
    }
    let row = |session: &&Session| {
        let label = state(session).map(|state| format!("[{state}] ")).unwrap_or_default();
        let mut cells = vec![
            ids::short(&session.id).to_owned(),
            dates::minute(session.updated_at),
            session.tool.clone(),
            session.project_name().to_owned(),
            session.messages.to_string(),
            session.branch.clone().unwrap_or_default(),
            label + &session.title,
        ];
        if several_machines {
            cells.insert(MACHINE_COLUMN, session.machine.clone());
        }
        cells
    };
    table::lines(&columns, sessions.iter().map(row))
}

pub fn state(session: &Session) -> Option<&'static str> {
    if session.partial { Some("prompts only") } else { (session.source == Presence::Deleted).then_some("archive only") }
}

pub fn why_empty(catalog: &Catalog, filters: &Filters) -> String {
    match (catalog.listed().count(), filters.describe()) {
        (1.., Some(filters)) => format!("No session passes {filters}."),
        _ => "The archive has no sessions yet. `session-memory status` shows where logs were looked for.".to_owned(),
    }
}
