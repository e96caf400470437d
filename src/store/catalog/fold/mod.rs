//! Works out the catalog's rows from what each session's own log says. It is given whole families, or all sessions.

mod clock;
mod logged;
mod relations;

use std::collections::HashMap;

pub use logged::Logged;
use schema::{Relation, SessionNumber};

use super::family::lineage;
use super::{Session, automation, links};
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::project::{Project, Projects, SessionFolders};

/// With `shows_excluded`, an excluded session can be listed.
pub fn fold(
    archive: &Archive,
    projects: &Projects,
    mut all: Vec<Logged>,
    shows_excluded: bool,
) -> Result<Vec<Session>> {
    all.iter_mut().try_for_each(|logged| clock::correct(archive, &mut logged.session))?;
    all.sort_unstable_by(|a, b| (a.session.updated_at, &a.session.id).cmp(&(b.session.updated_at, &b.session.id)));
    links::assign_families(&mut all);
    relations::link(&mut all);
    for (place, Placement { cwd, project, is_excluded }) in placements(archive, projects, &all)?.into_iter().enumerate()
    {
        let session = &mut all[place].session;
        (session.cwd, session.is_excluded) = (cwd, is_excluded);
        session.set_project(project);
    }
    let mut sessions: Vec<_> = all.into_iter().map(|logged| logged.session).collect();
    for (place, root) in roots(&sessions, shows_excluded).into_iter().enumerate() {
        sessions[place].root = root;
    }
    automation::mark(&mut sessions);
    Ok(sessions)
}

struct Placement {
    cwd: Option<String>,
    project: Option<Project>,
    is_excluded: bool,
}

/// A subagent without a folder of its own takes its parent's.
fn placements(archive: &Archive, projects: &Projects, all: &[Logged]) -> Result<Vec<Placement>> {
    let by_id = by_id(all.iter().map(|logged| &logged.session), true);
    let place = |Logged { session, later_folders, encoded_folder, .. }: &Logged| {
        let located = lineage(session, |id| by_id.get(id).copied()).find_map(|above| Some((above, above.location()?)));
        let project = located.map(|(above, location)| projects.of_session(&archive.db, above.group, &location));
        let (cwd, project) = (located.map(|(_, location)| location.folder), project.transpose()?);
        let folders = SessionFolders {
            start: cwd.zip(project.as_ref()),
            later: later_folders,
            encoded: encoded_folder.as_deref(),
        };
        let is_excluded = projects.excludes_session(&session.tool, &folders);
        Ok(Placement { cwd: cwd.map(str::to_owned), project, is_excluded })
    };
    all.iter().map(place).collect()
}

/// For each session, the listed one that it counts for.
fn roots(sessions: &[Session], shows_excluded: bool) -> Vec<Option<SessionNumber>> {
    let by_id = by_id(sessions.iter(), shows_excluded);
    let root = |session: &Session| {
        let above = || lineage(session, |id| by_id.get(id).copied());
        let top = above().find(|above| !above.is_delegated()).or_else(|| above().last())?;
        let is_review = |session: &Session| session.relation == Some(Relation::ApprovalReview);
        let counts = !is_review(session) && !is_review(top) && (!top.is_delegated() || top.calls > 0);
        (counts && session.is_shown(shows_excluded)).then_some(top.number)
    };
    sessions.iter().map(root).collect()
}

fn by_id<'a>(sessions: impl Iterator<Item = &'a Session>, with_excluded: bool) -> HashMap<&'a str, &'a Session> {
    sessions.filter(|session| session.is_shown(with_excluded)).map(|session| (session.id.as_str(), session)).collect()
}
