//! The latest pieces of work: what was asked for, and what came of it.

use std::collections::HashMap;

use schema::{Event, EventKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::focus::Focus;
use crate::recall::events::{Item, Role};

/// How many pieces of work a context has, and how many commits of each.
const MOST_PIECES: usize = 16;
const MOST_COMMITS: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct Work {
    /// The request, with its status and the address of its pull request.
    pub goal: Event,
    /// How the agent's closing reply began.
    pub outcome: Option<Event>,
    /// How many edits it made.
    pub edits: usize,
    /// The latest, oldest first.
    pub commits: Vec<Event>,
    /// The last test run.
    pub tests: Option<Event>,
    /// The ids of its decisions, changes and discoveries that still hold, the person's corrections included. Oldest first.
    pub decisions: Vec<String>,
}

/// Newest first.
pub fn pieces(items: &[Item], focus: &Focus) -> Vec<Work> {
    let is_request = |item: &&Item| item.event.kind == EventKind::Goal && item.event.detail.source.is_none();
    let is_dismissed = |item: &Item| item.event.cause.as_ref().is_some_and(|cause| cause.starts_with("dismissed"));
    let goals = items.iter().rev().filter(is_request).filter(|goal| !focus.is_minor(goal) && !is_dismissed(goal));
    let piece = |goal: &Item| Work {
        goal: goal.event.clone(),
        outcome: None,
        edits: 0,
        commits: Vec::new(),
        tests: None,
        decisions: Vec::new(),
    };
    let goals: Vec<_> = goals.take(MOST_PIECES).collect();
    let mut pieces: Vec<_> = goals.iter().map(|goal| piece(goal)).collect();
    let by_goal: HashMap<_, _> = goals.iter().map(|goal| &goal.event.id).zip(0..).collect();
    // What was said before a session's first request belongs to that request.
    let by_session: HashMap<_, _> = goals.iter().map(|goal| &goal.owner).zip(0..).collect();
    for item in items.iter().filter(|item| item.stands() && item.role != Role::Note && !item.is_recorded()) {
        let number = item.goal.as_ref().map_or_else(|| by_session.get(&item.owner), |goal| by_goal.get(goal));
        let Some(piece) = number.map(|number: &usize| &mut pieces[*number]) else { continue };
        match item.event.kind {
            EventKind::Checkpoint if !item.is_report() => piece.outcome = Some(item.event.clone()),
            EventKind::FileChange => piece.edits += 1,
            EventKind::Commit => piece.commits.push(item.event.clone()),
            EventKind::TestResult => piece.tests = Some(item.event.clone()),
            EventKind::Decision | EventKind::Discovery | EventKind::Checkpoint => {
                piece.decisions.push(item.event.id.clone())
            }
            _ => {}
        }
    }
    for Work { commits, .. } in &mut pieces {
        commits.drain(..commits.len().saturating_sub(MOST_COMMITS));
    }
    pieces
}
