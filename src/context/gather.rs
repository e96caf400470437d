//! Reads what a context is made from: the latest sessions, what was recorded, memory files and the repository.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use schema::{Detail, Event, Origin};

use super::{Repository, Request};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::events::{History, Item, Part, first_status};
use crate::extract::QUOTE;
use crate::extract::stored::Wanted;
use crate::project::Project;
use crate::{ids, notes, recorded, text};

/// How many sessions are read whole: the latest, the latest that did some work, and the latest on this branch. Of
/// the others, only rules, todo lists and commits are, so that the time taken hardly grows with the archive.
const LATEST: usize = 8;
const LATEST_WORKING: usize = 24;
const LATEST_ON_BRANCH: usize = 8;

/// A session with fewer tool calls did no work.
const FEWEST_CALLS: u32 = 4;

pub struct Gathered<'a> {
    pub project: Project,
    /// Newest first.
    pub sessions: Vec<&'a Session>,
    /// Oldest first.
    pub items: Vec<Item>,
    pub repository: Option<Repository>,
}

pub fn gather<'a>(archive: &'a Archive, catalog: &'a Catalog, request: &Request<'a>) -> Result<Gathered<'a>> {
    let named: HashSet<_> = request.sessions.iter().filter_map(|session| Some(catalog.top(session)?.number)).collect();
    let latest = request.sessions.iter().max_by_key(|session| session.updated_at);
    let (project, folder) = match latest.and_then(|session| Some((session, session.cwd.as_deref()?))) {
        Some((session, cwd)) => (catalog.projects.on(&session.machine, cwd, session.remote.as_deref()), Path::new(cwd)),
        None => (catalog.projects.at(request.folder), request.folder),
    };
    let is_wanted = |session: &&Session| match latest {
        Some(_) => named.contains(&session.number),
        None => session.project_key.as_ref() == Some(&project.key),
    };
    let sessions: Vec<_> =
        catalog.listed().filter(is_wanted).filter(|session| Some(&*session.id) != request.without).collect();
    let repository = Repository::at(folder, &project, sessions.first().map(|session| session.updated_at));

    let history = History::new(archive, catalog, &sessions)?;
    let mut recorded = recorded::events(archive, &catalog.projects)?;
    let mut items = if latest.is_some() {
        let top = |id: &str| catalog.top(catalog.get(id)?);
        recorded
            .retain(|one| one.event.session.as_deref().and_then(top).is_some_and(|top| named.contains(&top.number)));
        history.items(&named_parts(&history, &sessions)?, recorded)?
    } else {
        recorded.retain(|recorded| recorded.project.key == project.key);
        let branch = repository.as_ref().and_then(|repository| repository.branch.as_deref());
        let mut items = history.items(&latest_parts(&sessions, branch), recorded)?;
        if !catalog.projects.excludes(&project.root, &project) {
            items.extend(written(archive, repository.as_ref().map_or(Path::new(&project.root), |now| &now.checkout)));
        }
        items
    };
    items.sort_by_key(|item| item.event.at);
    Ok(Gathered { project, sessions, items, repository })
}

fn named_parts<'a>(history: &History<'a>, sessions: &[&'a Session]) -> Result<Vec<Part<'a>>> {
    let whole = |session| Part { with_notes: true, ..Part::new(session, Wanted::WithoutCommands) };
    let mut parts: Vec<_> = sessions.iter().map(|session| whole(*session)).collect();
    for session in sessions {
        for (parent, until) in history.shared(session)? {
            if parts.iter().all(|part| part.session.number != parent.number) {
                parts.push(Part { until: Some(until), ..whole(parent) });
            }
        }
    }
    Ok(parts)
}

fn latest_parts<'a>(sessions: &[&'a Session], branch: Option<&str>) -> Vec<Part<'a>> {
    let (mut working, mut on_branch) = (0, 0);
    let part = |(number, session): (usize, &&'a Session)| {
        let (works, is_on_branch) =
            (session.calls >= FEWEST_CALLS, branch.is_some() && session.branch.as_deref() == branch);
        working += usize::from(works);
        on_branch += usize::from(is_on_branch);
        let is_latest = number < LATEST || is_on_branch && on_branch <= LATEST_ON_BRANCH;
        let is_whole = is_latest || works && working <= LATEST_WORKING;
        Part {
            with_notes: is_latest,
            ..Part::new(session, if is_whole { Wanted::WithoutCommands } else { Wanted::Lasting })
        }
    };
    sessions.iter().enumerate().map(part).collect()
}

/// What people wrote in the project's memory files.
fn written(archive: &Archive, root: &Path) -> Vec<Item> {
    let (notes, masker) = (notes::read(root, &archive.settings.home), archive.masker());
    let item = |note: notes::Note| {
        let text = text::clip(&masker.mask(&note.text), QUOTE);
        Item::of(Event {
            id: ids::hex(ids::hash(&[&note.source, note.kind.name(), &text])),
            kind: note.kind,
            text,
            status: first_status(note.kind),
            cause: None,
            origin: Origin::Recorded,
            author: note.author,
            tool: None,
            session: None,
            message: None,
            at: note.at,
            detail: Detail { source: Some(note.source), ..Detail::default() },
        })
    };
    // Lists are read from their end, and a file's first lines matter most.
    notes.into_iter().rev().map(item).collect()
}
