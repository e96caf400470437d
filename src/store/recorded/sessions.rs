//! Sessions that an agent opened and closed itself. Each start and end is a row of `events`, so it is pushed and
//! forgotten like any other. Its kind is not an `EventKind`, so it is never served as an event.

use std::path::Path;

use schema::{Author, Detail, Time};

use super::NewRow;
use crate::base::error::{Error, Result};
use crate::base::mask::Masked;
use crate::store::archive::Archive;
use crate::store::project::{Project, Projects};

const START: &str = "session_start";
const END: &str = "session_end";

const UNTITLED: &str = "Recorded session";

pub struct RecordedSession {
    /// The id of the matching archived session, if the client let us identify one.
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

/// The session to open or close, and the tool and folder that the request came from.
pub struct SessionMark<'a> {
    pub session: &'a str,
    pub tool: Option<&'a str>,
    pub folder: &'a Path,
}

pub fn start(archive: &Archive, projects: &Projects, mark: &SessionMark, title: Option<&str>) -> Result<()> {
    insert(archive, projects, mark, START, &super::accepted(archive, title.unwrap_or(UNTITLED))?)
}

pub fn end(archive: &Archive, projects: &Projects, mark: &SessionMark) -> Result<()> {
    insert(archive, projects, mark, END, &Masked::default())
}

fn insert(archive: &Archive, projects: &Projects, mark: &SessionMark, kind: &str, text: &Masked) -> Result<()> {
    let SessionMark { session, tool, folder } = *mark;
    let row =
        NewRow { kind, text, author: Author::Agent, tool, folder, session: Some(session), detail: &Detail::default() };
    row.insert(archive, projects).map(drop)
}

/// Oldest first, without those of excluded projects.
pub fn all(archive: &Archive, projects: &Projects) -> Result<Vec<RecordedSession>> {
    let (mut sessions, masker) = (Vec::<RecordedSession>::new(), archive.masker());
    for (row, project) in super::shown_rows(archive, projects)? {
        let (Some(id), START | END) = (row.session, row.kind.as_str()) else { continue };
        let is_open = row.kind == START;
        if let Some(known) = sessions.iter_mut().rfind(|known| known.id == id) {
            (known.updated_at, known.is_open) = (row.at, is_open);
        } else if is_open {
            let (title, started_at) = (masker.mask(row.text).into(), row.at);
            let (tool, branch, machine) = (row.tool, row.branch, row.machine);
            sessions.push(RecordedSession {
                id,
                title,
                tool,
                project,
                branch,
                machine,
                started_at,
                updated_at: started_at,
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
    if found.len() > 1 {
        return Err(Error::ambiguous("session", format!("{name:?} fits {} recorded sessions", found.len())));
    }
    Ok(found.pop())
}
