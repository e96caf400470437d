use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use super::output::{self, DIM, PLAIN, paint};
use super::{Reading, record, table};
use crate::sql::{self, Answer};
use crate::text;

/// The widest that a column gets on a terminal, except for the last.
const WIDEST: usize = 50;

/// Run one read-only SQL query over the archive
#[derive(clap::Args)]
#[command(after_help = format!("Views:\n{}", sql::VIEWS))]
pub struct Args {
    /// A SELECT in SQLite's dialect; `-` reads it from standard input
    #[arg(allow_hyphen_values = true)]
    query: String,
    /// Let the views hold only the project that this folder belongs to
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The most rows to print; 0 for all
    #[arg(long, short = 'n', default_value_t = 1000)]
    limit: usize,
    /// Stop the query after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    let query = if args.query == "-" { record::read_input(sql::LONGEST_QUERY)? } else { args.query.clone() };
    let (archive, catalog) = args.reading.open()?;
    let folder = args.project.as_ref().map(|folder| archive.settings.expand(&folder.to_string_lossy()));
    let project = folder.map(|folder| catalog.projects.at(&folder));
    let request = sql::Request {
        query: &query,
        project: project.as_ref(),
        rows: if args.limit == 0 { usize::MAX } else { args.limit },
        longest_value: usize::MAX,
        time: Duration::from_secs(args.timeout.into()),
    };
    let answer = sql::run(archive, &catalog, &request)?;
    if args.reading.json {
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
fn lines(answer: &Answer) -> Vec<String> {
    let values = answer.rows.iter().map(|row| row.iter().map(sql::show).collect());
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
