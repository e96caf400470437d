use super::ReadOptions;
use super::output::{self, DIM, ID, NAME, PLAIN};
use super::table::{self, Column};
use crate::app::{App, FilterArgs, Presence, Session, Snapshot};
use crate::base::error::Result;
use crate::base::{dates, ids};

const MACHINE_COLUMN: usize = 4;

/// On a terminal with fewer columns than this, the time of day is dropped to leave room for the tool and the title.
const NARROW: usize = 100;

/// List sessions, newest first
#[derive(clap::Args)]
pub struct Args {
    /// The most sessions to list; 0 for all
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    if args.read.json {
        return output::print_json(&snapshot.sessions(&args.filters, 0, args.limit)?);
    }
    let (rows, total) = snapshot.session_rows(&args.filters, args.limit)?;
    if rows.is_empty() {
        output::note(&why_empty(&snapshot, &args.filters)?);
        return Ok(());
    }
    output::print(folded_table(&rows))?;
    if rows.len() < total {
        output::note(&format!("{} of {total} sessions; --limit 0 lists all.", rows.len()));
    }
    Ok(())
}

pub fn table(sessions: &[&Session]) -> Vec<String> {
    folded_table(&sessions.iter().map(|session| (*session, 1)).collect::<Vec<_>>())
}

/// Each row is a session, and how many similar automated sessions are folded into that row.
pub fn folded_table(rows: &[(&Session, usize)]) -> Vec<String> {
    let is_narrow = output::width().is_some_and(|width| width < NARROW);
    let mut columns = vec![
        Column::new("ID", ID),
        Column::new("UPDATED", DIM),
        Column::new("TOOL", PLAIN).optional(),
        Column::new("PROJECT", NAME).at_most(if is_narrow { 16 } else { 20 }),
        Column::new("MSGS", DIM).right().optional(),
        Column::new("BRANCH", DIM).at_most(20).optional(),
        Column::new("TITLE", PLAIN),
    ];
    let several_machines = rows.iter().any(|(session, _)| session.machine != rows[0].0.machine);
    if several_machines {
        columns.insert(MACHINE_COLUMN, Column::new("MACHINE", PLAIN).at_most(16).optional());
    }
    let row = |(session, count): &(&Session, usize)| {
        let label = match count {
            1 => label(session),
            _ => format!("[{count} automated] "),
        };
        let mut cells = vec![
            ids::short(&session.id).to_owned(),
            if is_narrow { dates::day(session.updated_at) } else { dates::minute(session.updated_at) },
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
    table::lines(&columns, rows.iter().map(row))
}

/// What goes before a session's title.
pub fn label(session: &Session) -> String {
    state(session).or(session.automated.then_some("automated")).map(|state| format!("[{state}] ")).unwrap_or_default()
}

pub fn state(session: &Session) -> Option<&'static str> {
    if session.partial { Some("prompts only") } else { (session.source == Presence::Deleted).then_some("archive only") }
}

pub fn why_empty(snapshot: &Snapshot, filters: &FilterArgs) -> Result<String> {
    Ok(match (snapshot.is_empty()?, filters.describe()) {
        (false, Some(filters)) => format!("No session passes {filters}."),
        _ => "The archive has no sessions yet. `session-memory status` shows where logs were looked for.".to_owned(),
    })
}
