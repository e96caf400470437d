//! What one session did, in all or over some days.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use schema::{Change, Event, EventKind, Kind, Status, Time};
use serde::Serialize;

use crate::base::error::Result;
use crate::base::{ids, text};
use crate::recall::context::within_project;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::messages;
use crate::store::messages::Messages;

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
    /// Whether `last_words` is a request that got no reply.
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
        self.session_of(event).and_then(|own| self.catalog.root_session(own)).is_some_and(|top| top.id == session.id)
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
                (EventKind::FileChange, None) => self.note_change(&mut files, event),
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
        let message_refs = messages::list_messages(self.archive, self.catalog, session)?;
        for message_ref in message_refs
            .iter()
            .rev()
            .filter(|message_ref| matches!(message_ref.row_id.kind(), Some(Kind::User | Kind::Assistant)))
        {
            let message = reader.read(message_ref.row_id)?;
            if period.contains(&message.at) && !message.rewound {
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

/// Whether a session shows no work done for a person, as with a greeting or a script's run.
pub fn is_slight(session: &Session) -> bool {
    session.partial || session.automated || session.is_delegated() || (session.calls == 0 && session.prompts < 2)
}

/// The sessions in which work was done, or all if there is none such.
pub fn working(sessions: &[Session]) -> Vec<&Session> {
    let any_works = !sessions.iter().all(is_slight);
    sessions.iter().filter(|session| !(any_works && is_slight(session))).collect()
}

/// Whether another session finished this session's TODO. Only the text of `cause` names the session that did.
fn was_finished_elsewhere(todo: &Event, session: &Session) -> bool {
    let finisher = todo.cause.as_deref().and_then(|cause| cause.rsplit_once(" in session "));
    finisher.is_some_and(|(_, id)| id != ids::short(&session.id))
}

/// A message on one line, without its code blocks, tables and the marks of headings and lists.
fn prose(message: &str) -> String {
    let outside_code = message.split("```").step_by(2).flat_map(str::lines);
    let lines = outside_code.filter(|line| !line.starts_with('|')).map(|line| line.trim_start_matches(['#', '-', ' ']));
    text::one_line(&lines.collect::<Vec<_>>().join(" ").replace("**", ""))
}
