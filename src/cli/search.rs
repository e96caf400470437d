use std::ffi::OsString;
use std::path::Path;

use clap::{ColorChoice, ValueEnum};
use schema::Status;

use super::output::{self, BAD, BOLD, DIM, ID, PLAIN, paint};
use super::picker::{self, Action, Picker};
use super::prose::speaker;
use super::table::fit;
use super::{ReadOptions, list, pager, resume, usage_error};
use crate::app::{App, EventHit, FilterArgs, Found, Hit, Match, Order, Part, SearchBy, SearchQuery, SessionHits};
use crate::base::error::Result;
use crate::base::text::count;
use crate::base::{dates, ids};

/// Find sessions by what was said or done in them
#[derive(clap::Args)]
pub struct Args {
    /// Words or a whole question. Also "an exact phrase", one OR other, prefix* and -excluded. To search for a
    /// --flag, put `--` before the query. With no query, a terminal opens a picker that searches as you type
    query: Vec<String>,
    /// Find sessions that say it in other words too; `embed` turns this on
    #[arg(long)]
    meaning: bool,
    /// Search only this part of the conversations
    #[arg(long, value_enum, ignore_case = true)]
    kind: Option<Part>,
    /// Search only this session, and show more of its hits
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The order of the sessions. By date, only those that match most fully are shown
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    sort: Order,
    /// The most sessions to show; 0 for all
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    filters: FilterArgs,
}

impl Args {
    /// With only --file, the hits are the messages that name the file.
    fn words(&self) -> String {
        if !self.query.is_empty() {
            return self.query.iter().map(|words| words.trim()).collect::<Vec<_>>().join(" ");
        }
        let mut parts = self.filters.file.iter().flat_map(|file| file.rsplit(['/', '\\']));
        parts.find(|part| part.contains(char::is_alphanumeric)).unwrap_or_default().to_owned()
    }
}

/// Lets `search token -cache` through, by putting a space before what would be taken for short options.
pub fn shield_exclusions(args: &mut [OsString]) {
    let is_global = |arg: &&OsString| {
        arg.to_str().is_some_and(|arg| arg.starts_with("--") || ColorChoice::from_str(arg, true).is_ok())
    };
    if args.iter().skip(1).find(|arg| !is_global(arg)).is_none_or(|command| command != "search") {
        return;
    }
    let is_option = |rest: &str| {
        let is_limit =
            rest.strip_prefix('n').is_some_and(|limit| limit.chars().all(|c| c.is_ascii_digit() || c == '='));
        // A pasted line such as `--- FAIL: TestCart` has a space in what would be the option's name.
        let is_long = rest.starts_with('-') && !rest.split('=').next().is_some_and(|name| name.contains(' '));
        is_long || rest == "h" || is_limit
    };
    for arg in args {
        if let Some(rest) = arg.to_str().and_then(|arg| arg.strip_prefix('-')).filter(|rest| !is_option(rest)) {
            *arg = format!(" -{rest}").into();
        }
    }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let has_no_query = args.query.is_empty() && args.filters.file.is_none();
    if has_no_query && (args.read.json || args.session.is_some() || !output::is_interactive()) {
        usage_error("search", "give the words to search for; only in a terminal can they be typed into a picker");
    }
    let snapshot = args.read.open(app)?;
    if has_no_query {
        pager::want(false);
        let mut picker = Picker::new(&snapshot, Action::Read, args.filters.clone());
        (picker.part, picker.order, picker.by_meaning) = (args.kind, args.sort, args.meaning);
        let choice = picker::pick(picker)?;
        return resume::act_on(snapshot, Path::new("."), choice);
    }
    let query = args.words();
    let (part, session, order, by) =
        (args.kind, args.session.as_deref(), args.sort, SearchBy::meaning_if(args.meaning));
    let wanted = SearchQuery { part, session, order, by, ..SearchQuery::new(&query, &args.filters, args.limit) };
    let found = snapshot.search(&wanted)?;
    if args.read.json {
        return output::print_json(&found);
    }
    if found.events.is_empty() && found.results.is_empty() && snapshot.sessions(&args.filters, 0, 1)?.total == 0 {
        output::note(&list::why_empty(&snapshot, &args.filters)?);
        return Ok(());
    }
    explain(&found, &query, args);
    output::print(found.fix.iter().flat_map(super::fix::lines))?;
    output::print(found.events.iter().flat_map(event_lines).chain(found.results.iter().flat_map(result)))?;
    if !found.nearest.is_empty() {
        output::print([paint(BOLD, "Nearest in meaning:"), String::new()])?;
        output::print(found.nearest.iter().flat_map(result))?;
    }
    if let Some(hit) = found.results.iter().chain(&found.nearest).flat_map(|result| &result.hits).next() {
        let more = if found.more { "; --limit shows more sessions" } else { "" };
        output::note(&format!(
            "Read on with `session-memory show {} --around {}`{more}.",
            ids::short(&hit.session),
            ids::short(&hit.message)
        ));
    }
    Ok(())
}

