use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::app::{FilterArgs, Found, Match, Order, Part, SearchBy, SearchQuery, Session, SessionHits};
use crate::base::error::{Result, ensure};
use crate::base::text::count;
use crate::base::{dates, ids};
use crate::mcp::call::ToolCall;
use crate::mcp::page;
use crate::mcp::page::Page;

const DEFAULT_LIMIT: usize = 5;

/// How far `offset` can page. There is a limit because skipped results are still worked out.
const FURTHEST: usize = 200;

const MOST_HITS: usize = 8;

/// Sizes in bytes, chosen so that the events and a whole result always fit one reply.
const EVENTS_ROOM: usize = 1600;
const EVENT_TEXT: usize = 300;
const SNIPPET: usize = 400;
const HEADING: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct SearchHistory {
    /// Words, an error or a question; also "phrase", a OR b, prefix*, -not
    query: String,
    /// Match other words too
    #[serde(default)]
    meaning: bool,
    /// Only this part
    kind: Option<Part>,
    /// Such as claude-code or codex
    tool: Option<String>,
    branch: Option<String>,
    /// Changed file, folder or glob
    file: Option<String>,
    /// 2026-03-01, 3d or yesterday
    since: Option<String>,
    until: Option<String>,
    session: Option<String>,
    sort: Option<Order>,
    #[serde(default)]
    all_projects: bool,
    /// Sessions; default 5
    limit: Option<usize>,
    #[serde(default)]
    offset: usize,
}

impl Tool for SearchHistory {
    const NAME: &str = "search_history";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        "Search earlier sessions (prompts, replies, commands, output) and recorded events. Use it when an error, a file \
         or a topic may have come up before. Follow a hit with read_session."
            .into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let Self { query, meaning, kind, tool, branch, file, since, until, session, sort, all_projects, limit, offset } =
            self;
        ensure!(offset < FURTHEST, "`offset` must be under {FURTHEST}; narrow the query instead");
        let mut filters = FilterArgs { tool, branch, file, since, until, ..FilterArgs::default() };
        let is_filtered = filters.describe().is_some();
        filters.project = (!all_projects).then(|| call.folder.clone());
        let limit = limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LIMIT);
        let (limit, without) = (offset.saturating_add(limit).min(FURTHEST), call.caller.session.as_deref());
        let (session, order) = (session.as_deref(), sort.unwrap_or_default());
        // The nearest sessions are shown on the first page only.
        let by = if offset > 0 && !meaning { SearchBy::WordsAlone } else { SearchBy::meaning_if(meaning) };
        let wanted =
            SearchQuery { part: kind, without, session, order, by, ..SearchQuery::new(&query, &filters, limit) };
        let found = call.snapshot.search(&wanted)?;

        let mut page = call.page(all_projects);
        if let Some(query) = &found.did_you_mean {
            page.add(&format!("Did you mean: {}", page::cut(query, EVENT_TEXT)));
        }
        if let Some(shortfall) = found.meaning.as_ref().and_then(|coverage| coverage.shortfall()) {
            page.add(&page::cut(&shortfall, HEADING));
        }
        if found.r#match == Match::None {
            add_nearest(&mut page, &found, all_projects);
            let fewer = if is_filtered { "fewer filters" } else { "other words" };
            let wider = if all_projects { "" } else { ", or all_projects" };
            let wrong_project_hint = if all_projects { "" } else { call.wrong_project_hint()? };
            let how = if found.nearest.is_empty() { "" } else { " by words" };
            return Ok(page.finish(&format!("Nothing matches{how}. Try {fewer}{wider}.{wrong_project_hint}")));
        }
        if found.r#match == Match::Partial && !meaning {
            page.add("Partial matches: the best does not hold every word.");
        }
        if let Some(fix) = found.fix.as_ref().filter(|_| offset == 0) {
            page.add(&super::fix::describe(fix));
        }
        if offset == 0 {
            add_events(&mut page, &found, all_projects);
        }
        let results = found.results.iter().skip(offset);
        let next = offset + results.take_while(|result| page.add(&describe(result, all_projects, MOST_HITS))).count();
        add_nearest(&mut page, &found, all_projects);
        let more = match found.more || next < found.results.len() {
            true => format!("More sessions: offset={next}."),
            false => "No more sessions match.".to_owned(),
        };
        Ok(page.finish(&format!("\n{more} To read on: read_session(id=SESSION, around=MESSAGE).")))
    }
}

fn add_events(page: &mut Page, found: &Found, all_projects: bool) {
    let least_room = page.room().saturating_sub(EVENTS_ROOM);
    for (n, hit) in found.events.iter().enumerate() {
        let heading = if n == 0 { "\nRecorded:\n" } else { "" };
        let project = if all_projects { format!(" (project {})", hit.project) } else { String::new() };
        let line = format!("{heading}{}{project}", page::event_line(&hit.event, EVENT_TEXT));
        if page.room() >= least_room + line.len() {
            page.add(&line);
        }
    }
}

/// Adds as many as there is room for.
fn add_nearest(page: &mut Page, found: &Found, all_projects: bool) {
    for (n, result) in found.nearest.iter().enumerate() {
        let heading = if n == 0 { "\nNearest in meaning:" } else { "" };
        if !page.add(&format!("{heading}{}", describe(result, all_projects, 1))) {
            break;
        }
    }
}

fn describe(result: &SessionHits, all_projects: bool, most_hits: usize) -> String {
    let mut text = format!("\n{}; {}", heading(&result.session, all_projects), count(result.matches, "match"));
    for hit in result.hits.iter().take(most_hits) {
        let is_subagents = hit.session != result.session.id;
        let within = if is_subagents { format!(" in session {}", ids::short(&hit.session)) } else { String::new() };
        let mark = if hit.rewound { " (rewound: the person took this back)" } else { "" };
        text += &format!(
            "\n- {} {}{within}{mark}: {}",
            hit.kind,
            ids::short(&hit.message),
            page::cut(&hit.snippet, SNIPPET)
        );
    }
    text
}

pub fn heading(session: &Session, with_project: bool) -> String {
    let day = dates::day(session.updated_at);
    let project = session.project.as_deref().filter(|_| with_project);
    let facts = [Some(day.as_str()), Some(&session.tool), project, session.branch.as_deref()];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    page::cut(&format!("Session {} ({}): {}", ids::short(&session.id), facts.join(", "), session.title), HEADING)
}
