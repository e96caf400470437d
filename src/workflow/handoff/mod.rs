//! Where a project's work stands, for the person or agent who takes it over.

pub mod folder;
mod journal;
pub mod managed;
pub mod markdown;
mod phrases;
mod summary;
pub mod work;
pub mod write;

use std::collections::HashSet;

use schema::{Event, EventKind, Origin, Outcome, Status};
use serde::Serialize;
use work::{Timeline, Work};

use crate::base::error::Result;
use crate::recall::context::Context;
use crate::store::catalog::Session;
use crate::store::recorded;

/// How many unfinished and how many finished goals the table has.
const OPEN_GOALS: usize = 6;
const DONE_GOALS: usize = 3;

#[derive(Serialize)]
pub struct Handoff {
    pub project: String,
    pub status: WorkStatus,
    /// The latest session that did any work, and what it did.
    pub session: Option<Session>,
    pub work: Work,
    /// Where work stopped: the last stated state of the work, or else the session's last message.
    pub stopped: Option<String>,
    pub next_step: Option<Event>,
    /// Blockers, bugs, rules and decisions: the newest few of each.
    pub critical: Vec<Event>,
    pub goals: Vec<Goal>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkStatus {
    Blocked,
    TestsFailing,
    /// The last request got no answer.
    Interrupted,
    InProgress,
    Done,
}

#[derive(Serialize)]
pub struct Goal {
    pub progress: Stage,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    InProgress,
    New,
    Stalled,
    Done,
}

impl WorkStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::TestsFailing => "tests failing",
            Self::Interrupted => "interrupted",
            Self::InProgress => "in progress",
            Self::Done => "nothing left open",
        }
    }

    fn of(context: &Context, work: &Work, is_blocked: bool) -> Self {
        let last_run = context.tests.first().and_then(|run| run.detail.outcome);
        let open = [&context.goals, &context.bugs, &context.blockers];
        if is_blocked {
            Self::Blocked
        } else if last_run == Some(Outcome::Fail) {
            Self::TestsFailing
        } else if work.unanswered {
            Self::Interrupted
        } else if context.next_action.is_some() || open.iter().any(|events| !events.is_empty()) {
            Self::InProgress
        } else {
            Self::Done
        }
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::InProgress => "in progress",
            Self::New => "new",
            Self::Stalled => "stalled",
            Self::Done => "done",
        }
    }
}

impl Handoff {
    /// `timeline` is that of the context's project.
    pub fn new(timeline: &Timeline, context: &Context) -> Result<Self> {
        let session = work::working(&context.sessions).first().copied().cloned();
        let work = session.as_ref().map(|session| timeline.work(session, ..)).transpose()?.unwrap_or_default();
        let state = context.state.as_ref().filter(|state| !work.unanswered && !recorded::saved_files(state));
        let newest = [(&context.blockers, 3), (&context.bugs, 2), (&context.rules, 3), (&context.decisions, 3)];
        // A blocker derived from an earlier session does not count, since work went on after it.
        let still_blocks = |blocker: &Event| {
            blocker.origin == Origin::Recorded
                || session.as_ref().is_some_and(|latest| timeline.belongs_to(blocker, latest))
        };
        Ok(Self {
            project: context.project.clone().unwrap_or_default(),
            status: WorkStatus::of(context, &work, context.blockers.iter().any(still_blocks)),
            stopped: state.map(|state| state.text.clone()).or_else(|| phrases::last_words(&work)),
            next_step: context.next_action.iter().chain(&context.blockers).chain(&context.bugs).next().cloned(),
            critical: newest.into_iter().flat_map(|(events, most)| events.iter().take(most)).cloned().collect(),
            goals: goals(timeline, context),
            session,
            work,
        })
    }
}

/// Unfinished goals first, and newest first within each group.
fn goals(timeline: &Timeline, context: &Context) -> Vec<Goal> {
    let is_done = |event: &&Event| event.kind == EventKind::Goal && event.status == Some(Status::Done);
    let done = timeline.events.iter().rev().filter(is_done).take(DONE_GOALS);
    let mut seen = HashSet::new();
    let all = context.goals.iter().take(OPEN_GOALS).chain(done).filter(|goal| seen.insert(goal.text.to_lowercase()));
    all.map(|goal| Goal { progress: progress(timeline, goal), event: goal.clone() }).collect()
}

/// A goal is new until a file is changed or a commit made after it.
fn progress(timeline: &Timeline, goal: &Event) -> Stage {
    let is_work_on_it = |event: &Event| {
        matches!(event.kind, EventKind::FileChange | EventKind::Commit)
            && !event.is_rewound_edit()
            && event.at >= goal.at
    };
    match goal.status {
        Some(Status::Done) => Stage::Done,
        Some(Status::Stalled) => Stage::Stalled,
        _ if goal.text.to_uppercase().contains(phrases::STALLED) => Stage::Stalled,
        // The date of a goal in a memory file is mostly just the file's, and the person calls the goal active.
        _ if goal.detail.source.is_some() || timeline.events.iter().any(is_work_on_it) => Stage::InProgress,
        _ => Stage::New,
    }
}
