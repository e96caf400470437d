//! What was asked, finished, committed and left open in a period, by project.

mod markdown;
mod period;

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use schema::{Event, EventKind, Kind, Status, Time};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::dates;
use crate::base::error::Result;
use crate::recall::event_projects::EventProjects;
use crate::recall::events;
use crate::recall::filter::Filter;
use crate::recall::usage::{self, By};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, NamedProject, Session};
use crate::store::messages::write::fingerprints;

/// How far, in milliseconds, before the latest prompt earlier ones are looked for. It spans a weekend and its Friday.
const RECENT: i64 = 4 * 24 * 60 * 60 * 1000;

#[derive(Serialize, JsonSchema)]
pub struct Report {
    pub since: Option<Time>,
    /// The first instant that is left out.
    pub until: Option<Time>,
    /// Most sessions first.
    pub projects: Vec<ProjectReport>,
    /// In US dollars, at API prices.
    pub cost: Option<f64>,
    /// The models that `cost` leaves out.
    pub unpriced: BTreeSet<String>,
    pub markdown: String,
}

/// Lists are oldest first, and statuses are today's.
#[derive(Default, Serialize, JsonSchema)]
pub struct ProjectReport {
    /// Its root folder. `None` for the sessions whose logs name no folder.
    pub project: Option<String>,
    pub name: String,
    pub sessions: usize,
    /// The goals that were set in the period, or worked on in it.
    pub asked: Vec<Event>,
    /// Those goals that are done. With no goal in the period, the work items that are.
    pub finished: Vec<Event>,
    pub commits: Vec<Event>,
    /// The TODOs, bugs, blockers and next actions that came up and are still open.
    pub open: Vec<Event>,
    pub cost: Option<f64>,
}

pub fn report(archive: &Archive, catalog: &Catalog, mut filter: Filter) -> Result<Report> {
    if filter.since.is_none() && filter.until.is_none() {
        let day =
            period::last_working_day(recent_prompts(archive, catalog, &filter)?.into_iter(), &ZonedDateTime::now());
        (filter.since, filter.until) = day.map(|day| (day.start, day.end)).unzip();
    }
    let mut sessions = Vec::new();
    for session in catalog.select(archive, &filter)? {
        // A session that began before the period and was resumed after it may have been idle throughout.
        let is_inside = filter.covers(session.started_at) || filter.covers(session.updated_at);
        if is_inside || fingerprints(&archive.db, session.number)?.iter().any(|(_, message)| filter.covers(message.at))
        {
            sessions.push(session);
        }
    }
    let mut projects = Projects::default();
    sessions
        .iter()
        .for_each(|session| projects.of(session.project_key.as_deref(), session.project.as_deref()).sessions += 1);
    let owners = EventProjects::load(archive, catalog)?;
    for event in events_in(archive, catalog, &filter, &sessions)? {
        projects.of(owners.key(&event), owners.root(&event)).add(event);
    }
    let usage = usage::usage(archive, catalog, &filter, &[By::Project], &TimeZone::system())?;
    let mut projects = projects.named(catalog.named_projects(archive)?);
    for project in &mut projects {
        let is_own = |row: &&usage::UsageGroup| {
            project.project.is_none() && row.keys["project"].is_none() || row.labels[0] == project.name
        };
        project.cost = usage.rows.iter().find(is_own).and_then(|row| row.totals.cost);
        if !project.asked.is_empty() {
            project.finished.retain(|event| event.kind == EventKind::Goal);
        }
    }
    let (since, until) = (filter.since, filter.until);
    let report =
        Report { since, until, projects, cost: usage.total.cost, unpriced: usage.unpriced, markdown: String::new() };
    Ok(Report { markdown: markdown::render(&report), ..report })
}

