//! The sessions that can be continued here, and picking among them.

use crate::base::error::{Result, bail, ensure};
use crate::base::{ids, text};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Filter, LAST, Session};
use crate::store::project::Project;
use crate::workflow::handoff::work::is_slight;

/// The recommended session is chosen from this many of the newest.
const RECENT: usize = 10;

/// Up to this many digits are a place in the list, and more are the start of an id.
const LONGEST_NUMBER: usize = 3;

/// From this many digits on, a name is tried as an id before the titles are read.
const SHORTEST_ID: usize = 8;

pub struct Choices<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    project: Filter,
    branch: Option<String>,
}

impl<'a> Choices<'a> {
    /// `branch` is the one that is checked out.
    pub fn new(archive: &'a Archive, catalog: &'a Catalog, project: &Project, branch: Option<String>) -> Self {
        Self { archive, catalog, project: Filter::of_project(&project.key), branch }
    }

    /// At most `limit` of the project's sessions: the recommended one, then the others, newest first and automated ones
    /// last. The newest in which something was done is recommended, preferring the branch that is checked out.
    pub fn first(&self, limit: usize) -> Result<Vec<&'a Session>> {
        let mut sessions = self.catalog.persons_first(self.archive, &self.project, limit.max(RECENT))?;
        let rank = |session: &Session| {
            let is_elsewhere =
                self.branch.as_ref().zip(session.branch.as_ref()).is_some_and(|(here, there)| here != there);
            (session.automated, is_slight(session), is_elsewhere)
        };
        if let Some(best) = (0..sessions.len().min(RECENT)).min_by_key(|&n| rank(sessions[n])) {
            sessions[..=best].rotate_right(1);
        }
        sessions.truncate(limit);
        Ok(sessions)
    }

    /// How many sessions there are: all, or only the automated ones or the others.
    pub fn count(&self, automated: Option<bool>) -> Result<usize> {
        self.catalog.count(self.archive, &Filter { automated, ..self.project.clone() })
    }

    /// The sessions named by number, id or title, oldest first and each once.
    pub fn pick(&self, names: &[String]) -> Result<Vec<&'a Session>> {
        let mut picked = names.iter().map(|name| self.one(name.trim())).collect::<Result<Vec<_>>>()?;
        picked.sort_by_key(|session| (session.updated_at, &session.id));
        picked.dedup_by_key(|session| session.number);
        let is_one_project = picked.iter().all(|session| session.project_key == picked[0].project_key);
        ensure!(is_one_project, "these sessions are of different projects; continue one project at a time");
        Ok(picked)
    }

    fn one(&self, name: &str) -> Result<&'a Session> {
        if let Some(number) = name.parse::<usize>().ok().filter(|_| name.len() <= LONGEST_NUMBER) {
            let Some(session) = self.first(number)?.get(number.wrapping_sub(1)).copied() else {
                bail!("there is no number {number}; this project has {}", text::count(self.count(None)?, "session"));
            };
            return Ok(session);
        }
        if name.eq_ignore_ascii_case(LAST) {
            let has_sessions = self.count(None)? > 0;
            return self.catalog.find_in(
                self.archive,
                name,
                self.project.project_key.as_deref().filter(|_| has_sessions),
            );
        }
        let mut sessions =
            if name.len() < SHORTEST_ID { Vec::new() } else { self.catalog.starting_with(self.archive, name)? };
        sessions.retain(|session| session.is_listed() && self.project.admits(session));
        if sessions.is_empty() {
            sessions = self.first(usize::MAX)?;
        }
        let wanted = text::one_line(&name.to_lowercase());
        let title = |session: &Session| text::one_line(&session.title.to_lowercase());
        let by_id = |session: &Session| {
            [&session.id, &session.native_id].iter().any(|id| id.to_lowercase().starts_with(&wanted))
        };
        let tests: [&dyn Fn(&Session) -> bool; 3] =
            [&|session| title(session) == wanted, &by_id, &|session| title(session).contains(&wanted)];
        for fits in tests.into_iter().filter(|_| !wanted.is_empty()) {
            let found: Vec<_> = sessions.iter().copied().filter(|session| fits(session)).collect();
            match found[..] {
                [] => {}
                [session] => return Ok(session),
                _ => {
                    let some: Vec<_> = found.iter().take(4).map(|session| ids::short(&session.id)).collect();
                    bail!(
                        "{name:?} fits {} sessions (such as {}); give a number or an id",
                        found.len(),
                        some.join(", ")
                    );
                }
            }
        }
        match self.catalog.find(self.archive, name) {
            Ok(session) if session.is_delegated() => {
                bail!("{name:?} is a subagent; continue the session that started it")
            }
            Ok(of_another_project) => Ok(of_another_project),
            Err(_) => {
                bail!("no session of this project has the id or title {name:?}; `session-memory resume` lists them")
            }
        }
    }
}
