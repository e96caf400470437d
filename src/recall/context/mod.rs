//! What someone who takes over a project needs to know.

mod budget;
mod caveats;
mod curated;
mod files;
mod focus;
mod gather;
mod markdown;
mod merged;
mod outcomes;
mod precedence;
mod rank;
mod repeats;
mod repository;
mod summary;
mod work;

use std::collections::HashMap;
use std::path::Path;

pub use files::within_project;
use focus::Focus;
use gather::Gathered;
pub use precedence::Conflict;
pub use repository::Repository;
use schema::{Author, Event, EventKind};
use schemars::JsonSchema;
use serde::Serialize;
pub use work::Work;

use crate::base::error::Result;
use crate::base::ids;
use crate::extract::facts::Score;
use crate::recall::events::{Item, Role};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};

/// The size of a context in bytes, unless another is asked for. Clients cut start-up text that is much longer.
pub const BUDGET: usize = 6000;

/// The most entries of a list, of the test results, and of the sessions.
const LONGEST_LIST: usize = 50;
const MOST_TESTS: usize = 5;
const MOST_SESSIONS: usize = 20;

/// The kinds that have a list, besides those of open work.
const LISTED: [EventKind; 4] = [EventKind::Goal, EventKind::Rule, EventKind::Decision, EventKind::Discovery];

pub struct Request<'a> {
    /// Any folder of the project. Where `sessions` are named, their project is taken instead.
    pub folder: &'a Path,
    /// If any are named, the context is built from these alone.
    pub sessions: &'a [&'a Session],
    /// The id of a session to leave out, such as the caller's own. What it recorded stays in.
    pub without: Option<&'a str>,
    /// The caller's own session, where that goes on after a compaction or a resume.
    pub continued: Option<&'a Session>,
    /// Whether a large project's older sessions are left out while it has no rollup, as reading them takes seconds.
    pub is_hurried: bool,
}

impl<'a> Request<'a> {
    /// For the whole project that a folder belongs to.
    pub fn of(folder: &'a Path) -> Self {
        Self { folder, sessions: &[], without: None, continued: None, is_hurried: false }
    }
}

/// Lists are newest first.
#[derive(Default, Serialize, JsonSchema)]
pub struct Context {
    /// The project's root folder. `None` for a session whose log names no folder.
    pub project: Option<String>,
    /// Whether the project is known to be a repository.
    pub certain: bool,
    /// The repository as it is now, if it is on this machine.
    pub repository: Option<Repository>,
    pub goal: Option<Event>,
    pub state: Option<Event>,
    pub next_action: Option<Event>,
    /// Whether a newcomer should start on `next_action`. If not, it is only the best of the open work.
    pub next_is_due: bool,
    /// The latest pieces of work.
    pub work: Vec<Work>,
    pub goals: Vec<Event>,
    pub rules: Vec<Event>,
    pub decisions: Vec<Event>,
    pub discoveries: Vec<Event>,
    /// What turns changed, where their replies state no decision. Their kind is `checkpoint`.
    pub changes: Vec<Event>,
    /// With the next actions that earlier sessions left open.
    pub todos: Vec<Event>,
    pub bugs: Vec<Event>,
    pub blockers: Vec<Event>,
    pub conflicts: Vec<Conflict>,
    pub files: Vec<Event>,
    pub tests: Vec<Event>,
    pub sessions: Vec<Session>,
    /// How many sessions the project has, or how many were named.
    pub total_sessions: usize,
    /// The id of the session that leads.
    pub lead: Option<String>,
    /// Where sessions are named: their less certain statements, oldest first.
    #[serde(skip)]
    notes: Vec<Event>,
    /// The kind of each item for which its list had no room.
    #[serde(skip)]
    unlisted: Vec<EventKind>,
    /// By the id of a statement or a plan, that of the report of what came of it.
    #[serde(skip)]
    outcomes: HashMap<String, String>,
    /// By the id of an event.
    #[serde(skip)]
    worth: HashMap<String, Score>,
}

