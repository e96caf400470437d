//! Finds the messages that a fork or a resumed session copied, so that they count once.
//!
//! Each session owns its rows, because its parent may be read later or be forgotten. Copies are told apart here, at
//! query time, and only among sessions that share a fork key: equal text in unrelated sessions is no copy.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use schema::{Kind, Relation, SessionNumber, Time};

use super::catalog::{Age, Catalog, Session};
use super::messages::write::{self, Fingerprint};
use super::sessions;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;

/// One message of a session, as it compares with those of other sessions.
#[derive(PartialEq, Eq, Hash)]
struct Occurrence {
    digest: i64,
    /// A turn that only one session took back still stands in the other, and so is no copy.
    rewound: bool,
    /// How many equal messages come before it in its session.
    nth: u32,
}

/// The sessions that share a fork key.
#[derive(Default)]
struct Family<'a> {
    /// Earliest first.
    members: Vec<(Age<'a>, &'a Session)>,
    first_holders: OnceCell<HashMap<Occurrence, Age<'a>>>,
}

pub struct ForkDedup<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    /// By fork key.
    families: HashMap<&'a str, Family<'a>>,
}

impl<'a> ForkDedup<'a> {
    /// Only `sessions` count as originals, so that a filter which hides one lets its copy show.
    pub fn among(archive: &'a Archive, catalog: &'a Catalog, sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let mut families = HashMap::<_, Family>::new();
        for session in sessions {
            let member = (catalog.age(session), session);
            fork_keys(session).for_each(|key| families.entry(key).or_default().members.push(member));
        }
        families.values_mut().for_each(|family| family.members.sort_by_key(|(age, _)| *age));
        Self { archive, catalog, families }
    }

    /// The positions of the session's messages that an earlier session of its family holds too.
    pub fn copies(&self, session: &Session) -> Result<HashSet<u32>> {
        if let Some(imported_at) = self.imported_from_listed(session)? {
            let copied = self.fingerprints(session.number)?.into_iter().filter(|(_, message)| message.at < imported_at);
            return Ok(copied.map(|(row_id, _)| row_id.position()).collect());
        }
        let age = self.catalog.age(session);
        let has_earlier = |key: &&str| self.families.get(key).is_some_and(|family| family.members[0].0 < age);
        let families = fork_keys(session).filter(has_earlier).map(|key| self.first_holders(key));
        let (families, mut copies) = (families.collect::<Result<Vec<_>>>()?, HashSet::new());
        for (row_id, occurrence) in if families.is_empty() { Vec::new() } else { self.occurrences(session)? } {
            if families.iter().any(|holders| holders.get(&occurrence).is_some_and(|first| *first < age)) {
                copies.insert(row_id.position());
            } else if row_id.kind() == Some(Kind::User) {
                // From its first new prompt on, a fork goes its own way.
                break;
            }
        }
        Ok(copies)
    }

    /// When the session was imported, if its original is among the sessions. An import rewrites tool calls, so its
    /// copies are known by their time and not by their text.
    fn imported_from_listed(&self, session: &Session) -> Result<Option<Time>> {
        let parent = session.parent.as_deref().and_then(|parent| self.catalog.get(parent));
        match parent.filter(|parent| parent.tool != session.tool && self.families.contains_key(&*parent.id)) {
            Some(_) => sessions::imported_at(&self.archive.db, session.number),
            None => Ok(None),
        }
    }

    /// For each message of a family, the earliest session that holds it. Each family is read once, however many of its
    /// sessions are asked about.
    fn first_holders(&self, fork_key: &str) -> Result<&HashMap<Occurrence, Age<'a>>> {
        let family = &self.families[fork_key];
        if let Some(holders) = family.first_holders.get() {
            return Ok(holders);
        }
        let mut holders = HashMap::new();
        for (age, member) in &family.members {
            for (_, occurrence) in self.occurrences(member)? {
                holders.entry(occurrence).or_insert(*age);
            }
        }
        Ok(family.first_holders.get_or_init(|| holders))
    }

    fn occurrences(&self, session: &Session) -> Result<Vec<(MessageRowId, Occurrence)>> {
        let mut counts = HashMap::<_, u32>::new();
        let numbered = |(row_id, Fingerprint { digest, rewound, .. })| {
            let nth = *counts.entry((digest, rewound)).and_modify(|count| *count += 1).or_default();
            (row_id, Occurrence { digest, rewound, nth })
        };
        Ok(self.fingerprints(session.number)?.into_iter().map(numbered).collect())
    }

    fn fingerprints(&self, session: SessionNumber) -> Result<Vec<(MessageRowId, Fingerprint)>> {
        write::fingerprints(&self.archive.db, session)
    }
}

/// The keys by which copies of one history find each other. A fork key is hashed like a session's key, so a session's
/// own id is one of them.
fn fork_keys(session: &Session) -> impl Iterator<Item = &str> {
    let copied_from = session.parent.as_deref().filter(|_| session.relation == Some(Relation::Fork));
    let family = session.fork_keys.split_whitespace().chain(copied_from);
    family.filter(|_| session.shares_before.is_none()).chain([session.id.as_str()])
}
