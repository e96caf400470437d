//! What one session did, in all or over some days.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use anyhow::Result;
use schema::{Change, Event, EventKind, Kind, Status, Time};
use serde::Serialize;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::messages::{self, Messages};
use crate::project::spelling;
use crate::{ids, text};

/// How much of a session's last message is quoted, in characters.
const LAST_WORDS: usize = 300;

#[derive(Default, Serialize)]
pub struct Work {
    /// Finished TODOs and commits, oldest first.
    pub done: Vec<Event>,
    pub decisions: Vec<Event>,
    /// The last test run.
    pub tests: Option<Event>,
    pub created: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
    pub pull_requests: Vec<String>,
    /// The start of the last reply, or the request that got none.
    pub last_words: Option<String>,
    pub unanswered: bool,
}

/// A project's events, oldest first, with what is needed to tell their sessions.
pub struct Timeline<'a> {
    pub archive: &'a Archive,
    pub catalog: &'a Catalog,
    pub events: Vec<Event>,
}

impl Timeline<'_> {
    /// The session in which an event happened. It is a subagent where one did the work.
    fn session_of(&self, event: &Event) -> Option<&Session> {
        self.catalog.get(event.session.as_deref()?)
    }

    pub fn belongs_to(&self, event: &Event, session: &Session) -> bool {
        self.session_of(event).and_then(|own| self.catalog.top(own)).is_some_and(|top| top.id == session.id)
    }

    pub fn work(&self, session: &Session, period: impl RangeBounds<Time>) -> Result<Work> {
        let (mut work, mut files) = (Work::default(), BTreeMap::new());
        for event in self.events.iter().filter(|event| period.contains(&event.at) && self.belongs_to(event, session)) {
            match (event.kind, event.status) {
                (EventKind::Todo, _) if was_finished_elsewhere(event, session) => {}
                (EventKind::Commit, _) | (EventKind::Todo, Some(Status::Done)) => {
                    // A commit is often tried or amended several times.
                    work.done.retain(|earlier| earlier.text != event.text);
                    work.done.push(event.clone());
                }
                (EventKind::Decision, Some(Status::Current)) => work.decisions.push(event.clone()),
                (EventKind::TestResult, _) => work.tests = Some(event.clone()),
                (EventKind::FileChange, _) => self.note_change(&mut files, event),
                _ => {}
            }
            let is_new = |url: &String| !work.pull_requests.contains(url);
            work.pull_requests.extend(event.detail.url.clone().filter(is_new));
        }
        for (path, change) in files {
            match change {
                Change::Created => work.created.push(path),
                Change::Changed => work.changed.push(path),
                Change::Removed => work.removed.push(path),
            }
        }
        let mut reader = Messages::new(self.archive);
        let outline = messages::outline(self.archive, self.catalog, session)?;
        for slot in outline.iter().rev().filter(|slot| matches!(slot.place.kind(), Some(Kind::User | Kind::Assistant)))
        {
            let message = reader.read(slot.place)?;
            if period.contains(&message.at) {
                work.last_words = Some(text::clip(&prose(&message.text), LAST_WORDS));
                work.unanswered = message.kind == Kind::User;
                break;
            }
        }
        Ok(work)
    }

    /// Keeps each file's net change: one that was created and then removed has none.
    fn note_change(&self, files: &mut BTreeMap<String, Change>, event: &Event) {
        let path = event.detail.path.as_deref().unwrap_or(&event.text);
        let Some(path) = self.session_of(event).and_then(|session| within_project(path, session)) else { return };
        let net = match (files.remove(&path), event.detail.change.unwrap_or(Change::Changed)) {
            (Some(Change::Created), Change::Removed) => return,
            (Some(Change::Created), _) => Change::Created,
            (Some(_), Change::Created) => Change::Changed,
            (_, latest) => latest,
        };
        files.insert(path, net);
    }
}

impl Work {
    pub fn files(&self) -> Vec<String> {
        [&self.created[..], &self.changed, &self.removed].concat()
    }
}

/// Whether nothing was done in a session, as in a greeting or a script's single question to the model.
pub fn is_slight(session: &Session) -> bool {
    session.partial || session.is_delegated() || (session.calls == 0 && session.prompts < 2)
}

/// The sessions in which work was done, or all if there is none such.
pub fn working(sessions: &[Session]) -> Vec<&Session> {
    let any_works = !sessions.iter().all(is_slight);
    sessions.iter().filter(|session| !(any_works && is_slight(session))).collect()
}

/// What a session left open is not its achievement once another has finished it. Only the cause tells which did.
fn was_finished_elsewhere(todo: &Event, session: &Session) -> bool {
    let finisher = todo.cause.as_deref().and_then(|cause| cause.rsplit_once(" in session "));
    finisher.is_some_and(|(_, id)| id != ids::short(&session.id))
}

/// The path from the top of the checkout. `None` for a file elsewhere, such as an agent's scratch file.
fn within_project(path: &str, session: &Session) -> Option<String> {
    let (path, cwd) = (spelling::folder(path), spelling::folder(session.cwd.as_deref()?));
    let is_absolute = path.starts_with('/') || path.get(1..2) == Some(":");
    let full = if is_absolute { path } else { format!("{cwd}/{}", path.trim_start_matches("./")) };
    let below = |folder: &str| Some(full.strip_prefix(folder)?.strip_prefix('/')?.to_owned());
    // A worktree inside the main checkout is a checkout of its own.
    let is_worktree = cwd.contains("worktrees/");
    session.project.as_deref().filter(|_| !is_worktree).and_then(below).or_else(|| below(&cwd))
}

/// A message on one line, without its code blocks, tables and the marks of headings and lists.
fn prose(message: &str) -> String {
    let outside_code = message.split("```").step_by(2).flat_map(str::lines);
    let lines = outside_code.filter(|line| !line.starts_with('|')).map(|line| line.trim_start_matches(['#', '-', ' ']));
    text::one_line(&lines.collect::<Vec<_>>().join(" ").replace("**", ""))
}
