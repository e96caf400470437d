//! The sessions, with what only shows across them: projects, parents and what is listed.
//!
//! A sync keeps that in the table `catalog`. A `Catalog` loads from it only the sessions that are asked for, each with
//! its family: every session that it is related to. So `lineage`, `subagents` and the like need no query, and `get` and
//! `by_number` know only what was loaded.

mod automation;
mod family;
mod filter;
mod find;
mod fold;
mod links;
mod names;
mod query;
mod refresh;
mod session;
mod table;
mod tallies;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use elsa::FrozenVec;
pub use family::{Age, ForkPoint, HistoryPart};
pub use filter::Filter;
pub use find::LAST;
pub use names::NamedProject;
pub use query::{Attribute, Outline};
pub use refresh::{clear, rebuild, refresh};
use rusqlite::Connection;
use schema::{GroupId, SessionNumber};
pub use session::{Presence, Session, Spend};
pub use table::number_of;
pub use tallies::{Tally, largest_project, total as total_listed};

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog_due;
use crate::store::project::Projects;

pub struct Catalog {
    pub projects: Projects,
    loaded: FrozenVec<Box<Session>>,
    index: RefCell<Index>,
    /// Set where all sessions were folded from their logs' rows, and the table is not used.
    folded: Option<Folded>,
}

/// Places in `Catalog::loaded`.
#[derive(Default)]
struct Index {
    by_id: HashMap<String, usize>,
    by_number: HashMap<SessionNumber, usize>,
    by_family: HashMap<SessionNumber, Vec<usize>>,
    is_complete: bool,
}

struct Folded {
    /// The sessions that are excluded or have no messages.
    hidden: Vec<Session>,
    /// A database in memory with the tables that queries read.
    tables: OnceCell<Connection>,
}

impl Catalog {
    /// Holds the archive still, so that all that is read later is from the same moment.
    pub fn snapshot(archive: &Archive) -> Result<Self> {
        archive.hold_still()?;
        Self::open(archive)
    }

    /// Without excluded sessions. The table is not used while a change of the logs or of `config.toml` has yet to reach
    /// it.
    pub fn open(archive: &Archive) -> Result<Self> {
        if !catalog_due::any(&archive.db)?
            && let Some(projects) = refresh::stored_projects(archive)?
        {
            return Ok(Self::new(projects, None));
        }
        Self::fold(archive, false)
    }

    /// All sessions at once, for work that changes the archive or reads all of it.
    pub fn fold(archive: &Archive, with_excluded: bool) -> Result<Self> {
        let projects = Projects::load(archive)?;
        let all = fold::fold(archive, &projects, fold::Logged::all(archive, archive.row_masker()?)?, with_excluded)?;
        let (shown, hidden) = all.into_iter().partition(|session| session.is_shown(with_excluded));
        let catalog = Self::new(projects, Some(Folded { hidden, tables: OnceCell::new() }));
        catalog.add(shown);
        Ok(catalog)
    }

    fn new(projects: Projects, folded: Option<Folded>) -> Self {
        Self { projects, loaded: FrozenVec::new(), index: RefCell::default(), folded }
    }

    fn add(&self, sessions: Vec<Session>) {
        let mut index = self.index.borrow_mut();
        for session in sessions {
            let place = self.loaded.len();
            if *index.by_number.entry(session.number).or_insert(place) == place {
                index.by_id.insert(session.id.clone(), place);
                index.by_family.entry(session.family).or_default().push(place);
                self.loaded.push(Box::new(session));
            }
        }
    }

    /// The database that has the tables `catalog` and `tallies` for these sessions.
    fn tables<'a>(&'a self, archive: &'a Archive) -> Result<&'a Connection> {
        let Some(Folded { tables, .. }) = &self.folded else { return Ok(&archive.db) };
        if let Some(db) = tables.get() {
            return Ok(db);
        }
        let db = table::in_memory(archive, self.loaded.iter())?;
        tallies::recount(&db, self.loaded.iter().map(Session::stored_project_key).collect())?;
        Ok(tables.get_or_init(|| db))
    }

    /// Those of these sessions that exist and are not hidden, in the same order.
    pub fn load(&self, archive: &Archive, numbers: impl IntoIterator<Item = SessionNumber>) -> Result<Vec<&Session>> {
        let numbers: Vec<_> = numbers.into_iter().collect();
        let missing: Vec<_> = numbers.iter().copied().filter(|number| self.by_number(*number).is_none()).collect();
        if self.folded.is_none() && !missing.is_empty() {
            self.add(table::shown_families_of(archive, &missing)?);
        }
        Ok(numbers.into_iter().filter_map(|number| self.by_number(number)).collect())
    }

    /// The session with this id, loaded if need be.
    pub fn fetch(&self, archive: &Archive, id: &str) -> Result<Option<&Session>> {
        if self.folded.is_none() && self.get(id).is_none() {
            self.load(archive, number_of(&archive.db, id)?)?;
        }
        Ok(self.get(id))
    }

    /// Every session, subagents included, newest first.
    pub fn all(&self, archive: &Archive) -> Result<Vec<&Session>> {
        if self.folded.is_none() && !self.index.borrow().is_complete {
            self.add(table::shown(archive)?);
            self.index.borrow_mut().is_complete = true;
        }
        let mut all: Vec<_> = self.loaded.iter().collect();
        sort_newest_first(&mut all);
        Ok(all)
    }

    /// A loaded session.
    pub fn get(&self, id: &str) -> Option<&Session> {
        self.loaded.get(*self.index.borrow().by_id.get(id)?)
    }

    /// A loaded session.
    pub fn by_number(&self, number: SessionNumber) -> Option<&Session> {
        self.loaded.get(*self.index.borrow().by_number.get(&number)?)
    }

    /// The sessions that are excluded or have no messages. Only a catalog from `fold` has them.
    pub fn hidden(&self) -> &[Session] {
        self.folded.as_ref().map_or(&[], |folded| &folded.hidden)
    }

    /// The log groups that hold an excluded session.
    pub fn excluded_groups(&self, archive: &Archive) -> Result<HashSet<GroupId>> {
        if self.folded.is_none() {
            return table::excluded_groups(&archive.db);
        }
        let all = self.hidden().iter().chain(&self.loaded);
        Ok(all.filter(|session| session.is_excluded && session.messages > 0).map(|session| session.group).collect())
    }
}

pub fn sort_newest_first(sessions: &mut [&Session]) {
    sessions.sort_unstable_by(|a, b| (b.updated_at, &b.id).cmp(&(a.updated_at, &a.id)));
}

/// The resolver and the excluded log groups, for a sync that has just refreshed the table.
pub fn exclusions(archive: &Archive) -> Result<(Projects, HashSet<GroupId>)> {
    let projects = refresh::stored_projects(archive)?.map_or_else(|| Projects::load(archive), Ok)?;
    Ok((projects, table::excluded_groups(&archive.db)?))
}
