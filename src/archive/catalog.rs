//! All sessions, in memory, with what only shows across them: projects, parents and what is listed.

use std::collections::HashMap;

use anyhow::{Result, bail};
use rusqlite::Row;
use schema::{Relation, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::Archive;
use crate::ids;
use crate::project::{Claim, Project, Projects};

/// How far up a chain of parents is followed. Logs can claim a loop.
const DEEPEST: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Present,
    Deleted,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Session {
    pub id: String,
    pub tool: String,
    pub native_id: String,
    pub parent: Option<String>,
    pub relation: Option<Relation>,
    /// The root folder of the session's project.
    pub project: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub title: String,
    pub started_at: Time,
    pub updated_at: Time,
    /// How many messages it has, apart from injected ones.
    pub messages: u32,
    /// How many of them a person typed.
    pub prompts: u32,
    /// Whether the tool still has the session's log.
    pub source: Presence,
    /// Whether it is known only from a history of prompts.
    pub partial: bool,
    pub machine: String,
    #[serde(skip)]
    pub number: i64,
    #[serde(skip)]
    pub unit: i64,
    #[serde(skip)]
    pub project_key: Option<String>,
    #[serde(skip)]
    pub remote: Option<String>,
    #[serde(skip)]
    pub calls: u32,
    /// Bytes of prompts, replies, calls and output.
    #[serde(skip)]
    pub lengths: [u64; 4],
    #[serde(skip)]
    pub(super) shares_before: Option<i64>,
    #[serde(skip)]
    pub(super) marks: String,
}

impl Session {
    /// Whether an agent started it, and not a person.
    pub fn is_delegated(&self) -> bool {
        matches!(self.relation, Some(Relation::Subagent | Relation::ApprovalReview))
    }

    pub fn is_in(&self, project: &Project) -> bool {
        self.project_key.as_ref() == Some(&project.key)
    }

    /// The last part of the project's folder.
    pub fn project_name(&self) -> &str {
        self.project.as_deref().and_then(|root| root.rsplit('/').next()).unwrap_or_default()
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            number: row.get(0)?,
            id: row.get(1)?,
            unit: row.get(2)?,
            tool: row.get(3)?,
            native_id: row.get(4)?,
            parent: row.get(5)?,
            relation: row.get(6)?,
            shares_before: row.get(7)?,
            cwd: row.get(8)?,
            branch: row.get(9)?,
            remote: row.get(10)?,
            machine: row.get(11)?,
            title: row.get(12)?,
            started_at: row.get(13)?,
            updated_at: row.get(14)?,
            partial: row.get(15)?,
            messages: row.get(16)?,
            prompts: row.get(17)?,
            calls: row.get(18)?,
            lengths: [row.get(19)?, row.get(20)?, row.get(21)?, row.get(22)?],
            marks: row.get(23)?,
            source: if row.get(24)? { Presence::Present } else { Presence::Deleted },
            project: None,
            project_key: None,
        })
    }
}

pub struct Catalog {
    /// Newest first, subagents included, and without the sessions of excluded projects.
    pub sessions: Vec<Session>,
    pub projects: Projects,
    by_id: HashMap<String, usize>,
    by_number: HashMap<i64, usize>,
}

impl Catalog {
    pub fn load(archive: &Archive) -> Result<Self> {
        let mut catalog = Self::load_with_excluded(archive)?;
        if !archive.settings.config.exclude.is_empty() {
            let projects = &catalog.projects;
            catalog.sessions.retain(|session| {
                !session.cwd.as_deref().is_some_and(|cwd| {
                    projects.excludes(cwd, &projects.on(&session.machine, cwd, session.remote.as_deref()))
                })
            });
            (catalog.by_id, catalog.by_number) = indexes(&catalog.sessions);
        }
        Ok(catalog)
    }

    pub fn load_with_excluded(archive: &Archive) -> Result<Self> {
        let mut query = archive.db.prepare(
            "SELECT number, id, unit, tool, native_id, parent, relation, shares_before, cwd, branch, remote, machine,
                    title, started_at, updated_at, partial, messages, prompts, calls, user_bytes, assistant_bytes,
                    call_bytes, output_bytes, marks,
                    EXISTS (SELECT 1 FROM sightings WHERE sightings.unit = threads.unit AND whole)
             FROM threads WHERE messages > 0",
        )?;
        let mut sessions = query.query_map([], Session::from_row)?.collect::<Result<Vec<_>, _>>()?;
        sessions.sort_unstable_by(|a, b| (b.updated_at, &b.id).cmp(&(a.updated_at, &a.id)));
        let claims = sessions.iter().rev().filter_map(|session| {
            Some(Claim {
                cwd: session.cwd.as_deref()?,
                remote: session.remote.as_deref(),
                has_branch: session.branch.is_some(),
            })
        });
        let projects = Projects::load(&archive.db, &archive.settings, claims)?;
        let (by_id, by_number) = indexes(&sessions);
        let mut catalog = Self { sessions, projects, by_id, by_number };
        catalog.link_unnamed_parents(archive)?;
        catalog.adopt_leaf_titles(archive)?;
        catalog.assign_projects();
        Ok(catalog)
    }

