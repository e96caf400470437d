//! All sessions, in memory, with what only shows across them: projects, parents and what is listed.

mod automation;
mod clock;
mod names;
mod relations;
mod session;

use std::collections::{HashMap, HashSet};

pub use automation::fold_automated;
pub use clock::is_in_the_future;
pub use names::NamedProject;
use schema::{GroupId, Relation, SessionNumber, Time};
pub use session::{Presence, Session, Spend};

use crate::base::error::{Error, Result};
use crate::base::ids;
use crate::store::archive::Archive;
use crate::store::project::{LoggedFolder, Project, Projects, SessionFolders};

/// The name of the newest session that is not automated.
pub const LAST: &str = "last";

/// How far up a chain of parents is followed. Logs can claim a loop.
const DEEPEST: usize = 64;

/// One of the sessions whose messages make up a history.
pub struct HistoryPart<'a> {
    pub session: &'a Session,
    /// For a fork's parent: where the fork left it.
    pub fork_point: Option<ForkPoint>,
}

/// A fork shares its parent's messages that have a lower ordinal and no later time.
#[derive(Clone, Copy)]
pub struct ForkPoint {
    pub ordinal: i64,
    pub at: Time,
}

/// Orders sessions: parents before their forks, then by start, end and id.
pub type Age<'a> = (usize, Time, Time, &'a str);

pub struct Catalog {
    /// Newest first, subagents included.
    pub sessions: Vec<Session>,
    pub projects: Projects,
    /// The log groups that hold an excluded session.
    pub excluded_groups: HashSet<GroupId>,
    by_id: HashMap<String, usize>,
    by_number: HashMap<SessionNumber, usize>,
}

impl Catalog {
    /// Without the sessions of excluded projects.
    pub fn load(archive: &Archive) -> Result<Self> {
        let mut catalog = Self::load_with_excluded(archive)?;
        if !catalog.excluded_groups.is_empty() {
            catalog.sessions.retain(|session| !session.is_excluded);
            (catalog.by_id, catalog.by_number) = indexes(&catalog.sessions);
        }
        Ok(catalog)
    }

    /// Loads the sessions, and holds the archive still so that all that is read later is from the same moment.
    pub fn snapshot(archive: &Archive) -> Result<Self> {
        archive.hold_still()?;
        Self::load(archive)
    }

    pub fn load_with_excluded(archive: &Archive) -> Result<Self> {
        let mut sessions = Session::load_all(archive, true)?;
        relations::link(&archive.db, &mut sessions)?;
        let claims = sessions.iter().rev().filter_map(|session| {
            Some(LoggedFolder {
                cwd: session.cwd.as_deref()?,
                remote: session.remote.as_deref(),
                has_branch: session.branch.is_some(),
            })
        });
        let projects = Projects::load(archive, claims)?;
        let (by_id, by_number) = indexes(&sessions);
        let mut catalog = Self { sessions, projects, excluded_groups: HashSet::new(), by_id, by_number };
        catalog.link_unnamed_parents(archive)?;
        catalog.adopt_leaf_titles(archive)?;
        catalog.assign_projects();
        automation::mark(&mut catalog.sessions);
        Ok(catalog)
    }

    /// Some subagents' logs look like a person's session, and only the prompt that a parent gave tells otherwise.
    fn link_unnamed_parents(&mut self, archive: &Archive) -> Result<()> {
        let mut query = archive.db.prepare(
            "SELECT child.id AS child, max(parent.id) AS parent FROM (SELECT * FROM threads WHERE delegated <> '') AS parent
             CROSS JOIN threads AS child ON child.opening IS NOT NULL AND instr(parent.delegated, child.opening)
             WHERE child.parent IS NULL AND child.id <> parent.id AND child.prompts = 1 GROUP BY child.id",
        )?;
        for link in query.query_map([], |row| Ok((row.get::<_, String>("child")?, row.get("parent")?)))? {
            let (child, parent) = link?;
            if let Some(&child) = self.by_id.get(&child) {
                (self.sessions[child].parent, self.sessions[child].relation) = (Some(parent), Some(Relation::Subagent));
            }
        }
        Ok(())
    }

    /// A tool may write a session's title into the log of a later one.
    fn adopt_leaf_titles(&mut self, archive: &Archive) -> Result<()> {
        let sql = "SELECT number, leaves, leaf_titles FROM threads WHERE coalesce(leaves, leaf_titles) NOT NULL";
        let mut query = archive.db.prepare(sql)?;
        let (mut rows, mut titles, mut untitled) = (query.query([])?, HashMap::<String, String>::new(), Vec::new());
        while let Some(row) = rows.next()? {
            titles.extend(serde_json::from_str::<HashMap<_, _>>(
                row.get_ref("leaf_titles")?.as_str_or_null()?.unwrap_or("{}"),
            )?);
            untitled.extend(self.by_number.get(&row.get("number")?).zip(row.get::<_, Option<String>>("leaves")?));
        }
        for (&n, leaves) in untitled {
            if let Some(title) = leaves.rsplit(' ').find_map(|leaf| titles.get(leaf)) {
                self.sessions[n].title = archive.row_masker()?.excerpt(title.clone());
            }
        }
        Ok(())
    }

    fn assign_projects(&mut self) {
        for n in 0..self.sessions.len() {
            let session = &self.sessions[n];
            let location = self.lineage(session).find_map(Session::location);
            let (cwd, project) =
                location.map(|location| (location.folder.to_owned(), self.projects.of(&location))).unzip();
            let folders = SessionFolders {
                start: cwd.as_deref().zip(project.as_ref()),
                later: &session.later_folders,
                encoded: session.encoded_folder.as_deref(),
            };
            let is_excluded = self.projects.excludes_session(&session.tool, &folders);
            self.excluded_groups.extend(is_excluded.then_some(session.group));
            let session = &mut self.sessions[n];
            (session.cwd, session.is_excluded) = (cwd, is_excluded);
            (session.project, session.project_key) = project.map(|project| (project.root, project.key)).unzip();
        }
    }

