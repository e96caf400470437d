use std::ffi::OsString;

use anyhow::Result;
use schema::{Kind, Status};

use super::output::{self, BAD, BOLD, DIM, ID, PLAIN, paint};
use super::table::fit;
use super::{Reading, list};
use crate::filter::Filters;
use crate::search::{EventHit, Found, Hit, Match, Part, Request, SessionHits};
use crate::text::count;
use crate::{dates, ids};

/// Find sessions by what was said or done in them
#[derive(clap::Args)]
pub struct Args {
    /// Words or a whole question. Also "an exact phrase", one OR other, prefix* and -excluded. To search for a
    /// --flag, put `--` before the query
    #[arg(required_unless_present = "file")]
    query: Vec<String>,
    /// Search only this part of the conversations
    #[arg(long, value_enum, ignore_case = true)]
    kind: Option<Part>,
    /// The most sessions to show; 0 for all
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filters: Filters,
}

/// Lets `search token -cache` through, by putting a space before what would be taken for short options.
pub fn shield_exclusions(args: &mut [OsString]) {
    if args.get(1).is_none_or(|command| command != "search") {
        return;
    }
    let is_option = |rest: &str| {
        let is_limit =
            rest.strip_prefix('n').is_some_and(|limit| limit.chars().all(|c| c.is_ascii_digit() || c == '='));
        rest.starts_with('-') || rest == "h" || is_limit
    };
    for arg in args {
        if let Some(rest) = arg.to_str().and_then(|arg| arg.strip_prefix('-')).filter(|rest| !is_option(rest)) {
            *arg = format!(" -{rest}").into();
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let filter = args.filters.resolve(&archive, &catalog)?;
    // With only --file, the hits are the messages that name the file.
    let file_name = args.filters.file.as_deref().and_then(|file| file.rsplit(['/', '\\']).next()).unwrap_or_default();
    let query = if args.query.is_empty() {
        file_name.to_owned()
    } else {
        args.query.iter().map(|words| words.trim()).collect::<Vec<_>>().join(" ")
    };
    let request = Request { query: &query, filter: &filter, part: args.kind, limit: args.limit, without: None };
    let found = crate::search::search(&archive, &catalog, &request)?;
    if args.reading.json {
        return output::print_json(&found);
    }
    if found.events.is_empty() && filter.sessions(&catalog).is_empty() {
        output::note(&list::why_empty(&catalog, &args.filters));
        return Ok(());
    }
    explain(&found, &query, &args.filters);
    output::print(found.events.iter().flat_map(event_lines).chain(found.results.iter().flat_map(result)))?;
    if let Some(hit) = found.results.iter().flat_map(|result| &result.hits).next() {
        let more = if found.more { "; --limit shows more sessions" } else { "" };
        output::note(&format!(
            "Read on with `session-memory show {} --around {}`{more}.",
            ids::short(&hit.session),
            ids::short(&hit.message)
        ));
    }
    Ok(())
}

fn explain(found: &Found, query: &str, filters: &Filters) {
    match found.r#match {
        Match::None => output::note(&format!(
            "Nothing matches {query:?}{}.",
            filters.describe().map(|set| format!(" with {set}")).unwrap_or_default()
        )),
        Match::Partial => output::note("These sessions match best, though the first does not hold every word."),
        Match::All => {}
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
    let speaker = match hit.kind {
        Kind::User => "you",
        Kind::Assistant => "agent",
        Kind::Reasoning => "thought",
        Kind::ToolCall => "call",
        Kind::ToolResult => "output",
        other => other.name(),
    };
    format!("{}  {}", paint(DIM, format!("{speaker:>8}")), marked(&hit.snippet, &hit.marks, room))
}

/// On a narrow terminal the lead-in gives way, so that the first marked word shows.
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
