//! Rolls up the older sessions of each large project: folds them once, and stores what they come to.
//!
//! A status depends only on what came later. So an older event's status now follows from its stored one and the recent
//! sessions, and an answer need not read the sessions in between.

use std::collections::HashMap;

use jiff::tz::TimeZone;
use schema::Time;

use super::activity::Activity;
use super::context;
use super::events::{History, Item, Part, UNLISTED};
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{self, Catalog, Filter, Session};
use crate::store::facts::Wanted;
use crate::store::lock::Lock;
use crate::store::recorded::rows::{AddedRow, Watermark};
use crate::store::recorded::{self, curation};
use crate::store::rollups::{self, Rollup, StatusRow};

/// A new rollup leaves `RECENT` sessions out. It is made once a project has `MOST_RECENT` that none covers.
const RECENT: usize = 200;
const MOST_RECENT: usize = 300;

/// How many of the most changed files it counts.
const MOST_FILES: usize = 2000;

/// Makes the rollups that are missing or out of date. If there are none, nothing is written.
pub fn update(archive: &Archive, _lock: &Lock) -> Result<()> {
    if catalog::largest_project(&archive.db)? < MOST_RECENT && rollups::project_keys(&archive.db)?.is_empty() {
        return Ok(());
    }
    let transaction = archive.db.unchecked_transaction()?;
    let (catalog, seen) = (Catalog::open(archive)?, Watermark::now(&archive.recorded)?);
    let due = due_projects(archive, &catalog)?;
    for (_, rollup) in rollups::all(archive)?.iter().filter(|(key, rollup)| rollup.seen != seen && !due.contains(key)) {
        rollup.note_seen(&archive.db, seen)?;
    }
    due.iter().try_for_each(|key| make(archive, &catalog, key, seen))?;
    Ok(transaction.commit()?)
}

/// The keys of the projects that `update` has work for.
pub fn due_projects(archive: &Archive, catalog: &Catalog) -> Result<Vec<String>> {
    let mut sizes: HashMap<_, _> = rollups::project_keys(&archive.db)?.into_iter().map(|key| (key, 0)).collect();
    for tally in catalog.tallies(archive)?.into_iter().filter(|tally| !tally.project_key.is_empty()) {
        *sizes.entry(tally.project_key).or_default() += tally.sessions;
    }
    let (stored, usable, mut due) = (rollups::project_keys(&archive.db)?, rollups::all(archive)?, Vec::new());
    for (key, sessions) in sizes {
        let is_due = match usable.get(&key) {
            Some(rollup) => is_outdated(archive, catalog, &key, rollup)?,
            None => sessions >= MOST_RECENT || stored.contains(&key),
        };
        due.extend(is_due.then_some(key));
    }
    Ok(due)
}

fn is_outdated(archive: &Archive, catalog: &Catalog, key: &str, rollup: &Rollup) -> Result<bool> {
    let recent =
        catalog.numbers(archive, &Filter { since: Some(rollup.until), ..Filter::of_project(key) }, MOST_RECENT)?;
    // Where many sessions end at one instant, a new rollup would leave the same ones out.
    if rollup.is_due || recent.len() == MOST_RECENT && recent[RECENT - 1].1 > rollup.until {
        return Ok(true);
    }
    for AddedRow { at, session, kind, event } in rollup.seen.added_since(&archive.recorded)? {
        let undoes_curation = session.is_none() && kind.as_deref() == Some(curation::KIND);
        let session = session.map(|id| catalog.fetch(archive, &id)).transpose()?.flatten();
        // An event that is recorded now comes after the rollup. A verdict or a curator's quote reaches back.
        let reaches_back = event.is_some() || kind.as_deref() == Some(curation::KIND);
        let is_covered = |session: &Session| session.stored_project_key() == key && session.started_at < rollup.until;
        if at < rollup.until
            || undoes_curation
            || reaches_back && session.is_some_and(is_covered)
            || event.map_or(Ok(false), |event| rollup.has_recorded_event(&archive.db, &event))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn make(archive: &Archive, catalog: &Catalog, key: &str, seen: Watermark) -> Result<()> {
    let filter = Filter::of_project(key);
    let mut sessions = catalog.select(archive, &filter)?;
    if sessions.len() < MOST_RECENT {
        return rollups::remove(&archive.db, key);
    }
    let until = sessions[RECENT - 1].updated_at;
    sessions.retain(|session| session.started_at < until);
    let parts: Vec<_> = sessions.iter().map(|session| Part::new(session, Wanted::WithoutCommands)).collect();
    let mut recorded = recorded::events(archive, &catalog.projects)?;
    recorded.retain(|recorded| recorded.project.key == key);
    let items =
        History::new(archive, catalog, |session| filter.admits(session))?.items_before(&parts, recorded, until)?;
    let activity = serde_json::to_string(&activity(archive, catalog, &sessions, &items, until)?)?;
    let lasting = context::lasting(catalog, &sessions, &items);
    let row = |Item { event, owner, .. }: Item| {
        let (worth, times) = lasting.get(&event.id).copied().unzip();
        let owner = owner.filter(|_| event.origin == schema::Origin::Derived);
        let session = owner.and_then(|owner| Some(catalog.get(&owner)?.number));
        let schema::Event { id, kind, at, status, cause, .. } = event;
        StatusRow { session, event: id, kind, at, status, cause, worth, times: times.flatten() }
    };
    let rows = items.into_iter().filter(|item| !UNLISTED.contains(&item.event.kind)).map(row);
    rollups::save(archive, key, (until, seen, activity), rows)
}

/// That of the sessions which had ended by `until`.
fn activity(
    archive: &Archive,
    catalog: &Catalog,
    sessions: &[&Session],
    items: &[Item],
    until: Time,
) -> Result<Activity> {
    let (mut activity, has_ended) = (Activity::default(), |session: &Session| session.updated_at < until);
    let ended: Vec<_> = sessions.iter().copied().filter(|session| has_ended(session)).collect();
    activity.add_messages(archive, &ended, &TimeZone::system())?;
    let of_ended =
        items.iter().filter(|item| item.owner.as_deref().and_then(|id| catalog.get(id)).is_some_and(has_ended));
    activity.add_edits(catalog, of_ended.map(|item| &item.event));
    activity.files = activity.most_changed(MOST_FILES).into_iter().collect();
    Ok(activity)
}
