//! A project's history at a glance, from one pass over its events.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use jiff::tz::TimeZone;
use schema::{Event, EventKind, Kind, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Project, Session, Snapshot};
use crate::base::error::Result;
use crate::base::{dates, normalize};
use crate::recall::events;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
use crate::store::messages::write::fingerprints;
use crate::store::recorded;

/// The most items in a list of events or files: what `Overview` calls a page.
const LONGEST_LIST: usize = 500;

/// Lists of events are newest first. No list but `days` is longer than a page.
#[derive(Serialize, JsonSchema)]
pub struct Overview {
    /// The project's root folder.
    project: String,
    sessions: usize,
    /// Decisions and rules, superseded ones included.
    decisions: Vec<Event>,
    /// TODOs, bugs, blockers and next actions.
    open: Vec<Event>,
    /// Those that are no longer open, and the goals, states and discoveries that were dismissed.
    closed: Vec<Event>,
    tests: Vec<Event>,
    /// Most often changed first.
    files: Vec<ChangedFile>,
    /// Oldest first.
    days: Vec<Day>,
}

#[derive(Serialize, JsonSchema)]
struct ChangedFile {
    /// Relative to the project, where it is inside.
    path: String,
    changes: usize,
}

#[derive(Serialize, JsonSchema)]
struct Day {
    /// Such as `2026-03-01`.
    day: String,
    /// How many messages each tool has that day.
    tools: BTreeMap<String, u32>,
}

impl Snapshot {
    /// `zone` names the time zone whose days are counted.
    pub fn overview(&self, project: Project, zone: Option<&str>) -> Result<Overview> {
        let Self { archive, catalog, .. } = self;
        let events = events::of_project(archive, catalog, &project)?;
        let newest = |wanted: &dyn Fn(&Event) -> bool| {
            events.iter().rev().filter(|event| wanted(event)).take(LONGEST_LIST).cloned().collect()
        };
        let resolved: HashSet<_> = recorded::resolutions(archive)?.into_iter().map(|verdict| verdict.event).collect();
        let is_closed = |event: &Event| match event.kind {
            EventKind::Goal | EventKind::Checkpoint | EventKind::Discovery => {
                event.status == Some(Status::Superseded) && resolved.contains(&event.id)
            }
            kind => kind.is_work() && event.status != Some(Status::Open),
        };
        let sessions: Vec<_> = catalog.top_level().filter(|session| session.is_in(&project)).collect();
        Ok(Overview {
            project: project.root,
            sessions: sessions.len(),
            decisions: newest(&|event| matches!(event.kind, EventKind::Decision | EventKind::Rule)),
            open: newest(&|event| event.kind.is_work() && event.status == Some(Status::Open)),
            closed: newest(&is_closed),
            tests: newest(&|event| event.kind == EventKind::TestResult),
            files: changed_files(&events, catalog),
            days: days(archive, &sessions, &dates::zone(zone))?,
        })
    }
}

fn changed_files(events: &[Event], catalog: &Catalog) -> Vec<ChangedFile> {
    let mut counts = BTreeMap::<String, usize>::new();
    for event in events.iter().filter(|event| event.kind == EventKind::FileChange && !event.is_rewound_edit()) {
        let path = normalize::folder(event.detail.path.as_deref().unwrap_or(&event.text));
        let session = event.session.as_deref().and_then(|id| catalog.get(id));
        // A worktree's copy of a file counts as the file.
        let folders = session.into_iter().flat_map(|session| [&session.cwd, &session.project]).flatten();
        let inside =
            folders.filter_map(|folder| path.strip_prefix(&normalize::folder(folder))?.strip_prefix('/')).next();
        *counts.entry(inside.unwrap_or(&path).to_owned()).or_default() += 1;
    }
    let mut files: Vec<_> = counts.into_iter().map(|(path, changes)| ChangedFile { path, changes }).collect();
    files.sort_by_key(|file| Reverse(file.changes));
    files.truncate(LONGEST_LIST);
    files
}

fn days(archive: &Archive, sessions: &[&Session], zone: &TimeZone) -> Result<Vec<Day>> {
    let day = |time| dates::day_in(time, zone);
    let mut days = BTreeMap::<String, BTreeMap<String, u32>>::new();
    for session in sessions {
        let mut add = |day: String, messages| {
            *days.entry(day).or_default().entry(session.tool.clone()).or_default() += messages;
        };
        // Most sessions lie within one day, and need not be read.
        if day(session.started_at) == day(session.updated_at) {
            add(day(session.started_at), session.messages);
            continue;
        }
        // Fingerprints give each message's time without reading its text.
        for (row_id, message) in fingerprints(&archive.db, session.number)? {
            if row_id.kind() != Some(Kind::Injected) {
                add(day(message.at), 1);
            }
        }
    }
    Ok(days.into_iter().map(|(day, tools)| Day { day, tools }).collect())
}