    /// `None` for a session with no folder.
    pub fn project_of(&self, session: &Session) -> Option<Project> {
        // A subagent without a folder of its own has been given its parent's, which was observed for the parent.
        let same_folder = self.lineage(session).take_while(|above| above.cwd == session.cwd);
        let mut projects = same_folder.filter_map(Session::location).map(|location| self.projects.of(&location));
        projects.find(|project| session.is_in(project))
    }

    pub fn get(&self, id: &str) -> Option<&Session> {
        self.by_id.get(id).map(|&n| &self.sessions[n])
    }

    pub fn by_number(&self, number: SessionNumber) -> Option<&Session> {
        self.by_number.get(&number).map(|&n| &self.sessions[n])
    }

    /// The session that a person names by its id, its native id, a unique start of either, or `last` for the newest.
    pub fn find(&self, name: &str) -> Result<&Session> {
        self.find_in(name, None)
    }

    /// As `find`, but `last` is the newest session of the project with this key.
    pub fn find_in(&self, name: &str, project_key: Option<&str>) -> Result<&Session> {
        let name = name.trim();
        if name.eq_ignore_ascii_case(LAST) {
            let is_wanted = |session: &&Session| project_key.is_none() || session.project_key.as_deref() == project_key;
            let newest = self.top_level().filter(is_wanted).min_by_key(|session| session.automated);
            return newest.ok_or_else(|| Error::not_found("session", "there is no session yet"));
        }
        let starts = |id: &str| id.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let mut found: Vec<_> =
            self.sessions.iter().filter(|session| starts(&session.id) || starts(&session.native_id)).collect();
        if found.iter().any(|session| session.native_id.eq_ignore_ascii_case(name)) {
            found.retain(|session| session.native_id.eq_ignore_ascii_case(name));
        }
        // The parts of a conversation that moved to other folders have its native id too.
        if found.iter().all(|session| session.group == found[0].group && session.native_id == found[0].native_id) {
            found.sort_by_key(|session| session.relation == Some(Relation::Moved));
            found.truncate(1);
        }
        match found[..] {
            [session] if !name.is_empty() => Ok(session),
            [] | [_] => Err(Error::not_found("session", format!("no session's id starts with {name:?}"))
                .with_hint("`session-memory list` shows the ids")),
            _ => {
                let some: Vec<_> = found.iter().take(4).map(|session| ids::short(&session.id)).collect();
                Err(Error::ambiguous(
                    "session",
                    format!("{name:?} fits {} sessions (such as {})", found.len(), some.join(", ")),
                ))
            }
        }
    }

    /// The session, its parent, and so on, as far as they are in the archive.
    pub fn lineage<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = &'a Session> {
        std::iter::successors(Some(session), |session| self.get(session.parent.as_deref()?)).take(DEEPEST)
    }

    /// Orders a session before the forks that copied it.
    pub fn age<'a>(&self, session: &'a Session) -> Age<'a> {
        (self.lineage(session).count(), session.started_at, session.updated_at, &session.id)
    }

    /// The listed session under which this one's messages count: itself, or the one that delegated to it. `None` for
    /// an approval review, and for a subagent that has neither a parent in the archive nor tool calls of its own.
    pub fn root_session<'a>(&'a self, session: &'a Session) -> Option<&'a Session> {
        let top = self.lineage(session).find(|above| !above.is_delegated()).or_else(|| self.lineage(session).last())?;
        let is_review = |session: &Session| session.relation == Some(Relation::ApprovalReview);
        (!is_review(session) && !is_review(top) && (!top.is_delegated() || top.calls > 0)).then_some(top)
    }

    /// Top-level sessions, newest first.
    pub fn top_level(&self) -> impl Iterator<Item = &Session> {
        self.sessions
            .iter()
            .filter(|session| self.root_session(session).is_some_and(|top| top.number == session.number))
    }

    /// The subagents and reviews under a session, at any depth, oldest first.
    pub fn subagents(&self, session: &Session) -> Vec<&Session> {
        let under = |child: &&Session| {
            let mut delegated = self.lineage(child).take_while(|above| above.is_delegated());
            child.number != session.number && delegated.any(|above| above.parent.as_ref() == Some(&session.id))
        };
        let mut found: Vec<_> = self.sessions.iter().filter(under).collect();
        found.sort_by_key(|child| (child.started_at, &child.id));
        found
    }

    /// The sessions whose messages make up this one, oldest first. They are several where a fork holds no copy of its
    /// history, and only points into its parent's.
    pub fn history<'a>(&'a self, session: &'a Session) -> Vec<HistoryPart<'a>> {
        let mut parts = vec![HistoryPart { session, fork_point: None }];
        for (fork, parent) in self.lineage(session).zip(self.lineage(session).skip(1)) {
            let Some(before) = fork.shares_before else { break };
            let ordinal = parts[0].fork_point.map_or(before, |later| before.min(later.ordinal));
            parts.insert(
                0,
                HistoryPart { session: parent, fork_point: Some(ForkPoint { ordinal, at: fork.started_at }) },
            );
        }
        parts
    }
}

fn indexes(sessions: &[Session]) -> (HashMap<String, usize>, HashMap<SessionNumber, usize>) {
    sessions.iter().enumerate().map(|(n, session)| ((session.id.clone(), n), (session.number, n))).unzip()
}