/// The times of the person's prompts on their last few days of work before today.
fn recent_prompts(archive: &Archive, catalog: &Catalog, filter: &Filter) -> Result<Vec<Time>> {
    let (today, mut times, mut latest) = (dates::start_of("today")?, Vec::new(), Time::default());
    for session in catalog.select(archive, filter)?.into_iter().filter(|session| !session.automated) {
        if session.updated_at.millis() < latest.millis() - RECENT {
            break;
        }
        let prompts = fingerprints(&archive.db, session.number)?
            .into_iter()
            .filter(|(row_id, _)| row_id.kind() == Some(Kind::User));
        for at in prompts.map(|(_, prompt)| prompt.at).filter(|at| *at < today) {
            latest = latest.max(at);
            times.push(at);
        }
    }
    Ok(times)
}

/// The period's events, oldest first, with the earlier goals that its edits and commits served.
fn events_in(archive: &Archive, catalog: &Catalog, filter: &Filter, sessions: &[&Session]) -> Result<Vec<Event>> {
    let listed = |kind: &EventKind| {
        kind.is_work() || matches!(kind, EventKind::Goal | EventKind::Commit | EventKind::FileChange)
    };
    let mut request = events::Request {
        filter: filter.clone(),
        kinds: EventKind::ALL.iter().copied().filter(listed).collect(),
        ..Default::default()
    };
    request.filter.since =
        filter.since.map(|since| sessions.iter().map(|session| session.started_at).fold(since, Time::min));
    let top = |event: &Event| catalog.root_session(catalog.get(event.session.as_deref()?)?);
    let (mut events, mut earlier_goals, mut seen) = (Vec::new(), HashMap::new(), HashSet::new());
    for event in events::select(archive, catalog, &request)? {
        let session = top(&event);
        if event.kind == EventKind::Goal && session.is_some_and(|session| session.automated) {
            continue;
        }
        let number = session.map(|session| session.number);
        match (event.kind, filter.covers(event.at)) {
            (EventKind::Goal, false) => drop(earlier_goals.insert(number, event.clone())),
            (EventKind::Goal, true) => drop(earlier_goals.remove(&number)),
            (EventKind::FileChange | EventKind::Commit, true) => events.extend(earlier_goals.remove(&number)),
            _ => {}
        }
        // An amended commit and a repeated request would be listed twice.
        let key = (event.kind, session.map(|session| &session.project_key), event.text.clone());
        if filter.covers(event.at) && event.kind != EventKind::FileChange {
            if !seen.insert(key.clone()) {
                events.retain(|other| {
                    (other.kind, top(other).map(|session| &session.project_key), &other.text) != (key.0, key.1, &key.2)
                });
            }
            events.push(event);
        }
    }
    Ok(events)
}

impl ProjectReport {
    fn add(&mut self, event: Event) {
        self.finished.extend((event.status == Some(Status::Done)).then(|| event.clone()));
        match event.kind {
            EventKind::Goal => self.asked.push(event),
            EventKind::Commit => self.commits.push(event),
            _ => self.open.extend((event.status == Some(Status::Open)).then_some(event)),
        }
    }
}

#[derive(Default)]
struct Projects {
    by_key: HashMap<Option<String>, ProjectReport>,
}

impl Projects {
    fn of(&mut self, key: Option<&str>, root: Option<&str>) -> &mut ProjectReport {
        self.by_key.entry(key.map(str::to_owned)).or_insert_with(|| {
            let name = root.and_then(|root| root.rsplit('/').next()).unwrap_or("No project").to_owned();
            ProjectReport { project: root.map(str::to_owned), name, ..ProjectReport::default() }
        })
    }

    /// With the names that `projects` prints.
    fn named(mut self, known: Vec<NamedProject>) -> Vec<ProjectReport> {
        for known in known {
            if let Some(project) = self.by_key.get_mut(&Some(known.key)) {
                project.name = known.name;
            }
        }
        let mut projects: Vec<_> = self.by_key.into_values().collect();
        projects.sort_by(|a, b| (b.sessions, &a.name).cmp(&(a.sessions, &b.name)));
        projects
    }
}
