//! Finds the messages that a fork or a resumed session copied, so that they count once.
//!
//! Each session owns its rows, because its parent may be read later or be forgotten. Copies are told apart here, at
//! query time, and only among sessions that share a fork key: equal text in unrelated sessions is no copy.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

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

/// The originals that share a fork key.
#[derive(Default)]
struct Kin<'a> {
    /// Earliest first.
    members: Vec<(Age<'a>, &'a Session)>,
    first_holders: OnceCell<HashMap<Occurrence, Age<'a>>>,
}

/// The originals of one family, by fork key.
type Family<'a> = HashMap<&'a str, Kin<'a>>;

pub struct ForkDedup<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    is_original: Box<dyn Fn(&Session) -> bool + 'a>,
    /// By `Session::family`.
    families: RefCell<HashMap<SessionNumber, Rc<Family<'a>>>>,
}

impl<'a> ForkDedup<'a> {
    /// Only some sessions count as originals, so that a filter which hides one lets its copy show.
    pub fn new(archive: &'a Archive, catalog: &'a Catalog, is_original: impl Fn(&Session) -> bool + 'a) -> Self {
        Self { archive, catalog, is_original: Box::new(is_original), families: RefCell::default() }
    }

    fn family_of(&self, session: &Session) -> Rc<Family<'a>> {
        let gather = || {
            let mut family = Family::new();
            for member in self.catalog.family(session).into_iter().filter(|member| (self.is_original)(member)) {
                let aged = (self.catalog.age(member), member);
                fork_keys(member).for_each(|key| family.entry(key).or_default().members.push(aged));
            }
            family.values_mut().for_each(|kin| kin.members.sort_by_key(|(age, _)| *age));
            Rc::new(family)
        };
        self.families.borrow_mut().entry(session.family).or_insert_with(gather).clone()
    }

    /// The positions of the session's messages that an earlier session of its family holds too.
    pub fn copies(&self, session: &Session) -> Result<HashSet<u32>> {
        if let Some(imported_at) = self.imported_from_listed(session)? {
            let copied = self.fingerprints(session.number)?.into_iter().filter(|(_, message)| message.at < imported_at);
            return Ok(copied.map(|(row_id, _)| row_id.position()).collect());
        }
        let (age, family) = (self.catalog.age(session), self.family_of(session));
        let earlier = fork_keys(session).filter_map(|key| family.get(key)).filter(|kin| kin.members[0].0 < age);
        let earlier = earlier.map(|kin| self.first_holders(kin)).collect::<Result<Vec<_>>>()?;
        let mut copies = HashSet::new();
        for (row_id, occurrence) in if earlier.is_empty() { Vec::new() } else { self.occurrences(session)? } {
            if earlier.iter().any(|holders| holders.get(&occurrence).is_some_and(|first| *first < age)) {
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
        match parent.filter(|parent| parent.tool != session.tool && (self.is_original)(parent)) {
            Some(_) => sessions::imported_at(&self.archive.db, session.number),
            None => Ok(None),
        }
    }

    /// For each message, the earliest session that holds it. They are read once, however many of them are asked about.
    fn first_holders<'k>(&self, kin: &'k Kin<'a>) -> Result<&'k HashMap<Occurrence, Age<'a>>> {
        if let Some(holders) = kin.first_holders.get() {
            return Ok(holders);
        }
        let mut holders = HashMap::new();
        for (age, member) in &kin.members {
            for (_, occurrence) in self.occurrences(member)? {
                holders.entry(occurrence).or_insert(*age);
            }
        }
        Ok(kin.first_holders.get_or_init(|| holders))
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
