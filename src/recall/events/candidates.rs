//! Finds the sessions that may hold the events which a request asks for. A rollup rules out most of the older ones.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use schema::{EventKind, Status, Time};

use super::Request;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Filter, Session, sort_newest_first};
use crate::store::rollups::{Rollup, Sought};

/// The kinds that are too many for a rollup to list.
pub const UNLISTED: [EventKind; 2] = [EventKind::Command, EventKind::FileChange];

pub struct Candidates<'a> {
    /// Listed sessions, newest first.
    pub sessions: Vec<&'a Session>,
    /// If there are more, the latest time that an event of theirs can have.
    pub horizon: Option<Time>,
}

/// The sessions of the newest events, no more than `most`. `rollups` are by project key.
pub fn newest<'a>(
    archive: &Archive,
    catalog: &'a Catalog,
    rollups: &HashMap<String, Rollup>,
    request: &Request,
    most: usize,
) -> Result<Candidates<'a>> {
    let (filter, limit) = (&request.filter, most.saturating_add(1));
    let listed_kinds = listed_kinds(request);
    let mut found = Vec::new();
    if rollups.is_empty() || listed_kinds.is_none() && request.older_sessions.is_none() {
        found = catalog.numbers(archive, filter, limit)?;
    } else {
        let keys: BTreeSet<_> = match &filter.project_key {
            Some(key) => [key.clone()].into(),
            None => catalog.tallies(archive)?.into_iter().map(|tally| tally.project_key).collect(),
        };
        for key in keys {
            let rollup = rollups.get(&key);
            let since = filter.since.max(rollup.map(|rollup| rollup.until));
            found.extend(catalog.numbers(
                archive,
                &Filter { project_key: Some(key), since, ..filter.clone() },
                limit,
            )?);
            if let (Some(rollup), Some(kinds), None) = (rollup, &listed_kinds, &request.older_sessions) {
                let stands = request.status.map(|status| !matches!(status, Status::Done | Status::Superseded));
                let sought = Sought { kinds, stands, since: filter.since, until: filter.until };
                found.extend(rollup.newest(&archive.db, &sought, limit)?);
            }
        }
        found.sort_by_key(|(_, time)| Reverse(*time));
    }
    let horizon = found.get(most).map(|(_, time)| *time);
    let numbers = found.iter().take(most).map(|(number, _)| number).chain(request.older_sessions.iter().flatten());
    let mut sessions = catalog.load(archive, numbers.copied())?;
    sessions.retain(|session| session.is_listed() && filter.admits(session));
    sort_newest_first(&mut sessions);
    sessions.dedup_by_key(|session| session.number);
    Ok(Candidates { sessions, horizon })
}

/// The kinds of event that the request can match, if a rollup lists them all.
fn listed_kinds(request: &Request) -> Option<Vec<EventKind>> {
    let mut kinds = if request.kinds.is_empty() { EventKind::ALL.to_vec() } else { request.kinds.clone() };
    // Of the unlisted kinds, only an edit that was rewound has a status.
    if request.status.is_some_and(|status| status != Status::Superseded) {
        kinds.retain(|kind| !UNLISTED.contains(kind));
    }
    kinds.iter().all(|kind| !UNLISTED.contains(kind)).then_some(kinds)
}
