//! Chooses the items at the top of a context: the goal, the state, the next action and the test results.

use std::collections::HashSet;

use schema::{EventKind, Status};

use super::focus::Focus;
use super::rank;
use crate::recall::events::{Item, Role};

/// After more than this many working sessions, a todo list no longer says what comes next.
const RECENT: usize = 2;

/// The last of the items that are best placed to speak for the project.
fn foremost<'a>(items: impl Iterator<Item = &'a Item>, focus: &Focus) -> Option<&'a Item> {
    items.max_by_key(|item| {
        let goes_on = focus.is_continued && focus.is_lead(item);
        (goes_on, item.event.detail.source.is_none(), !focus.is_minor(item), focus.is_here(item))
    })
}

/// The goal that the leading session worked on last, unless one was recorded since.
pub fn goal<'a>(items: &'a [Item], focus: &Focus) -> Option<&'a Item> {
    let goals =
        || items.iter().filter(|it| it.event.kind == EventKind::Goal && it.event.status != Some(Status::Superseded));
    let pursued = items.iter().rev().filter(|item| focus.is_lead(item)).find_map(|item| match item.event.kind {
        EventKind::Goal => Some(&item.event.id),
        _ => item.goal.as_ref(),
    });
    let latest = foremost(goals(), focus)?;
    goals().rfind(|goal| Some(&goal.event.id) == pursued).filter(|_| !latest.is_recorded()).or(Some(latest))
}

/// How the last work ended. A checkpoint replaces the closing words of its session, unless files changed after it.
pub fn state<'a>(items: &'a [Item], focus: &Focus) -> Option<&'a Item> {
    let states = || items.iter().filter(|item| item.event.kind == EventKind::Checkpoint && !item.event.detail.guessed);
    let own = states().rfind(|state| focus.is_lead(state));
    let latest = foremost(states(), focus).filter(|latest| latest.is_recorded() || own.is_none()).or(own)?;
    let last_edit = items.iter().rfind(|item| item.event.kind == EventKind::FileChange && focus.is_here(item));
    let recorded = states().rfind(|item| item.is_recorded() && item.owner == latest.owner);
    recorded.filter(|recorded| last_edit.is_none_or(|edit| edit.event.at <= recorded.event.at)).or(Some(latest))
}

/// What the latest work proposed, else the first thing on its list, else the best that anything earlier left.
pub fn next_action<'a>(items: &'a [Item], focus: &Focus) -> Option<&'a Item> {
    let is_action = |item: &&Item| matches!(item.event.kind, EventKind::NextAction | EventKind::Todo);
    let open = || items.iter().filter(is_action).filter(|item| item.role != Role::Note);
    let lead_start = focus.lead.map(|lead| lead.started_at);
    let is_current = |item: &&Item| {
        let is_recorded_here = item.is_recorded() && item.event.detail.source.is_none() && focus.is_here(item);
        focus.is_lead(item) || is_recorded_here && Some(item.event.at) >= lead_start
    };
    let proposed = open().filter(is_current).filter(|item| item.event.kind == EventKind::NextAction);
    let listed = || open().filter(is_current).find(|item| item.role == Role::Listed || item.is_recorded());
    let best = || open().rev().max_by_key(|item| (is_due(item, focus), focus.is_here(item), rank::worth(item, focus)));
    proposed.max_by_key(|item| item.is_recorded()).or_else(listed).or_else(best)
}

/// Whether a newcomer should start on the item. A mere remark on what was not done is not due.
pub fn is_due(item: &Item, focus: &Focus) -> bool {
    match item.role {
        _ if item.is_recorded() => true,
        Role::Listed if focus.is_lead(item) => true,
        Role::Listed => {
            focus.sessions_since(item) <= RECENT && rank::weeks_old(item, focus) == 0 && !rank::is_routine(item)
        }
        Role::Proposal | Role::AwaitsCommit => focus.is_lead(item),
        _ => focus.is_lead(item) && item.event.kind == EventKind::NextAction,
    }
}

/// The latest run of each command, newest first.
pub fn tests(items: &[Item]) -> impl Iterator<Item = &Item> {
    let mut commands = HashSet::new();
    let runs = items.iter().rev().filter(|item| item.event.kind == EventKind::TestResult);
    runs.filter(move |run| commands.insert((&run.event.text, &run.branch)))
}
