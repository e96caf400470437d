//! A project's history at a glance, from one pass over its events.

use std::collections::{BTreeMap, HashSet};

use jiff::tz::TimeZone;
use schema::{Event, EventKind, SessionNumber, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Project, Snapshot};
use crate::base::dates;
use crate::base::error::Result;
use crate::recall::activity::Activity;
use crate::recall::events;
use crate::store::catalog::Filter;
use crate::store::recorded::{self, Resolution};
use crate::store::rollups::{self, Rollup, Sought};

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
        let (rollup, resolutions) = (rollups::all(archive)?.remove(&project.key), recorded::resolutions(archive)?);
        let older = rollup.as_ref().map(|rollup| self.older_sessions(rollup, &resolutions)).transpose()?;
        let events = events::of_project(archive, catalog, &project, older.unwrap_or_default())?;
        let newest = |wanted: &dyn Fn(&Event) -> bool| {
            events.iter().rev().filter(|event| wanted(event)).take(LONGEST_LIST).cloned().collect()
        };
        let resolved: HashSet<_> = resolutions.into_iter().map(|verdict| verdict.event).collect();
        let is_closed = |event: &Event| match event.kind {
            EventKind::Goal | EventKind::Checkpoint | EventKind::Discovery => {
                event.status == Some(Status::Superseded) && resolved.contains(&event.id)
            }
            kind => kind.is_work() && event.status != Some(Status::Open),
        };
        let activity = self.activity(&project, rollup.as_ref(), &events, &dates::zone(zone))?;
        let files = activity.most_changed(LONGEST_LIST).into_iter();
        Ok(Overview {
            sessions: catalog.count(archive, &Filter::of_project(&project.key))?,
            project: project.root,
            decisions: newest(&|event| matches!(event.kind, EventKind::Decision | EventKind::Rule)),
            open: newest(&|event| event.kind.is_work() && event.status == Some(Status::Open)),
            closed: newest(&is_closed),
            tests: newest(&|event| event.kind == EventKind::TestResult),
            files: files.map(|(path, changes)| ChangedFile { path, changes }).collect(),
            days: activity.days.into_iter().map(|(day, tools)| Day { day, tools }).collect(),
        })
    }

    /// The rolled-up sessions that may have an event for one of the lists.
    fn older_sessions(&self, rollup: &Rollup, resolutions: &[Resolution]) -> Result<Vec<SessionNumber>> {
        let work: Vec<_> = EventKind::ALL.iter().copied().filter(|kind| kind.is_work()).collect();
        let lists = [
            (&[EventKind::Decision, EventKind::Rule][..], None),
            (&work, Some(true)),
            (&work, Some(false)),
            (&[EventKind::TestResult], None),
        ];
        let mut numbers = Vec::new();
        for (kinds, stands) in lists {
            let sought = Sought { kinds, stands, since: None, until: None };
            numbers
                .extend(rollup.newest(&self.archive.db, &sought, LONGEST_LIST)?.into_iter().map(|(number, _)| number));
        }
        for id in resolutions.iter().rev().take(LONGEST_LIST).filter_map(|resolution| resolution.session.as_deref()) {
            numbers.extend(self.catalog.fetch(&self.archive, id)?.and_then(|session| session.root));
        }
        Ok(numbers)
    }

    /// `events` include those of all recent sessions.
    fn activity(
        &self,
        project: &Project,
        rollup: Option<&Rollup>,
        events: &[Event],
        zone: &TimeZone,
    ) -> Result<Activity> {
        let Self { archive, catalog, .. } = self;
        let (mut activity, mut since) = (Activity::default(), rollup.map(|rollup| rollup.until));
        if let Some(rollup) = rollup {
            let (stored, masker): (Activity, _) =
                (serde_json::from_str(&rollup.activity(&archive.db)?)?, archive.row_masker()?);
            let files = stored.files.into_iter().map(|(path, changes)| (masker.text(path).into(), changes)).collect();
            activity = Activity { files, ..stored };
        }
        let is_recent = |event: &&Event| {
            let top = event.session.as_deref().and_then(|id| catalog.root_session(catalog.get(id)?));
            top.is_none_or(|top| Some(top.updated_at) >= since)
        };
        activity.add_edits(catalog, events.iter().filter(is_recent));
        if activity.zone.as_deref() != zone.iana_name() {
            (activity.days, since) = Default::default();
        }
        let sessions = catalog.select(archive, &Filter { since, ..Filter::of_project(&project.key) })?;
        activity.add_messages(archive, &sessions, zone)?;
        Ok(activity)
    }
}
