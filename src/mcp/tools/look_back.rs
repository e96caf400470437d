use indicatif::DecimalBytes;
use schemars::JsonSchema;
use serde::Deserialize;

use super::history::heading;
use super::{Effect, Tool};
use crate::app::{BlameSource, BlameSpan, FilterArgs, ProjectSummary, UsageBy};
use crate::base::error::{Context, Result};
use crate::base::{dates, ids};
use crate::mcp::call::ToolCall;
use crate::mcp::page::{self, Page};

/// The longest list of lines, in bytes.
const LINES: usize = 600;

/// Four questions share one tool, which keeps the definitions small.
#[derive(Deserialize, JsonSchema)]
pub struct LookBack {
    view: View,
    target: Option<String>,
    by: Option<String>,
    since: Option<String>,
    until: Option<String>,
    #[serde(default)]
    all_projects: bool,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum View {
    Blame,
    Usage,
    Report,
    Projects,
}

impl Tool for LookBack {
    const NAME: &str = "look_back";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        "blame: which session wrote target (FILE[:FROM[-TO]] or a commit), and why. usage: tokens and cost by day, model, \
         session etc. report: what was done."
            .into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let project = (!self.all_projects).then(|| call.folder.clone());
        let filters = FilterArgs { project, since: self.since, until: self.until, ..FilterArgs::default() };
        match self.view {
            View::Blame => {
                let target = self.target.context("blame needs `target`: FILE, FILE:FROM-TO or a commit")?;
                let blame = call.snapshot.blame(&call.folder, &target)?;
                let committer = blame.committer.iter().map(|source| format!("\nThe commit{}", story(source)));
                let items = committer.chain(blame.by_source().iter().map(|spans| block(spans))).collect();
                Ok(paged(call.page(false), items, self.offset, "To read on: read_session(id=SESSION, around=MESSAGE)."))
            }
            View::Usage => {
                let by = UsageBy::list(self.by.as_deref().unwrap_or_default())?;
                let (usage, mut page) = (call.snapshot.usage(&filters, &by, None)?, call.page(self.all_projects));
                let names: Vec<_> = by.iter().map(|by| by.name()).collect();
                page.add(&page::cut(&usage.caveats().join(" "), LINES));
                page.add(&format!("{} | input | output | cache read | cache write | cost", names.join(", ")));
                page.add(&format!("total | {}", usage.total.cells().join(" | ")));
                let mut rows: Vec<_> = usage
                    .rows
                    .iter()
                    .map(|row| format!("{} | {}", row.labels.join(", "), row.totals.cells().join(" | ")))
                    .collect();
                if by.iter().any(|by| by.is_time()) {
                    rows.reverse();
                }
                Ok(paged(page, rows, self.offset, "? is unknown."))
            }
            View::Report => {
                let lines = call.snapshot.report(&filters)?.markdown.lines().map(str::to_owned).collect();
                Ok(paged(call.page(self.all_projects), lines, self.offset, ""))
            }
            View::Projects => {
                let items = call.snapshot.projects(true)?.projects.iter().map(project_line).collect();
                Ok(paged(call.page(true), items, self.offset, "`project` takes these names."))
            }
        }
    }
}

fn paged(mut page: Page, items: Vec<String>, offset: usize, advice: &str) -> String {
    let next = offset + items.iter().skip(offset).take_while(|item| page.add(item)).count();
    match items.len() {
        0 => page.finish("Nothing is known."),
        all if next < all => page.finish(&format!("\nMore: offset={next}. {advice}")),
        _ => page.finish(&format!("\n{advice}")),
    }
}

fn block(spans: &[&BlameSpan]) -> String {
    let lines = page::cut(&BlameSpan::list(spans), LINES);
    match spans[0].source.session {
        Some(_) => format!("\n{lines} ({}){}", page::cut(&spans[0].describe_commit(), LINES), story(&spans[0].source)),
        None => format!("\n{lines}\nNo evidence: no archived session wrote this text or made its commit."),
    }
}

fn story(source: &BlameSource) -> String {
    let mut lines = Vec::from_iter(source.session.iter().map(|session| heading(session, false)));
    if let Some(((session, message), evidence)) = source.address().zip(source.evidence) {
        lines.push(format!(
            "- evidence: {}; message {} in session {}",
            evidence.describe(),
            ids::short(message),
            ids::short(session)
        ));
    }
    lines.extend(source.request.iter().map(|quote| format!("- asked: {}", quote.text)));
    lines.extend(source.reason.iter().map(|quote| format!("- the agent said: {}", quote.text)));
    lines.iter().flat_map(|line| ["\n", line]).collect()
}

fn project_line(project: &ProjectSummary) -> String {
    let ProjectSummary { name, project: root, sessions, .. } = project;
    let (day, open, size) =
        (dates::day(project.updated_at), project.open.unwrap_or(0), DecimalBytes(project.bytes.unwrap_or(0)));
    page::cut(&format!("- {name} ({root}): active {day}, sessions {sessions}, open {open}, {size}"), LINES)
}
