use super::output::{self, DIM, NAME, PLAIN};
use super::table::{self, Column};
use super::{ReadOptions, list};
use crate::app::{App, FilterArgs, Usage, UsageBy, UsageTotals, checked};
use crate::base::error::Result;

/// The longest bar, in cells of the terminal.
const BAR: f64 = 24.0;

/// Show tokens and their cost at API prices
#[derive(clap::Args)]
pub struct Args {
    /// What to add up by, joined by commas: day, week, month, tool, model, project, session, machine
    #[arg(long, default_value = "day", value_parser = checked(UsageBy::list))]
    by: String,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (snapshot, by) = (args.read.open(app)?, UsageBy::list(&args.by)?);
    let usage = snapshot.usage(&args.filters, &by, None)?;
    if args.read.json {
        return output::print_json(&usage);
    }
    if usage.rows.is_empty() {
        let has_sessions = snapshot.sessions(&args.filters, 0, 1)?.total > 0;
        output::note(&if has_sessions {
            "These sessions used no tokens.".to_owned()
        } else {
            list::why_empty(&snapshot, &args.filters)?
        });
        return Ok(());
    }
    output::print(table(&usage, &by).iter().map(|line| line.trim_end().to_owned()))?;
    usage.caveats().iter().for_each(|caveat| output::note(caveat));
    Ok(())
}

fn table(usage: &Usage, by: &[UsageBy]) -> Vec<String> {
    let keys = by.iter().map(|by| Column::new(by.name().to_uppercase(), NAME).at_most(36));
    let tokens =
        ["INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE"].map(|heading| Column::new(heading, DIM).right().optional());
    let columns: Vec<_> =
        keys.chain(tokens).chain([Column::new("API COST", PLAIN).right(), Column::new("", NAME)]).collect();
    // With no price at all, the bars show the output.
    let size = |totals: &UsageTotals| match usage.total.cost {
        Some(_) => totals.cost.unwrap_or(0.0),
        None => totals.output.unwrap_or(0) as f64,
    };
    let largest = usage.rows.iter().map(|row| size(&row.totals)).fold(f64::MIN_POSITIVE, f64::max);
    let rows = usage
        .rows
        .iter()
        .map(|row| [&row.labels[..], &row.totals.cells(), &[bar(size(&row.totals) / largest)]].concat());
    let mut total = vec![String::new(); by.len()];
    total[0] = "Total".to_owned();
    table::lines(&columns, rows.chain([[&total[..], &usage.total.cells(), &[String::new()]].concat()]))
}

/// `share` is from 0 to 1. The last cell is filled in eighths.
fn bar(share: f64) -> String {
    let eighths = (share * BAR * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
