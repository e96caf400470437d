//! Copies from the archive what the views hold.

use anyhow::Result;
use rusqlite::{Connection, params};
use schema::Kind;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Presence, Session};
use crate::archive::place::Place;
use crate::project::Project;
use crate::{events, ids, recorded};

/// What a query may see.
pub struct Scope<'a> {
    pub catalog: &'a Catalog,
    project: Option<&'a Project>,
    /// In the order of their messages' places.
    pub sessions: Vec<&'a Session>,
}

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a Catalog, project: Option<&'a Project>) -> Self {
        // A subagent belongs where its parent does, wherever it ran.
        let key = |session: &'a Session| catalog.top(session).unwrap_or(session).project_key.as_ref();
        let mut sessions: Vec<_> = catalog.sessions.iter().collect();
        sessions.retain(|session| project.is_none_or(|project| key(session) == Some(&project.key)));
        sessions.sort_by_key(|session| session.number);
        Self { catalog, project, sessions }
    }

    pub fn session(&self, place: Place) -> Option<&'a Session> {
        let found = self.sessions.binary_search_by_key(&place.thread(), |session| session.number);
        found.ok().map(|n| self.sessions[n])
    }
}

pub fn sessions(db: &Connection, archive: &Archive, scope: &Scope) -> Result<()> {
    let mut insert = db.prepare("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for session in &scope.sessions {
        let Session { id, tool, native_id, parent, relation, project, cwd, branch, title, .. } = session;
        let Session { messages, prompts, partial, machine, .. } = session;
        let (start, update) = (session.started_at.to_string(), session.updated_at.to_string());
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

pub fn messages(db: &Connection, archive: &Archive, scope: &Scope) -> Result<()> {
    let mut insert = db.prepare("INSERT INTO _messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let sql = "SELECT place, id, at, tool, call, action, exit_code FROM entries WHERE place BETWEEN ? AND ?";
    let mut select = archive.db.prepare(sql)?;
    for session in &scope.sessions {
        let span = Place::span(session.number, 1);
        let mut rows = select.query([span.start(), span.end()])?;
        while let Some(row) = rows.next()? {
            let place = Place(row.get(0)?);
            insert.execute(params![
                place.0,
                ids::hex(row.get(1)?),
                session.id,
                place.position(),
                place.kind().map(Kind::name),
                row.get::<_, i64>(2)?,
                row.get_ref(3)?.as_str_or_null()?,
                row.get::<_, Option<i64>>(4)?.map(ids::hex),
                row.get_ref(5)?.as_str_or_null()?,
                row.get::<_, Option<i32>>(6)?,
            ])?;
        }
    }
    Ok(())
}

pub fn events(db: &Connection, archive: &Archive, scope: &Scope) -> Result<()> {
    let belonging = recorded::Belonging::load(archive, scope.catalog)?;
    let mut request = events::Request::default();
    request.filter.project_key = scope.project.map(|project| project.key.clone());
    let mut insert = db.prepare(&format!("INSERT INTO events VALUES (?{})", ", ?".repeat(22)))?;
    let array = |items: &Vec<String>| (!items.is_empty()).then(|| serde_json::json!(items).to_string());
    for event in events::select(archive, scope.catalog, &request)? {
        let schema::Event { id, kind, text, status, cause, origin, author, tool, session, message, .. } = &event;
        let schema::Detail { path, change, exit_code, outcome, passed, failed, failing, .. } = &event.detail;
        let (project, at) = (belonging.root(&event), event.at.to_string());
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
