//! The first prompt of a new session that continues others.

use std::path::Path;

use crate::base::error::Result;
use crate::base::{dates, files, ids, text};
use crate::recall::context::{self, BUDGET, Request};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::workflow::handoff::markdown;

/// The whole prompt is between markers, so that the archive does not take it for the person's words.
pub fn build(archive: &Archive, catalog: &Catalog, sessions: &[&Session], folder: Option<&Path>) -> Result<String> {
    let mut opening = "I am continuing the work of these sessions, oldest first:\n".to_owned();
    for session in sessions {
        let (when, title) = (dates::minute(session.updated_at), text::clip(&session.title, 80));
        opening += &markdown::item(&format!("{when}, {}, {}: {title}", session.tool, ids::short(&session.id)));
    }
    opening += "Their history follows. Tell me briefly where the work stands and what you would do next.";
    let history = history(archive, catalog, sessions, folder)?;
    let prompt = text::printable(&format!("{}\n{}", files::block("resume", &opening), history.trim_end())).into_owned();
    // A tool that npm installed on Windows is a batch file, whose arguments cannot hold a line break.
    Ok(if cfg!(windows) { text::one_line(&prompt) } else { prompt })
}

/// The sessions' context. Some hold nothing but "Continue", so the project's goal, rules and open work come along.
fn history(archive: &Archive, catalog: &Catalog, sessions: &[&Session], folder: Option<&Path>) -> Result<String> {
    let build = |request| context::build(archive, catalog, &request);
    let named = Request { sessions, ..Request::of(Path::new("")) };
    let last = sessions.last().copied();
    let folder = folder.or(last.and_then(|last| last.cwd.as_deref()).map(Path::new));
    let is_of_project = |folder: &&Path| last.is_some_and(|last| last.is_in(&catalog.projects.at(folder)));
    let Some(folder) = folder.filter(is_of_project) else { return Ok(build(named)?.markdown(BUDGET)) };
    let project = build(Request { continued: last, ..Request::of(folder) })?;
    if sessions.len() == 1 {
        return Ok(project.markdown(BUDGET));
    }
    let merged = build(named)?.markdown(BUDGET);
    Ok(format!("{merged}{}", project.beyond(&merged).markdown(BUDGET / 2)))
}
