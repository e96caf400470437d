//! Sessions that an agent opened and closed by itself. Each start and end is a row of `events`, so that it is sent and
//! forgotten with the rest; its kind is no `EventKind`, so it is never served as an event.

use std::path::Path;

use anyhow::{Result, ensure};
use schema::{Author, Detail, Time};

use super::Row;
use crate::archive::Archive;
use crate::project::{Project, Projects};

const START: &str = "session_start";
const END: &str = "session_end";

const UNTITLED: &str = "Recorded session";

pub struct RecordedSession {
    /// That of its native session, where the client let us tell.
    pub id: String,
    pub title: String,
    pub tool: Option<String>,
    pub project: Project,
    pub branch: Option<String>,
    pub machine: String,
    pub started_at: Time,
    /// When it was last opened or closed.
    pub updated_at: Time,
    pub is_open: bool,
}

/// Where and by what a session is opened or closed.
pub struct Mark<'a> {
    pub session: &'a str,
    pub tool: Option<&'a str>,
    pub folder: &'a Path,
}

pub fn start(archive: &Archive, projects: &Projects, mark: &Mark, title: Option<&str>) -> Result<()> {
    insert(archive, projects, mark, START, &super::accepted(archive, title.unwrap_or(UNTITLED))?)
}

pub fn end(archive: &Archive, projects: &Projects, mark: &Mark) -> Result<()> {
    insert(archive, projects, mark, END, "")
}

fn insert(archive: &Archive, projects: &Projects, mark: &Mark, kind: &str, text: &str) -> Result<()> {
    let Mark { session, tool, folder } = *mark;
    let row =
        Row { kind, text, author: Author::Agent, tool, folder, session: Some(session), detail: &Detail::default() };
    row.insert(archive, projects).map(drop)
}

/// Oldest first, without those of excluded projects.
pub fn all(archive: &Archive, projects: &Projects) -> Result<Vec<RecordedSession>> {
    let mut query = archive.recorded.prepare(
        "SELECT session, kind, text, tool, folder, remote, branch, machine, at FROM events
         WHERE kind IN (?, ?) AND session IS NOT NULL ORDER BY at, rowid",
    )?;
    let (mut rows, masker) = (query.query([START, END])?, archive.masker());
    let mut sessions = Vec::<RecordedSession>::new();
    while let Some(row) = rows.next()? {
        let (id, is_open, at): (String, _, _) = (row.get(0)?, row.get_ref(1)?.as_str()? == START, row.get(8)?);
        let folder: String = row.get(4)?;
        let project = projects.of(&folder, row.get_ref(5)?.as_str_or_null()?);
        if let Some(known) = sessions.iter_mut().rfind(|known| known.id == id) {
            (known.updated_at, known.is_open) = (at, is_open);
        } else if is_open && !projects.excludes(&folder, &project) {
            sessions.push(RecordedSession {
                id,
                title: masker.mask(row.get_ref(2)?.as_str()?).into_owned(),
                tool: row.get(3)?,
                project,
                branch: row.get(6)?,
                machine: row.get(7)?,
                started_at: at,
                updated_at: at,
                is_open,
            });
        }
    }
    Ok(sessions)
}

/// The project's recorded session whose id starts with `name`.
pub fn find(archive: &Archive, projects: &Projects, project: &Project, name: &str) -> Result<Option<RecordedSession>> {
    let name = name.trim().to_ascii_lowercase();
    let mut found = all(archive, projects)?;
    found.retain(|session| session.project.key == project.key && session.id.starts_with(&name));
    ensure!(found.len() <= 1, "{name:?} fits {} recorded sessions; give more of the id", found.len());
    Ok(found.pop())
}
