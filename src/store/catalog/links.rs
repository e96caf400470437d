//! The table `links`: the keys by which sessions can be related. The sessions with a key that any of them seeks are one
//! family.

use std::collections::{HashMap, HashSet};

use rusqlite::Connection;
use schema::SessionNumber;

use super::fold::Logged;
use crate::base::error::Result;
use crate::base::ids;

/// Each key of a session, with whether it seeks others that have it.
fn keys(logged: &Logged) -> impl Iterator<Item = (&str, bool)> {
    let Logged { session, opening, first_prompt, leaves, delegated, imported_prompts, leaf_titles, .. } = logged;
    let offered = [&session.id].into_iter().chain(opening).chain(first_prompt).chain([leaves]);
    let sought =
        session.parent.iter().chain([&session.fork_keys, delegated, imported_prompts]).chain(leaf_titles.keys());
    let lists = offered.map(|list| (list, false)).chain(sought.map(|list| (list, true)));
    lists.flat_map(|(list, seeks)| list.split_whitespace().map(move |key| (key, seeks)))
}

/// Gives each session the lowest number in its family.
pub(super) fn assign_families(all: &mut [Logged]) {
    let sought = all.iter().flat_map(keys).filter(|(_, seeks)| *seeks);
    let mut holders: HashMap<_, _> = sought.map(|(key, _)| (key, Vec::new())).collect();
    for (place, logged) in all.iter().enumerate() {
        keys(logged).for_each(|(key, _)| holders.get_mut(key).into_iter().for_each(|holders| holders.push(place)));
    }
    let mut lowest_first: Vec<_> = (0..all.len()).collect();
    lowest_first.sort_unstable_by_key(|place| all[*place].session.number);
    let mut families = vec![None; all.len()];
    for first in lowest_first {
        let mut pending = vec![first];
        while let Some(place) = pending.pop() {
            if families[place].is_none() {
                families[place] = Some(all[first].session.number);
                pending.extend(keys(&all[place]).filter_map(|(key, _)| holders.remove(key)).flatten());
            }
        }
    }
    all.iter_mut().zip(families.into_iter().flatten()).for_each(|(logged, family)| logged.session.family = family);
}

pub(super) fn remove(db: &Connection, session: SessionNumber) -> Result<()> {
    db.prepare_cached("DELETE FROM links WHERE thread = ?")?.execute([session])?;
    Ok(())
}

pub(super) fn add(db: &Connection, logged: &Logged) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT OR IGNORE INTO links VALUES (?, ?, ?)")?;
    for (key, seeks) in keys(logged) {
        insert.execute((logged.session.number, ids::hash(&[key]), seeks))?;
    }
    Ok(())
}

/// The sessions with all that are in their families now, or were at the last refresh.
pub(super) fn with_relatives(db: &Connection, mut pending: Vec<SessionNumber>) -> Result<HashSet<SessionNumber>> {
    let numbers = |sql: &str, value: i64| -> Result<Vec<i64>> {
        Ok(db.prepare_cached(sql)?.query_map([value], |row| row.get(0))?.collect::<Result<_, _>>()?)
    };
    let (mut found, mut keys, mut families) = (HashSet::new(), HashSet::new(), HashSet::new());
    while let Some(session) = pending.pop() {
        if !found.insert(session) {
            continue;
        }
        for key in numbers("SELECT key FROM links WHERE thread = ?", session.0)? {
            let sql =
                "SELECT thread FROM links WHERE key = ?1 AND EXISTS (SELECT 1 FROM links WHERE key = ?1 AND seeks = 1)";
            if keys.insert(key) {
                pending.extend(numbers(sql, key)?.into_iter().map(SessionNumber));
            }
        }
        for family in numbers("SELECT family FROM catalog WHERE number = ?", session.0)? {
            if families.insert(family) {
                pending.extend(
                    numbers("SELECT number FROM catalog WHERE family = ?", family)?.into_iter().map(SessionNumber),
                );
            }
        }
    }
    Ok(found)
}
