use std::collections::BTreeMap;
use std::path::Path;

use indicatif::DecimalBytes;
use schema::Time;

use super::ReadOptions;
use super::output::{self, BAD, BOLD, DIM, ID, NAME, PLAIN, paint};
use super::table::{self, Column};
use crate::app::{App, CurationState, CurrentProject, Problem, Status, ToolState, ToolStatus};
use crate::base::error::Result;
use crate::base::text::count;
use crate::base::{dates, ids};

/// How many of the files that share a problem are named without `--all`.
const NAMED: usize = 3;

/// Show what is archived, where it was found, and what could not be read
#[derive(clap::Args)]
pub struct Args {
    /// Also every folder that was looked in, and every file with a problem; --json always has them
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let status = snapshot.status()?;
    if args.read.json {
        return output::print_json(&status);
    }
    let page = StatusPage { home: app.home_folder(), all: args.all };
    let mut lines = page.summary(&status);
    #[cfg(feature = "remote")]
    lines.extend(status.remote.iter().flat_map(sharing));
    lines.extend(status.curation.iter().flat_map(curation));
    lines.extend(status.alerts.iter().map(|alert| labelled("Problem", paint(BAD, alert))));
    lines.push(String::new());
    lines.extend(page.tools(&status.tools));
    for tool in &status.tools {
        let problems = page.problems(tool);
        if !problems.is_empty() {
            lines.push(format!("\n{}", paint(BOLD, tool.name)));
            lines.extend(problems);
        }
    }
    output::print(lines)
}

struct StatusPage<'a> {
    home: &'a Path,
    all: bool,
}

impl StatusPage<'_> {
    fn summary(&self, status: &Status) -> Vec<String> {
        let totals = &status.totals;
        let archive = format!("{}, {}", self.path(&status.data), DecimalBytes(status.archive_bytes));
        let sessions = format!(
            "{} with {}; {} now only in the archive",
            totals.sessions,
            count(totals.messages, "message"),
            totals.archive_only
        );
        let mut lines = vec![
            labelled("Archive", paint(PLAIN, archive)),
            labelled("Sessions", sessions),
            labelled("Last sync", when(status.last_sync)),
            labelled("Project", self.project(&status.project)),
        ];
        lines.extend(status.project.latest_session.iter().map(|session| {
            let about = paint(DIM, format!("{}  {}", dates::minute(session.updated_at), session.tool));
            let title = paint(PLAIN, &session.title);
            labelled("Latest", format!("{}  {about}  {title}", paint(ID, ids::short(&session.id))))
        }));
        lines
    }

    fn project(&self, project: &CurrentProject) -> String {
        let about = match project {
            CurrentProject { excluded: true, .. } => "excluded in config.toml".to_owned(),
            CurrentProject { certain: false, .. } => format!("no repository, {}", count(project.sessions, "session")),
            _ => count(project.sessions, "session"),
        };
        format!("{} ({about})", paint(NAME, self.path(&project.root)))
    }

    fn tools(&self, tools: &[ToolStatus]) -> Vec<String> {
        let columns = [
            Column::new("TOOL", PLAIN),
            Column::new("SESSIONS", PLAIN).right(),
            Column::new("ARCHIVE ONLY", DIM).right().optional(),
            Column::new("LAST NEW", DIM).optional(),
            Column::new("LOOKED IN", DIM),
        ];
        let (absent, present): (Vec<_>, Vec<_>) =
            tools.iter().partition(|tool| matches!(tool.state, ToolState::NotFound));
        table::lines(&columns, present.into_iter().chain(absent).flat_map(|tool| self.rows(tool)))
    }

    /// A row for each of the tool's folders that exists, or else for the usual one.
    fn rows(&self, tool: &ToolStatus) -> Vec<Vec<String>> {
        let sessions = match tool.state {
            ToolState::Ok | ToolState::Empty => tool.totals.sessions.to_string(),
            ToolState::Unreadable => "unreadable".to_owned(),
            ToolState::Pending => "not read yet".to_owned(),
            ToolState::NotFound => "not found".to_owned(),
            ToolState::Disabled => "turned off".to_owned(),
        };
        let archive_only = Some(tool.totals.archive_only).filter(|&sessions| sessions > 0);
        let mut cells = vec![
            tool.id.to_owned(),
            sessions,
            archive_only.map(|sessions| sessions.to_string()).unwrap_or_default(),
            tool.last_sync.map(dates::minute).unwrap_or_default(),
        ];
        let shown = tool.places.iter().filter(|place| place.exists || self.all);
        let mut places: Vec<_> =
            shown.map(|place| self.path(&place.path) + if place.exists { "" } else { " (absent)" }).collect();
        if let ([], [usual, others @ ..]) = (&places[..], &tool.places[..]) {
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            places.push(self.path(&usual.path) + &more);
        }
        let blank = vec![String::new(); cells.len()];
        places.into_iter().map(|place| [std::mem::replace(&mut cells, blank.clone()), vec![place]].concat()).collect()
    }

    fn problems(&self, tool: &ToolStatus) -> Vec<String> {
        let mut by_reason = BTreeMap::<&str, Vec<String>>::new();
        for Problem { path, message } in &tool.unreadable {
            by_reason.entry(message).or_default().push(self.path(path));
        }
        let mut lines = Vec::new();
        for (reason, paths) in by_reason {
            let heading = paint(BAD, format!("{} unreadable:", count(paths.len(), "file")));
            lines.push(format!("  {heading} {}", paint(PLAIN, reason)));
            lines.extend(self.some_of(paths));
        }
        if !tool.damaged.is_empty() {
            let total: u64 = tool.faulty_logs.iter().map(|log| log.damaged_records).sum();
            lines.push(format!("  {} archived but not understood:", count(total, "record")));
            let named = tool.damaged.iter().map(|record| format!("{}: {}", self.path(&record.path), record.message));
            lines.extend(self.some_of(named.collect()));
        }
        let unfinished = tool.faulty_logs.iter().filter(|log| log.unfinished_since.is_some());
        let unfinished: Vec<_> = unfinished.map(|log| self.path(&log.path)).collect();
        if !unfinished.is_empty() {
            lines.push(format!(
                "  {} left in the middle of a record, and read up to it:",
                count(unfinished.len(), "log")
            ));
            lines.extend(self.some_of(unfinished));
        }
        if !tool.unknown_types.is_empty() {
            let records = count(tool.unknown_types.values().sum::<u64>(), "record");
            lines.push(format!("  {records} of unknown type, archived but not searchable:"));
            lines.extend(self.some_of(tool.unknown_types.iter().map(|(name, n)| format!("{name} ({n})")).collect()));
        }
        lines
    }

    fn some_of(&self, mut items: Vec<String>) -> Vec<String> {
        if !self.all && items.len() > NAMED + 1 {
            let more = items.drain(NAMED..).count();
            items.push(format!("and {more} more; --all lists them"));
        }
        items.iter().map(|item| format!("    {}", paint(DIM, item))).collect()
    }

    fn path(&self, path: &str) -> String {
        let below = Path::new(path).strip_prefix(self.home);
        below.map_or_else(|_| path.to_owned(), |below| Path::new("~").join(below).display().to_string())
    }
}

