//! Keeps a folder of memory files. All that goes into them is quoted from sessions or was recorded.

use std::collections::HashSet;
use std::path::Path;

use schema::{Event, EventKind, Status};

use super::journal::{self, Start};
use super::managed::ManagedMarkdown;
use super::markdown::{heading, item};
use super::phrases;
use super::work::Timeline;
use super::write::{Draft, keep_goals_and_blockers, list};
use crate::base::error::Result;
use crate::base::files::Checkout;
use crate::base::{dates, ids, text};
use crate::recall::context::Context;
use crate::recall::notes::files::{ARCHITECTURE, CODING_DECISIONS, PENDING_WORK, PROJECT_MEMORY, SESSION_HISTORY};
use crate::recall::notes::sections::Section;

/// The folder for people's own documents.
pub const REFERENCES: &str = "references";

const ARCHITECTURE_OPENING: &str =
    "# Architecture\n\n<!-- Yours to fill: the main parts, how they fit together, and why. -->";

/// How many of the newest decisions one run writes a record for.
const MOST_DECISIONS: usize = 50;
const LONGEST_HEADING: usize = 70;

/// A TODO that is this much older than the latest session has a low priority.
const OLD_TODO_MILLIS: i64 = 7 * 24 * 60 * 60 * 1000;

pub fn memory_files(checkout: &Checkout, folder: &Path, timeline: &Timeline, context: &Context) -> Result<Vec<Draft>> {
    let sections = [Section::Goals, Section::Conventions, Section::Blockers];
    let mut memory = Draft::open(checkout.text_file(folder.join(PROJECT_MEMORY))?, "# Project Memory", &sections)?;
    keep_goals_and_blockers(&mut memory.managed, context)?;
    memory.managed.keep(Some(Section::Conventions), "rules", &list(&context.rules))?;
    memory.managed.keep(Some(Section::Discoveries), "discoveries", &list(&context.discoveries))?;

    let mut decisions = Draft::open(checkout.text_file(folder.join(CODING_DECISIONS))?, "# Coding Decisions", &[])?;
    keep_decisions(&mut decisions.managed, timeline, context)?;

    let mut pending = Draft::open(checkout.text_file(folder.join(PENDING_WORK))?, "# Pending Work", &[])?;
    pending.managed.keep(Some(Section::Pending), "pending", &by_priority(context))?;

    let mut log = Draft::open(checkout.text_file(folder.join(SESSION_HISTORY))?, "# Session History", &[])?;
    journal::update(&mut log.managed, timeline, &context.sessions, Start::RecentSessions, 2)?;

    let architecture = Draft::open(checkout.text_file(folder.join(ARCHITECTURE))?, ARCHITECTURE_OPENING, &[])?;
    Ok(vec![memory, decisions, pending, log, architecture])
}

/// Writes a block for each decision. The block of a superseded decision stays, and shows that status.
fn keep_decisions(managed: &mut ManagedMarkdown, timeline: &Timeline, context: &Context) -> Result<()> {
    let name = |decision: &Event| format!("decision-{}", ids::short(&decision.id));
    let mut wanted: HashSet<_> = managed.blocks()?.iter().map(|block| block.name.to_owned()).collect();
    let current = context.decisions.iter().filter(|decision| decision.detail.source.is_none());
    wanted.extend(current.take(MOST_DECISIONS).map(name));
    let decisions = timeline.events.iter().filter(|event| event.kind == EventKind::Decision);
    for decision in decisions.filter(|decision| wanted.contains(&name(decision))) {
        managed.keep(None, &name(decision), &record(decision))?;
    }
    Ok(())
}

fn record(decision: &Event) -> String {
    let title = text::clip(&phrases::said(decision), LONGEST_HEADING);
    let session = decision.session.as_deref().map(|id| format!("session {}", ids::short(id)));
    let source: Vec<_> =
        [Some(decision.author.to_string()), decision.tool.clone(), session].into_iter().flatten().collect();
    let fields = [
        ("Question", decision.detail.question.clone()),
        ("Decision", Some(decision.text.clone()).filter(|whole| *whole != title)),
        ("Reason", decision.detail.reason.clone()),
        ("Alternative", decision.detail.rejected.clone()),
        ("Status", decision.status.filter(|status| *status != Status::Current).map(|status| status.to_string())),
        ("Source", Some(source.join(", "))),
    ];
    let known = fields.iter().filter_map(|(label, value)| Some(item(&format!("{label}: {}", value.as_ref()?))));
    heading(2, &format!("{}: {title}", dates::day(decision.at))) + &known.collect::<String>()
}

fn by_priority(context: &Context) -> String {
    let latest = context.sessions.first().map_or(0, |session| session.updated_at.millis());
    let mut seen = HashSet::new();
    let urgent = context.blockers.iter().chain(&context.bugs).chain(&context.next_action);
    let high: Vec<_> = urgent.filter(|event| seen.insert(&event.id)).collect();
    let todos = context.todos.iter().filter(|todo| !seen.contains(&todo.id));
    let (old, recent): (Vec<_>, Vec<_>) = todos.partition(|todo| latest - todo.at.millis() > OLD_TODO_MILLIS);
    let groups = [("High", list(high)), ("Medium", list(recent)), ("Low", list(old))];
    let filled = groups.iter().filter(|(_, items)| !items.is_empty());
    filled.map(|(name, items)| heading(2, &format!("{name} priority")) + items).collect::<Vec<_>>().join("\n")
}
