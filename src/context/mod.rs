//! What someone who takes over a project needs to know.

mod budget;
mod files;
mod gather;
mod markdown;
mod precedence;
mod rank;
mod repository;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use gather::Gathered;
pub use precedence::Conflict;
use rank::{Ranking, Standing};
pub use repository::Repository;
use schema::{Event, EventKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::events::{Item, Role};

/// The size of a context in bytes, unless another is asked for. Clients cut start-up text that is much longer.
pub const BUDGET: usize = 6000;

/// With less, there is no room for an item.
pub const SMALLEST_BUDGET: usize = 500;

/// The most entries of a list, of the test results, and of the sessions.
const LONGEST_LIST: usize = 50;
const MOST_TESTS: usize = 5;
const MOST_SESSIONS: usize = 20;

pub struct Request<'a> {
    /// Any folder of the project. Where `sessions` are named, their project is taken instead.
    pub folder: &'a Path,
    /// If any are named, the context is built from these alone.
    pub sessions: &'a [&'a Session],
    /// The id of a session to leave out, such as the caller's own. What it recorded stays in.
    pub without: Option<&'a str>,
}

/// Lists are newest first.
#[derive(Default, Serialize, JsonSchema)]
pub struct Context {
    /// The project's root folder.
    pub project: String,
    /// Whether the project is known to be a repository.
    pub certain: bool,
    /// The repository as it is now, if it is on this machine.
    pub repository: Option<Repository>,
    pub goal: Option<Event>,
    pub state: Option<Event>,
    pub next_action: Option<Event>,
    pub goals: Vec<Event>,
    pub rules: Vec<Event>,
    pub decisions: Vec<Event>,
    pub discoveries: Vec<Event>,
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
    /// The latest session's next best sentences, oldest first, which fill what is left of the budget.
    #[serde(skip)]
    notes: Vec<Event>,
    /// If not, the next action is worded as no more than open work.
    #[serde(skip)]
    next_is_pressing: bool,
    /// The ids of the sessions that only answered a question.
    #[serde(skip)]
    minor_sessions: HashSet<String>,
    /// The kind of each item for which its list had no room.
    #[serde(skip)]
    unlisted: Vec<EventKind>,
    /// By the id of an event.
    #[serde(skip)]
    standings: HashMap<String, Standing>,
}

pub fn build(archive: &Archive, catalog: &Catalog, request: &Request) -> Result<Context> {
    let Gathered { project, sessions, mut items, mut repository } = gather::gather(archive, catalog, request)?;
    let ranking = Ranking::new(catalog, &sessions, &items, repository.as_ref());
    let goal = ranking.goal(&items).cloned();
    items.retain(Item::stands);
    let conflicts = precedence::settle(&mut items, &ranking, repository.as_ref());
    let (state, next_action) = (ranking.state(&items).cloned(), ranking.next_action(&items).cloned());
    let files = files::changed(&items, catalog, &ranking, repository.as_mut());

    let mut context = Context { project: project.root, certain: project.certain, conflicts, ..Context::default() };
    context.next_is_pressing = next_action.as_ref().is_some_and(|next| ranking.is_pressing(next));
    context.minor_sessions = ranking.minor_sessions().clone();
    let mut keep = |item: &Item| {
        context.standings.insert(item.event.id.clone(), ranking.standing(item, repository.as_ref()));
        item.event.clone()
    };
    let mut list = |kinds: &[EventKind]| {
        let is_next = |item: &Item| {
            context.next_is_pressing
                && item.event.kind == EventKind::NextAction
                && next_action.as_ref().is_some_and(|next| next.event.id == item.event.id)
        };
        let wanted = |item: &&Item| {
            kinds.contains(&item.event.kind) && !matches!(item.role, Role::Note | Role::Question) && !is_next(item)
        };
        context.unlisted.extend(items.iter().filter(wanted).skip(LONGEST_LIST).map(|_| kinds[0]));
        ranking.best(items.iter().filter(wanted), LONGEST_LIST).into_iter().map(&mut keep).collect::<Vec<_>>()
    };
    context.goals = list(&[EventKind::Goal]);
    context.rules = list(&[EventKind::Rule]);
    context.decisions = list(&[EventKind::Decision]);
    context.discoveries = list(&[EventKind::Discovery]);
    context.todos = list(&[EventKind::Todo, EventKind::NextAction]);
    context.bugs = list(&[EventKind::Bug]);
    context.blockers = list(&[EventKind::Blocker]);
    context.goal = goal.as_ref().map(&mut keep);
    context.state = state.as_ref().map(&mut keep);
    context.next_action = next_action.as_ref().map(&mut keep);
    context.notes =
        items.iter().filter(|item| item.role == Role::Note && ranking.is_lead(item)).map(&mut keep).collect();
    context.tests = ranking.tests(&items).take(MOST_TESTS).map(&mut keep).collect();
    context.files = files.iter().take(LONGEST_LIST).map(&mut keep).collect();
    context.total_sessions = sessions.len();
    context.sessions = sessions.into_iter().take(MOST_SESSIONS).cloned().collect();
    context.repository = repository;
    Ok(context)
}

impl Context {
    /// Whether nothing is known of the project, beyond how its README describes it.
    pub fn is_empty(&self) -> bool {
        let is_from_readme = |event: &&Event| {
            event.detail.source.as_ref().is_some_and(|file| file.to_ascii_lowercase().starts_with("readme"))
        };
        self.sessions.is_empty() && self.standings.len() == self.discoveries.iter().filter(is_from_readme).count()
    }

    /// At most `budget` bytes, ending on a whole item and saying what was left out.
    pub fn markdown(&self, budget: usize) -> String {
        markdown::page(self).fit(budget)
    }
}
