//! A report as Markdown that can be pasted into a stand-up.

use std::fmt::Write;

use schema::{Event, Status, Time};

use super::{ProjectReport, Report};
use crate::base::text::{self, count};
use crate::base::{dates, ids};
use crate::workflow::handoff::markdown::inline;

/// How many of each list's newest items are shown, and how many characters of each.
const MOST_ITEMS: usize = 10;
const LONGEST_ITEM: usize = 160;

pub fn render(report: &Report) -> String {
    let mut page = format!("# Work {}\n", period(report));
    if report.projects.is_empty() {
        page += "\nNo session was active.\n";
    }
    report.projects.iter().for_each(|project| section(project, &mut page));
    if let Some(cost) = report.cost {
        let unpriced = report.unpriced.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let without = if unpriced.is_empty() { String::new() } else { format!(", without {}", inline(&unpriced)) };
        let _ = writeln!(page, "\nIn all {} at API prices{without}.", text::dollars(cost));
    }
    page
}

fn period(report: &Report) -> String {
    let last = report.until.and_then(|until| Time::from_millis(until.millis() - 1)).map(dates::day);
    match (report.since.map(dates::day), last) {
        (Some(first), Some(last)) if first == last => format!("on {first}"),
        (Some(first), Some(last)) => format!("from {first} to {last}"),
        (Some(first), None) => format!("since {first}"),
        (None, last) => format!("up to {}", last.as_deref().unwrap_or("now")),
    }
}

fn section(project: &ProjectReport, page: &mut String) {
    let cost = project.cost.map(|cost| format!(", {}", text::dollars(cost))).unwrap_or_default();
    let _ = writeln!(page, "\n## {} ({}{cost})", inline(&project.name), count(project.sessions, "session"));
    let unfinished = project.asked.iter().filter(|goal| goal.status != Some(Status::Done));
    let lists: [(&str, Vec<&Event>); 4] = [
        ("Finished", project.finished.iter().collect()),
        ("Also asked", unfinished.collect()),
        ("Committed", project.commits.iter().collect()),
        ("Left open", project.open.iter().collect()),
    ];
    for (heading, events) in lists.into_iter().filter(|(_, events)| !events.is_empty()) {
        let heading = if heading == "Also asked" && project.finished.is_empty() { "Asked" } else { heading };
        let (earlier, shown) = events.split_at(events.len().saturating_sub(MOST_ITEMS));
        let _ = writeln!(page, "\n{heading}:");
        page.extend(shown.iter().map(|event| item(event)));
        page.extend((!earlier.is_empty()).then(|| format!("- and {} before these\n", earlier.len())));
    }
}

fn item(event: &Event) -> String {
    let text = inline(&text::clip(&text::one_line(&event.text), LONGEST_ITEM));
    let source = event.detail.url.as_deref().or(event.detail.commit.as_deref().map(ids::short));
    format!("- {text}{}\n", source.map(|source| format!(" ({})", inline(source))).unwrap_or_default())
}
