//! Fills the views' in-memory tables from the archive.

use std::collections::BTreeSet;

use rusqlite::{Connection, params};
use schema::EventKind;

use crate::base::error::Result;
use crate::recall::event_projects::EventProjects;
use crate::recall::events;
use crate::recall::usage::Ledger;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::{Catalog, Presence, Session};
use crate::store::messages::{self, Message};
use crate::store::project::Project;
use crate::store::recorded;

/// What a query may see.
pub struct Scope<'a> {
    pub catalog: &'a Catalog,
    project: Option<&'a Project>,
    /// Sorted by session number, and so by their messages' row ids.
    pub sessions: Vec<&'a Session>,
}

impl<'a> Scope<'a> {
    pub fn new(archive: &Archive, catalog: &'a Catalog, project: Option<&'a Project>) -> Result<Self> {
        // A subagent belongs where its parent does, wherever it ran.
        let key = |session: &'a Session| catalog.root_session(session).unwrap_or(session).project_key.as_ref();
        let mut sessions = catalog.all(archive)?;
        sessions.retain(|session| project.is_none_or(|project| key(session) == Some(&project.key)));
        sessions.sort_by_key(|session| session.number);
        Ok(Self { catalog, project, sessions })
    }

    pub fn session(&self, row_id: MessageRowId) -> Option<&'a Session> {
        let found = self.sessions.binary_search_by_key(&row_id.session(), |session| session.number);
        found.ok().map(|n| self.sessions[n])
    }
}

pub fn sessions(db: &Connection, archive: &Archive, scope: &Scope) -> Result<()> {
    let mut insert = db.prepare("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for session in &scope.sessions {
        let Session { id, tool, native_id, parent, relation, project, cwd, branch, title, .. } = session;
        let Session { messages, prompts, partial, machine, .. } = session;
        let (title, start, update) = (&**title, session.started_at.to_string(), session.updated_at.to_string());
        let source = if session.source == Presence::Present { "present" } else { "deleted" };
        insert.execute(params![
            id, tool, native_id, parent, relation, project, cwd, branch, title, start, update, messages, prompts,
            source, partial, machine
        ])?;
    }
    let mut insert = db.prepare(
        "INSERT INTO sessions (id, tool, project, branch, title, started_at, updated_at, machine, messages, prompts,
         source, partial) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 'recorded', 0)",
    )?;
    for session in recorded::sessions::all(archive, &scope.catalog.projects)? {
        let recorded::sessions::RecordedSession { id, tool, project, branch, title, machine, .. } = &session;
        if scope.catalog.get(id).is_none() && scope.project.is_none_or(|wanted| wanted.key == project.key) {
            let (start, update) = (session.started_at.to_string(), session.updated_at.to_string());
            insert.execute(params![id, tool, project.root, branch, title, start, update, machine])?;
        }
    }
    Ok(())
}

/// Fills `_messages`, the table behind the view `messages`. The view reads a text only when a query asks for it.
pub fn messages(db: &Connection, archive: &Archive, scope: &Scope) -> Result<()> {
    let mut insert = db.prepare("INSERT INTO _messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for session in &scope.sessions {
        // Positions start at 1, so this span is all of the session's messages.
        for (row_id, message) in messages::without_text(&archive.db, MessageRowId::span(session.number, 1))? {
            let Message { id, kind, at, tool, call, action, exit_code, rewound, .. } = message;
            insert.execute(params![
                row_id,
                id,
                session.id,
                row_id.position(),
                kind,
                at,
                tool,
                call,
                action,
                exit_code,
                rewound
            ])?;
        }
    }
    Ok(())
}

/// The views over `events`, each with the kinds that `views.sql` gives it.
const EVENT_VIEWS: [(&str, &[EventKind]); 3] = [
    ("todos", &[EventKind::Todo, EventKind::Bug, EventKind::Blocker]),
    ("files", &[EventKind::FileChange]),
    ("checkpoints", &[EventKind::Checkpoint]),
];

/// `readers` are the names of the views through which the query reads the table, and `None` if it does so itself.
pub fn events(db: &Connection, archive: &Archive, scope: &Scope, readers: &BTreeSet<Option<String>>) -> Result<()> {
    let kinds_of = |reader: &Option<String>| {
        let view = EVENT_VIEWS.iter().find(|(name, _)| reader.as_deref() == Some(name));
        view.map_or(EventKind::ALL, |(_, kinds)| kinds)
    };
    let event_projects = EventProjects::load(archive, scope.catalog)?;
    let mut request =
        events::Request { kinds: readers.iter().flat_map(kinds_of).copied().collect(), ..Default::default() };
    request.filter.project_key = scope.project.map(|project| project.key.clone());
    let mut insert = db.prepare(&format!("INSERT INTO events VALUES (?{})", ", ?".repeat(22)))?;
    let array = |items: &Vec<String>| (!items.is_empty()).then(|| serde_json::json!(items).to_string());
    for event in events::select(archive, scope.catalog, &request)? {
        let schema::Event { id, kind, text, status, cause, origin, author, tool, session, message, .. } = &event;
        let schema::Detail { path, change, exit_code, outcome, passed, failed, failing, .. } = &event.detail;
        let (project, at) = (event_projects.root(&event), event.at.to_string());
        let schema::Detail { question, branch, commit, uncommitted, .. } = &event.detail;
        let (failing, uncommitted) = (array(failing), array(uncommitted));
        insert.execute(params![
            id,
            kind,
            text,
            status,
            cause,
            origin,
            author,
            tool,
            project,
            session,
            message,
            at,
            path,
            change,
            exit_code,
            outcome,
            passed,
            failed,
            failing,
            question,
            branch,
            commit,
            uncommitted
        ])?;
    }
    Ok(())
}

pub fn usage(db: &Connection, archive: &Archive, scope: &Scope) -> Result<()> {
    let mut insert = db.prepare("INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut ledger = Ledger::new(archive, scope.catalog);
    for payer in ledger.payers()?.into_iter().filter(|payer| scope.project.is_none_or(|project| payer.is_in(project))) {
        for call in ledger.calls(payer)?.unwrap_or_default() {
            let schema::Tokens { input, output, cache_read, cache_write } = call.row.tokens;
            let subagent = Some(&call.session.id).filter(|id| **id != payer.id);
            let (at, model) = (call.row.at.to_string(), call.row.model.as_deref());
            let Session { id, tool, project, .. } = payer;
            insert.execute(params![
                id,
                subagent,
                tool,
                project,
                at,
                model,
                input,
                output,
                cache_read,
                cache_write,
                call.cost
            ])?;
        }
    }
    Ok(())
}
