//! The sessions that can be continued here, and picking among them.

use crate::base::error::{Result, bail, ensure};
use crate::base::{ids, text};
use crate::store::catalog::{Catalog, LAST, Session};
use crate::store::project::Project;
use crate::workflow::handoff::work::is_slight;

/// The recommended session is chosen from this many of the newest.
const RECENT: usize = 10;

/// Up to this many digits are a place in the list, and more are the start of an id.
const LONGEST_NUMBER: usize = 3;

pub struct Choices<'a> {
    /// The project's sessions: the recommended one, then the others, newest first and automated ones last.
    pub sessions: Vec<&'a Session>,
    catalog: &'a Catalog,
}

impl<'a> Choices<'a> {
    /// Recommends the newest session in which something was done, preferring the branch that is checked out.
    pub fn new(catalog: &'a Catalog, project: &Project, branch: Option<&str>) -> Self {
        let mut sessions: Vec<_> = catalog.top_level().filter(|session| session.is_in(project)).collect();
        sessions.sort_by_key(|session| session.automated);
        let rank = |session: &Session| {
            let is_elsewhere = branch.zip(session.branch.as_deref()).is_some_and(|(here, there)| here != there);
            (session.automated, is_slight(session), is_elsewhere)
        };
        if let Some(best) = (0..sessions.len().min(RECENT)).min_by_key(|&n| rank(sessions[n])) {
            sessions[..=best].rotate_right(1);
        }
        Self { sessions, catalog }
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
            let Some(session) = self.sessions.get(number.wrapping_sub(1)) else {
                bail!("there is no number {number}; this project has {}", text::count(self.sessions.len(), "session"));
            };
            return Ok(session);
        }
        if name.eq_ignore_ascii_case(LAST) {
            let project_key = self.sessions.first().and_then(|session| session.project_key.as_deref());
            return self.catalog.find_in(name, project_key);
        }
        let wanted = text::one_line(&name.to_lowercase());
        let title = |session: &Session| text::one_line(&session.title.to_lowercase());
        let by_id = |session: &Session| {
            [&session.id, &session.native_id].iter().any(|id| id.to_lowercase().starts_with(&wanted))
        };
        let tests: [&dyn Fn(&Session) -> bool; 3] =
            [&|session| title(session) == wanted, &by_id, &|session| title(session).contains(&wanted)];
        for fits in tests.into_iter().filter(|_| !wanted.is_empty()) {
            let found: Vec<_> = self.sessions.iter().copied().filter(|session| fits(session)).collect();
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
        match self.catalog.find(name) {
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
