//! Relations between sessions that no single log states, because they depend on what else is in the archive.

use std::collections::HashMap;

use rusqlite::Connection;
use schema::{Relation, SessionNumber, Time};

use super::Session;
use crate::base::error::Result;
use crate::base::normalize::{ancestors, folder_key};

pub fn link(db: &Connection, sessions: &mut [Session]) -> Result<()> {
    link_subagents_to_moved_parts(sessions);
    link_imports(db, sessions)
}

/// A subagent names the whole conversation as its parent. One that ran in a folder to which that had moved belongs to
/// the moved part.
fn link_subagents_to_moved_parts(sessions: &mut [Session]) {
    let parts = sessions.iter().filter(|session| session.relation == Some(Relation::Moved));
    let mut parts: Vec<_> = parts.cloned().collect();
    // Of nested folders, the innermost is tried first.
    parts.sort_by(|a, b| b.cwd.cmp(&a.cwd));
    for part in parts {
        let folder = folder_key(part.cwd.as_deref().unwrap_or_default());
        let ran_there = |cwd: &str| ancestors(&folder_key(cwd)).any(|above| above == folder);
        for child in sessions.iter_mut().filter(|child| child.is_delegated() && child.parent == part.parent) {
            if child.started_at >= part.started_at && child.cwd.as_deref().is_some_and(ran_there) {
                child.parent = Some(part.id.clone());
            }
        }
    }
}

/// An import whose original is archived too is a fork of that, or a mere copy until someone goes on with it.
fn link_imports(db: &Connection, sessions: &mut [Session]) -> Result<()> {
    let mut query =
        db.prepare("SELECT number, imported_at, imported_prompts FROM threads WHERE imported_at NOT NULL")?;
    let rows =
        query.query_map([], |row| Ok((row.get("number")?, (row.get("imported_at")?, row.get("imported_prompts")?))))?;
    let imports: HashMap<SessionNumber, (Time, String)> = rows.collect::<Result<_, _>>()?;
    if imports.is_empty() {
        return Ok(());
    }
    let mut query = db.prepare("SELECT first_prompt, id, updated_at FROM threads WHERE first_prompt NOT NULL")?;
    let (mut rows, mut originals) = (query.query([])?, HashMap::<String, Vec<(String, Time)>>::new());
    while let Some(row) = rows.next()? {
        originals.entry(row.get("first_prompt")?).or_default().push((row.get("id")?, row.get("updated_at")?));
    }
    for session in sessions.iter_mut().filter(|session| session.relation.is_none()) {
        let Some((imported_at, prompts)) = imports.get(&session.number) else { continue };
        // A session and its forks have one first prompt. The one that ends nearest to the import's end is taken.
        let distance = |at: &Time| at.millis().abs_diff(session.updated_at.millis());
        let candidates = prompts.split(' ').filter_map(|prompt| originals.get(prompt)).flatten();
        if let Some((original, _)) = candidates.min_by_key(|(id, updated_at)| (distance(updated_at), id)) {
            session.relation = Some(if session.updated_at < *imported_at { Relation::Copy } else { Relation::Fork });
            session.parent = Some(original.clone());
        }
    }
    Ok(())
}