#[cfg(feature = "remote")]
fn sharing(state: &crate::app::RemoteState) -> Vec<String> {
    let unscheduled = if state.configured { "" } else { " (not in config.toml, so not scheduled)" };
    let mut lines = vec![labelled("Target", paint(PLAIN, &state.target) + unscheduled)];
    let transfers =
        [("Last push", state.pushed_at, &state.push_problem), ("Last pull", state.pulled_at, &state.pull_problem)];
    for (label, time, problem) in transfers {
        lines.push(labelled(label, when(time)));
        lines.extend(problem.iter().flat_map(|problem| problem.lines()).map(|line| labelled("", paint(BAD, line))));
    }
    let machines = state.machines.iter();
    let names: Vec<_> =
        machines.map(|machine| machine.name.clone() + if machine.is_this { " (this one)" } else { "" }).collect();
    lines.extend((!names.is_empty()).then(|| labelled("Machines", paint(PLAIN, names.join(", ")))));
    for machine in state.machines.iter().filter(|machine| !machine.still_holds.is_empty()) {
        let ids: Vec<_> = machine.still_holds.iter().map(|id| ids::short(id)).collect();
        let (items, ids, name) = (count(ids.len(), "forgotten item"), ids.join(", "), &machine.name);
        let mut line = format!("The target still holds {items} ({ids}) until `session-memory push` runs on {name}");
        if !machine.is_this {
            line += &format!(", or `session-memory push --take-over {name}` here if it is retired");
        }
        lines.push(paint(BAD, line));
    }
    lines
}

fn curation(state: &CurationState) -> Vec<String> {
    let size = |bytes: usize| DecimalBytes(bytes as u64);
    let scheduled = |with| format!("scheduled with {with}, up to {} a day", size(state.daily_bytes));
    let schedule = state.scheduled_with.as_ref().map_or_else(|| "not scheduled".to_owned(), scheduled);
    let summary = format!("{schedule}; {} sent in the last 24 hours", size(state.bytes_in_last_day));
    let mut lines = vec![labelled("Curation", paint(PLAIN, summary))];
    if let Some(last) = state.sent.last() {
        let (at, sessions) = (dates::minute(last.at), count(last.sessions, "session"));
        lines.push(labelled(
            "Last sent",
            paint(PLAIN, format!("{at}, {} of {sessions} to {}", size(last.bytes), last.to)),
        ));
        lines.extend(last.error.iter().map(|error| labelled("", paint(BAD, error))));
    }
    lines
}

fn labelled(label: &str, value: String) -> String {
    format!("{} {value}", paint(BOLD, format!("{label:<10}")))
}

fn when(time: Option<Time>) -> String {
    time.map_or_else(|| "never".to_owned(), dates::minute)
}