pub fn build(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Context> {
    let Gathered { project, sessions, total_sessions, mut items, mut repository, continued } =
        gather::gather(archive, catalog, request)?;
    let focus = Focus::new(catalog, &sessions, continued, &items, repository.as_ref());
    if let Some((now, lead)) = repository.as_mut().zip(focus.lead) {
        let oldest_open = items.iter().find(|item| item.stands() && item.event.kind.is_work() && !item.is_recorded());
        let oldest = oldest_open.map_or(lead.started_at, |item| item.event.at.min(lead.started_at));
        now.read_commits(oldest, lead.updated_at, &archive.masker());
    }
    let mut repository = repository.and_then(Repository::read_status);
    if let Some(now) = repository.as_ref().filter(|_| focus.lead.is_some()) {
        caveats::close_by_repository(&mut items, &focus, now);
    }
    let files = files::changed(&items, catalog, &focus, repository.as_mut());
    caveats::annotate(&mut items, &focus, repository.as_ref());

    let mut context = Context {
        certain: project.as_ref().is_some_and(|project| project.certain),
        project: project.map(|project| project.root),
        repository,
        work: work::pieces(&items, &focus),
        total_sessions,
        lead: focus.lead.map(|lead| lead.id.clone()),
        ..Context::default()
    };
    context.goal = summary::goal(&items, &focus).map(|goal| context.keep(goal, &focus));
    context.files = files.iter().take(LONGEST_LIST).map(|file| context.keep(file, &focus)).collect();
    context.sessions = latest_sessions(&sessions);
    items.retain(Item::stands);
    let is_slight = |item: &Item| matches!(item.role, Role::Unreported | Role::CommitStep);
    let goes_on = |item: &Item| focus.is_continued && focus.is_lead(item);
    items.retain(|item| !is_slight(item) || goes_on(item) || !request.sessions.is_empty());
    repeats::merge(&mut items, &focus);
    let is_listed = |item: &Item| item.event.kind.is_work() || LISTED.contains(&item.event.kind) || item.is_report();
    let is_kept =
        |item: &Item| !is_listed(item) || item.is_recorded() || item.role == Role::Note || !request.sessions.is_empty();
    items.retain(|item| is_kept(item) || rank::worth(item, &focus) >= rank::LEAST);
    context.conflicts = precedence::settle(&mut items, &focus);
    let worths = rank::worths(&items, &focus);
    items.retain(|item| is_kept(item) || worths[&item.event.id] >= rank::LEAST);
    context.fill(&items, &focus);
    context.outcomes = outcomes::of(&items);
    context.worth.iter_mut().for_each(|(id, worth)| *worth = worths.get(id).copied().unwrap_or(*worth));
    Ok(context)
}

/// By id, the derived items that a context could show however many sessions follow: each with its worth and, for a
/// repeated instruction, how often it was given. `sessions` are newest first.
pub fn lasting(catalog: &Catalog, sessions: &[&Session], items: &[Item]) -> HashMap<String, (Score, Option<u32>)> {
    let focus = Focus::new(catalog, sessions, None, items, None);
    let may_last = |item: &&Item| {
        let is_said = item.event.author == Author::Person && item.event.kind != EventKind::Goal;
        item.stands() && !item.is_recorded() && (is_said || item.event.detail.curated)
    };
    let mut items: Vec<_> = items.iter().filter(may_last).cloned().collect();
    repeats::merge(&mut items, &focus);
    let worths = items.iter().map(|item| (item.event.id.clone(), (rank::worth(item, &focus), item.event.detail.times)));
    worths.filter(|(_, (worth, _))| *worth >= rank::LEAST).collect()
}

/// Automated sessions come last, so that they cannot crowd out a person's.
fn latest_sessions(sessions: &[&Session]) -> Vec<Session> {
    let mut latest: Vec<_> = sessions.iter().copied().enumerate().collect();
    latest.sort_by_key(|(_, session)| session.automated);
    latest.truncate(MOST_SESSIONS);
    latest.sort_by_key(|(order, _)| *order);
    latest.into_iter().map(|(_, session)| session.clone()).collect()
}

impl Context {
    /// `items` are those that still hold.
    fn fill(&mut self, items: &[Item], focus: &Focus) {
        let next = summary::next_action(items, focus);
        self.next_is_due = next.is_some_and(|next| summary::is_due(next, focus));
        self.next_action = next.map(|next| self.keep(next, focus));
        self.state = summary::state(items, focus).map(|state| self.keep(state, focus));
        self.tests = summary::tests(items).take(MOST_TESTS).map(|run| self.keep(run, focus)).collect();
        self.notes = items.iter().filter(|item| item.role == Role::Note).map(|note| self.keep(note, focus)).collect();
        self.goals = self.list(items, focus, &[EventKind::Goal]);
        self.rules = self.list(items, focus, &[EventKind::Rule]);
        self.decisions = self.list(items, focus, &[EventKind::Decision]);
        self.discoveries = self.list(items, focus, &[EventKind::Discovery]);
        let changes = items.iter().filter(|item| item.is_report() && item.event.kind == EventKind::Checkpoint);
        self.changes =
            rank::best(changes, focus, LONGEST_LIST).into_iter().map(|item| self.keep(item, focus)).collect();
        self.todos = self.list(items, focus, &[EventKind::Todo, EventKind::NextAction]);
        self.bugs = self.list(items, focus, &[EventKind::Bug]);
        self.blockers = self.list(items, focus, &[EventKind::Blocker]);
        for work in &mut self.work {
            work.decisions.retain(|id| {
                self.decisions.iter().chain(&self.discoveries).chain(&self.changes).any(|event| event.id == *id)
            });
        }
    }

    fn list(&mut self, items: &[Item], focus: &Focus, kinds: &[EventKind]) -> Vec<Event> {
        let next = self.next_action.as_ref().filter(|next| self.next_is_due && next.kind == EventKind::NextAction);
        let is_listed = |item: &&Item| {
            let is_next = next.is_some_and(|next| next.id == item.event.id);
            kinds.contains(&item.event.kind) && !matches!(item.role, Role::Note | Role::Question) && !is_next
        };
        let listed: Vec<_> = items.iter().filter(is_listed).collect();
        self.unlisted.extend(listed.iter().skip(LONGEST_LIST).map(|_| kinds[0]));
        rank::best(listed.into_iter(), focus, LONGEST_LIST).into_iter().map(|item| self.keep(item, focus)).collect()
    }

    fn keep(&mut self, item: &Item, focus: &Focus) -> Event {
        self.worth.insert(item.event.id.clone(), rank::worth(item, focus));
        item.event.clone()
    }

    /// Leaves only the goal and the standing items, less those that `told` already cites by their ids.
    pub fn beyond(mut self, told: &str) -> Self {
        let is_new = |event: &Event| !told.contains(ids::short(&event.id));
        let Self { goals, rules, decisions, discoveries, todos, bugs, blockers, .. } = &mut self;
        [goals, rules, decisions, discoveries, todos, bugs, blockers].into_iter().for_each(|list| list.retain(is_new));
        (self.goal, self.next_action) = (self.goal.filter(is_new), self.next_action.filter(is_new));
        Self { repository: None, state: None, work: Vec::new(), files: Vec::new(), tests: Vec::new(), ..self }
    }

    /// Whether nothing is known of the project, beyond how its README describes it.
    pub fn is_empty(&self) -> bool {
        let is_from_readme = |event: &&Event| {
            event.detail.source.as_ref().is_some_and(|file| file.to_ascii_lowercase().starts_with("readme"))
        };
        self.sessions.is_empty() && self.worth.len() == self.discoveries.iter().filter(is_from_readme).count()
    }

    /// At most `budget` bytes, ending on a whole item and saying what was left out.
    pub fn markdown(&self, budget: usize) -> String {
        markdown::page(self).fit(budget)
    }
}

/// How many bytes a session in this project is given. `None` where injection is turned off.
pub fn injection_budget(
    settings: &crate::store::settings::Settings,
    catalog: &Catalog,
    project: &crate::store::project::Project,
) -> Option<usize> {
    let is_here = |folder: &String| catalog.projects.at(&settings.expand(folder)).key == project.key;
    let fitting = || settings.config.inject.iter().rev().filter(|entry| entry.project.as_ref().is_none_or(is_here));
    let budget = fitting().find_map(|entry| entry.budget).unwrap_or(BUDGET);
    (fitting().find_map(|entry| entry.enabled).unwrap_or(true) && budget > 0).then_some(budget)
}