    /// Some subagents' logs look like a person's session, and only the prompt that a parent gave tells otherwise.
    fn link_unnamed_parents(&mut self, archive: &Archive) -> Result<()> {
        let mut query = archive.db.prepare(
            "SELECT child.id, max(parent.id) FROM (SELECT * FROM threads WHERE delegated <> '') AS parent
             CROSS JOIN threads AS child ON child.opening IS NOT NULL AND instr(parent.delegated, child.opening)
             WHERE child.parent IS NULL AND child.id <> parent.id AND child.prompts = 1 GROUP BY child.id",
        )?;
        for link in query.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))? {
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
        let rows: Vec<(i64, Option<String>, Option<String>)> =
            query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let mut titles = HashMap::<String, String>::new();
        for given in rows.iter().filter_map(|(.., given)| given.as_deref()) {
            titles.extend(serde_json::from_str::<HashMap<_, _>>(given)?);
        }
        for (number, leaves, _) in &rows {
            let title = leaves.iter().flat_map(|leaves| leaves.rsplit(' ')).find_map(|leaf| titles.get(leaf));
            if let Some((&n, title)) = self.by_number.get(number).zip(title) {
                self.sessions[n].title.clone_from(title);
            }
        }
        Ok(())
    }

    fn assign_projects(&mut self) {
        let mut resolved = HashMap::<(String, Option<String>, String), Project>::new();
        for n in 0..self.sessions.len() {
            let placed = self
                .lineage(&self.sessions[n])
                .find_map(|session| Some((session.cwd.clone()?, session.remote.clone(), session.machine.clone())));
            let Some(placed) = placed else { continue };
            self.sessions[n].cwd.get_or_insert_with(|| placed.0.clone());
            let project = resolved
                .entry(placed)
                .or_insert_with_key(|(cwd, remote, machine)| self.projects.on(machine, cwd, remote.as_deref()));
            (self.sessions[n].project, self.sessions[n].project_key) =
                (Some(project.root.clone()), Some(project.key.clone()));
        }
    }

    pub fn get(&self, id: &str) -> Option<&Session> {
        self.by_id.get(id).map(|&n| &self.sessions[n])
    }

    pub fn by_number(&self, number: i64) -> Option<&Session> {
        self.by_number.get(&number).map(|&n| &self.sessions[n])
    }

    /// The session that a person names by its id, its native id, or a unique start of either.
    pub fn find(&self, name: &str) -> Result<&Session> {
        let name = name.trim();
        let starts = |id: &str| id.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let mut found: Vec<_> =
            self.sessions.iter().filter(|session| starts(&session.id) || starts(&session.native_id)).collect();
        if found.iter().any(|session| session.native_id.eq_ignore_ascii_case(name)) {
            found.retain(|session| session.native_id.eq_ignore_ascii_case(name));
        }
        match found[..] {
            [session] if !name.is_empty() => Ok(session),
            [] | [_] => bail!("no session's id starts with {name:?}; `session-memory list` shows the ids"),
            _ => {
                let some: Vec<_> = found.iter().take(4).map(|session| ids::short(&session.id)).collect();
                bail!("{name:?} fits {} sessions (such as {}); give more of the id", found.len(), some.join(", "))
            }
        }
    }

    /// The session, its parent, and so on, as far as they are in the archive.
    pub fn lineage<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = &'a Session> {
        std::iter::successors(Some(session), |session| self.get(session.parent.as_deref()?)).take(DEEPEST)
    }

    /// The listed session under which this one's messages count: itself, or the one that delegated to it. `None` for
    /// an approval review, and for a subagent that has neither a parent in the archive nor tool calls of its own.
    pub fn top<'a>(&'a self, session: &'a Session) -> Option<&'a Session> {
        let top = self.lineage(session).find(|above| !above.is_delegated()).or_else(|| self.lineage(session).last())?;
        let is_review = |session: &Session| session.relation == Some(Relation::ApprovalReview);
        (!is_review(session) && !is_review(top) && (!top.is_delegated() || top.calls > 0)).then_some(top)
    }

    /// Top-level sessions, newest first.
    pub fn listed(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(|session| self.top(session).is_some_and(|top| top.number == session.number))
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

    /// The sessions whose messages make up this one, oldest first. A fork may hold no copy of its history: its
    /// parents then come with the ordinal and the time before which their messages are shared.
    pub fn history<'a>(&'a self, session: &'a Session) -> Vec<(&'a Session, Option<(i64, Time)>)> {
        let mut parts = vec![(session, None)];
        for (fork, parent) in self.lineage(session).zip(self.lineage(session).skip(1)) {
            let Some(before) = fork.shares_before else { break };
            let tightest = parts[0].1.map_or(before, |(earlier, _)| before.min(earlier));
            parts.insert(0, (parent, Some((tightest, fork.started_at))));
        }
        parts
    }
}

fn indexes(sessions: &[Session]) -> (HashMap<String, usize>, HashMap<i64, usize>) {
    sessions.iter().enumerate().map(|(n, session)| ((session.id.clone(), n), (session.number, n))).unzip()
}
