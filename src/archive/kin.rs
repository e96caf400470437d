//! Finds the messages that a fork or a resumed session copied, so that they count once.
//!
//! Each session owns its rows, because its parent may be read later or be forgotten. Copies are told apart here, at
//! query time, and only among kin: equal text in unrelated sessions is no copy.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use schema::{Kind, Relation};

use super::Archive;
use super::catalog::{Catalog, Session};
use super::place::Place;

pub struct Kin<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    by_mark: HashMap<&'a str, Vec<&'a Session>>,
}

impl<'a> Kin<'a> {
    /// Only `sessions` count as originals, so that a filter which hides one lets its copy show.
    pub fn among(archive: &'a Archive, catalog: &'a Catalog, sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let mut by_mark = HashMap::<_, Vec<_>>::new();
        for session in sessions {
            marks(session).for_each(|mark| by_mark.entry(mark).or_default().push(session));
        }
        Self { archive, catalog, by_mark }
    }

    /// The positions of the session's messages that an earlier session of its family holds too.
    pub fn copies(&self, session: &Session) -> Result<HashSet<u32>> {
        let age = |session: &Session| {
            (self.catalog.lineage(session).count(), session.started_at, session.updated_at, session.id.clone())
        };
        let kin = marks(session).filter_map(|mark| self.by_mark.get(mark)).flatten();
        let earlier = kin.filter(|other| other.number != session.number && age(other) < age(session));
        let mut originals = HashMap::<i64, u32>::new();
        for number in earlier.map(|other| other.number).collect::<HashSet<_>>() {
            let mut held = HashMap::<i64, u32>::new();
            for (_, digest) in self.digests(number)? {
                let count = held.entry(digest).or_default();
                *count += 1;
                originals.entry(digest).and_modify(|most| *most = (*most).max(*count)).or_insert(*count);
            }
        }
        let mut copies = HashSet::new();
        for (place, digest) in if originals.is_empty() { Vec::new() } else { self.digests(session.number)? } {
            match originals.get_mut(&digest).filter(|left| **left > 0) {
                Some(left) => {
                    *left -= 1;
                    copies.insert(place.position());
                }
                // From its first new prompt on, a fork goes its own way.
                None if place.kind() == Some(Kind::User) => break,
                None => {}
            }
        }
        Ok(copies)
    }

    fn digests(&self, thread: i64) -> Result<Vec<(Place, i64)>> {
        let span = Place::span(thread, 1);
        let mut query =
            self.archive.db.prepare_cached("SELECT place, digest FROM entries WHERE place BETWEEN ? AND ?")?;
        let rows = query.query_map([span.start(), span.end()], |row| Ok((Place(row.get(0)?), row.get(1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

/// A mark is hashed as a session's key is, so naming a session's key makes kin of it.
fn marks(session: &Session) -> impl Iterator<Item = &str> {
    let copied_from = session.parent.as_deref().filter(|_| session.relation == Some(Relation::Fork));
    let family = session.marks.split_whitespace().chain(copied_from);
    family.filter(|_| session.shares_before.is_none()).chain([session.id.as_str()])
}