fn explain(found: &Found, query: &str, args: &Args) {
    match found.r#match {
        Match::None => output::note(&format!(
            "Nothing matches {query:?}{}.",
            args.filters.describe().map(|set| format!(" with {set}")).unwrap_or_default()
        )),
        Match::Partial if args.meaning => {}
        Match::Partial => output::note("These sessions match best, though the first does not hold every word."),
        Match::All => {}
    }
    if let Some(shortfall) = found.meaning.as_ref().and_then(|coverage| coverage.shortfall()) {
        output::note(&shortfall);
    }
    if let Some(period) = &found.period {
        output::note(&format!("Favouring sessions from {} (from {} on).", period.words, dates::day(period.since)));
    }
    if let Some(query) = &found.did_you_mean {
        output::note(&format!("Did you mean: {query}"));
    }
}

fn result(result: &SessionHits) -> Vec<String> {
    let (session, width) = (&result.session, output::width().unwrap_or(usize::MAX));
    let (day, matches) = (dates::day(session.updated_at), count(result.matches, "match"));
    let facts = [
        Some(day.as_str()),
        Some(&session.tool),
        Some(session.project_name()),
        session.branch.as_deref(),
        list::state(session),
        Some(&matches),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().filter(|fact| !fact.is_empty()).collect();
    let room = width.saturating_sub(10);
    let head = [
        format!("{}  {}", paint(ID, ids::short(&session.id)), paint(BOLD, fit(&session.title, room))),
        format!("{:10}{}", "", paint(DIM, fit(&facts.join(" · "), room))),
    ];
    head.into_iter().chain(result.hits.iter().map(|hit| hit_line(hit, room))).chain([String::new()]).collect()
}

fn event_lines(hit: &EventHit) -> [String; 3] {
    let (event, room) = (&hit.event, output::width().unwrap_or(usize::MAX).saturating_sub(10));
    let (day, project) = (dates::day(event.at), hit.project.rsplit('/').next());
    let facts = [Some(day.as_str()), event.tool.as_deref(), project, event.status.map(Status::name)];
    let facts = format!("recorded {} · {}", event.kind, facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    [
        format!(
            "{}  {}",
            paint(ID, ids::short(&event.id)),
            marked(&event.text.replace(['\n', '\t'], " "), &hit.marks, room)
        ),
        format!("{:10}{}", "", paint(DIM, fit(&facts, room))),
        String::new(),
    ]
}

fn hit_line(hit: &Hit, room: usize) -> String {
    let mark = if hit.rewound { "(rewound) " } else { "" };
    let snippet = marked(&hit.snippet, &hit.marks, room.saturating_sub(mark.len()));
    format!("{}  {mark}{snippet}", paint(DIM, format!("{:>8}", speaker(hit.kind))))
}

/// The text with its matches coloured. On a narrow terminal its start is cut, so that the first marked word shows.
fn marked(text: &str, marks: &[[usize; 2]], room: usize) -> String {
    let skipped =
        marks.first().filter(|_| text.chars().count() > room).map_or(0, |[start, _]| start.saturating_sub(room / 3));
    let shown: String =
        text.chars().enumerate().skip(skipped).map(|(n, c)| if n == skipped && n > 0 { '…' } else { c }).collect();
    let is_marked = |n: usize| marks.iter().any(|[start, end]| (*start..*end).contains(&(n + skipped)));
    let characters: Vec<_> = fit(&shown, room).chars().enumerate().map(|(n, c)| (is_marked(n), c)).collect();
    let runs = characters.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| paint(if run[0].0 { BAD } else { PLAIN }, run.iter().map(|(_, c)| c).collect::<String>())).collect()
}
