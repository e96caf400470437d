//! A project's history at a glance, from one pass over its events.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use schema::{Event, EventKind, Status, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::parameters::{self, LARGEST_PAGE};
use super::projects::InProject;
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::place::Place;
use crate::project::spelling;
use crate::web::failure::Answer;
use crate::web::route::{Call, Nothing};
use crate::{dates, events};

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
    /// In the server's time zone, such as `2026-03-01`.
    day: String,
    /// How many messages each tool has that day.
    tools: BTreeMap<String, u32>,
}

pub fn of_project(call: &Call, scope: InProject, _: Nothing) -> Answer<Overview> {
    let (archive, catalog) = call.open()?;
    let project = parameters::project(&scope.project, &archive, &catalog)?;
    let events = events::of_project(&archive, &catalog, &project)?;
    let newest = |wanted: fn(&Event) -> bool| {
        events.iter().rev().filter(|event| wanted(event)).take(LARGEST_PAGE).cloned().collect()
    };
    let sessions: Vec<_> = catalog.listed().filter(|session| session.is_in(&project)).collect();
    Ok(Overview {
        project: project.root,
        sessions: sessions.len(),
        decisions: newest(|event| matches!(event.kind, EventKind::Decision | EventKind::Rule)),
        open: newest(|event| event.kind.is_work() && event.status == Some(Status::Open)),
        closed: newest(|event| event.kind.is_work() && event.status != Some(Status::Open)),
        tests: newest(|event| event.kind == EventKind::TestResult),
        files: changed_files(&events, &catalog),
        days: days(&archive, &sessions)?,
    })
}

fn changed_files(events: &[Event], catalog: &Catalog) -> Vec<ChangedFile> {
    let mut counts = BTreeMap::<String, usize>::new();
    for event in events.iter().filter(|event| event.kind == EventKind::FileChange) {
        let path = spelling::folder(event.detail.path.as_deref().unwrap_or(&event.text));
        let session = event.session.as_deref().and_then(|id| catalog.get(id));
        // A worktree's copy of a file counts as the file.
        let folders = session.into_iter().flat_map(|session| [&session.cwd, &session.project]).flatten();
        let inside =
            folders.filter_map(|folder| path.strip_prefix(&spelling::folder(folder))?.strip_prefix('/')).next();
        *counts.entry(inside.unwrap_or(&path).to_owned()).or_default() += 1;
    }
    let mut files: Vec<_> = counts.into_iter().map(|(path, changes)| ChangedFile { path, changes }).collect();
    files.sort_by_key(|file| Reverse(file.changes));
    files.truncate(LARGEST_PAGE);
    files
}

fn days(archive: &Archive, sessions: &[&Session]) -> Result<Vec<Day>> {
    let mut days = BTreeMap::<String, BTreeMap<String, u32>>::new();
    let mut times = archive.db.prepare("SELECT place, at FROM entries WHERE place BETWEEN ? AND ?")?;
    for session in sessions {
        let mut add = |day: String, messages| {
            *days.entry(day).or_default().entry(session.tool.clone()).or_default() += messages;
        };
        // Most sessions lie within one day, and need not be read.
        if dates::day(session.started_at) == dates::day(session.updated_at) {
            add(dates::day(session.started_at), session.messages);
            continue;
        }
        let span = Place::span(session.number, 1);
        for row in times.query_map([span.start(), span.end()], |row| <(i64, Time)>::try_from(row))? {
            let (place, at) = row?;
            if Place(place).kind() != Some(schema::Kind::Injected) {
                add(dates::day(at), 1);
            }
        }
    }
    Ok(days.into_iter().map(|(day, tools)| Day { day, tools }).collect())
}
