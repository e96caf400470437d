//! Recording and resolving on request: what makes no sense is refused, and a repeat changes nothing.

use std::path::Path;

use anyhow::{Result, ensure};
use schema::{Author, Event, EventKind, Status};

use super::{NewEvent, Verdict};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::{events, ids};

/// Commits, changed files, commands and test results are read from the logs.
pub const KINDS: &[EventKind] = &[
    EventKind::Goal,
    EventKind::Decision,
    EventKind::Rule,
    EventKind::Discovery,
    EventKind::Todo,
    EventKind::Bug,
    EventKind::Blocker,
    EventKind::NextAction,
    EventKind::Checkpoint,
];

/// A shorter start of an id could fit one event by chance.
const SHORTEST_ID: usize = 4;

/// An event, and whether the request made any difference to it.
pub struct Applied {
    pub event: Event,
    pub changed: bool,
}

/// A kind that can be recorded, in any letter case and with `-` or a space for `_`.
pub fn kind(name: &str) -> Result<EventKind> {
    let kind = name.trim().replace(['-', ' '], "_").parse().ok().filter(|kind| KINDS.contains(kind));
    let names: Vec<_> = KINDS.iter().map(|kind| kind.name()).collect();
    kind.ok_or_else(|| anyhow::anyhow!("{name:?} is not a kind that can be recorded; use {}", names.join(", ")))
}

/// Refuses a folder for which what is recorded would never be shown. One that is gone still names its project.
pub fn check_folder(catalog: &Catalog, folder: &Path) -> Result<()> {
    let (shown, project) = (folder.display(), catalog.projects.at(folder));
    ensure!(
        !catalog.projects.excludes(&folder.to_string_lossy(), &project),
        "{shown} is excluded, so nothing is recorded for it; see `exclude` in config.toml"
    );
    let ran_there = |session: &Session| {
        [&session.cwd, &session.project].into_iter().flatten().any(|known| folder == Path::new(known))
    };
    ensure!(
        folder.is_dir() || catalog.sessions.iter().any(ran_there),
        "{shown} is not a folder; name the project's folder"
    );
    Ok(())
}

pub fn check_id(id: &str) -> Result<()> {
    ensure!(id.trim().len() >= SHORTEST_ID, "{id:?} is too short for an id; give at least {SHORTEST_ID} characters");
    Ok(())
}

/// Records the event, unless the latest of its kind that was recorded for the project says the same and still stands.
pub fn record(archive: &Archive, catalog: &Catalog, new: NewEvent) -> Result<Applied> {
    check_folder(catalog, new.folder)?;
    let (text, project) = (super::accepted(archive, new.text)?, catalog.projects.at(new.folder));
    let latest = super::events(archive, &catalog.projects)?
        .into_iter()
        .rfind(|old| old.project.key == project.key && old.event.kind == new.kind);
    let is_same = |old: &Event| old.text == text && old.session.as_deref() == new.session && old.detail == new.detail;
    if let Some(same) = latest.filter(|old| is_same(&old.event)) {
        let event = events::find(archive, catalog, &same.event.id)?;
        if !is_closed(&event) {
            return Ok(Applied { event, changed: false });
        }
    }
    Ok(Applied { event: super::append(archive, &catalog.projects, new)?, changed: true })
}

/// Gives an event a verdict, unless it already stands so.
pub fn resolve(
    archive: &Archive,
    catalog: &Catalog,
    event: Event,
    verdict: Verdict,
    note: Option<&str>,
    author: Author,
) -> Result<Applied> {
    let (id, kind) = (ids::short(&event.id), event.kind);
    ensure!(KINDS.contains(&kind), "{id} is a {kind}, which tells what happened and cannot be resolved");
    ensure!(
        verdict != Verdict::Done || kind.is_work() || kind == EventKind::Goal,
        "{id} is a {kind}, which is never done; dismiss it if it is wrong or no longer holds"
    );
    let changed = match verdict {
        Verdict::Done => event.status != Some(Status::Done),
        Verdict::Dismissed => event.status != Some(Status::Superseded),
        Verdict::Reopened => is_closed(&event) || event.status == Some(Status::Stalled),
    };
    if !changed {
        return Ok(Applied { event, changed });
    }
    super::resolve(archive, &event, verdict, note, author)?;
    Ok(Applied { event: events::find(archive, catalog, &event.id)?, changed })
}

pub fn is_closed(event: &Event) -> bool {
    matches!(event.status, Some(Status::Done | Status::Superseded))
}
