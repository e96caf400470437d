use std::path::PathBuf;
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use super::output::{self, DIM, PLAIN, paint};
use super::{ReadOptions, record, table};
use crate::app::{App, LONGEST_SQL, SQL_VIEWS, SqlAnswer, SqlQuery, sql_cell};
use crate::base::error::Result;
use crate::base::text;

/// The widest that a column gets on a terminal, except for the last.
const WIDEST: usize = 50;

/// Run one read-only SQL query over the archive
#[derive(clap::Args)]
#[command(after_help = format!("Views:\n{}", SQL_VIEWS))]
pub struct Args {
    /// A SELECT in SQLite's dialect; `-` reads it from standard input
    #[arg(allow_hyphen_values = true)]
    query: String,
    /// Let the views hold only this project, by its name or any of its folders
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The most rows to print; 0 for all
    #[arg(long, short = 'n', default_value_t = 1000)]
    limit: usize,
    /// Stop the query after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let query = if args.query == "-" { record::read_input(LONGEST_SQL)? } else { args.query.clone() };
    let snapshot = args.read.open(app)?;
    let project = args.project.as_deref().map(|given| snapshot.project_folder(given)).transpose()?;
    let project = project.map(|folder| snapshot.project(&folder));
    let answer = snapshot.sql(SqlQuery {
        sql: &query,
        project: project.as_ref(),
        most_rows: if args.limit == 0 { usize::MAX } else { args.limit },
        longest_value: usize::MAX,
        time_limit: Duration::from_secs(args.timeout.into()),
        cancelled: Default::default(),
    })?;
    if args.read.json {
        return output::print_json(&answer);
    }
    output::print(lines(&answer))?;
    if answer.rows.is_empty() {
        output::note("No rows.");
    } else if answer.more {
        output::note(&format!("The first {}; --limit 0 prints all.", text::count(args.limit, "row")));
    }
    Ok(())
}

/// Aligned columns on a terminal. Elsewhere values are whole, between tabs, for other programs to read.
fn lines(answer: &SqlAnswer) -> Vec<String> {
    let values = answer.rows.iter().map(|row| row.iter().map(sql_cell).collect());
    let clean = |row: Vec<String>| row.iter().map(|cell| text::one_line(&text::printable(cell))).collect();
    let rows: Vec<Vec<String>> = [answer.columns.clone()].into_iter().chain(values).map(clean).collect();
    let Some(room) = output::width() else { return rows.iter().map(|row| row.join("\t")).collect() };

    let last = answer.columns.len() - 1;
    let width_of = |n: usize| rows.iter().map(|row| row[n].width()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<_> = (0..last).map(width_of).collect();
    let line = |row: &[String]| {
        let padded = row.iter().zip(&widths).map(|(cell, &width)| {
            let cell = table::fit(cell, width);
            format!("{cell}{}  ", " ".repeat(width.saturating_sub(cell.width())))
        });
        let leading: String = padded.collect();
        let left = room.saturating_sub(leading.width()).max(WIDEST / 2);
        leading + &table::fit(&row[last], left)
    };
    rows.iter().enumerate().map(|(n, row)| paint(if n == 0 { DIM } else { PLAIN }, line(row))).collect()
}
