use indicatif::DecimalBytes;

use super::output::{self, DIM, NAME, PLAIN};
use super::table::{self, Column};
use super::{ReadOptions, list};
use crate::app::{App, FilterArgs, ProjectSummary};
use crate::base::dates;
use crate::base::error::Result;

/// List projects, with the names that --project takes
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let list = snapshot.projects(true)?;
    if args.read.json {
        return output::print_json(&list);
    }
    let recorded = snapshot.projects_without_sessions()?;
    if !recorded.is_empty() {
        let folders: Vec<_> = recorded.iter().map(|one| one.project.as_str()).collect();
        output::note(&format!("With recorded items but no session: {}", folders.join(", ")));
    }
    if list.projects.is_empty() {
        let no_folders = || "No session's log names the folder that it ran in.".to_owned();
        output::note(&if snapshot.is_empty()? {
            list::why_empty(&snapshot, &FilterArgs::default())?
        } else {
            no_folders()
        });
        return Ok(());
    }
    let columns = [
        Column::new("NAME", NAME),
        Column::new("UPDATED", DIM),
        Column::new("SESSIONS", PLAIN).right(),
        Column::new("OPEN", PLAIN).right(),
        Column::new("SIZE", DIM).right().optional(),
        Column::new("FOLDER", DIM),
    ];
    let row = |project: &ProjectSummary| {
        vec![
            project.name.clone(),
            dates::minute(project.updated_at),
            project.sessions.to_string(),
            project.open.unwrap_or_default().to_string(),
            DecimalBytes(project.bytes.unwrap_or_default()).to_string(),
            project.project.clone(),
        ]
    };
    output::print(table::lines(&columns, list.projects.iter().map(row)))
}
