//! Reads what a context is made from: the latest sessions, what was recorded, memory files and the repository.

use std::collections::HashSet;
use std::path::Path;

use schema::{Detail, Event, Origin};

use super::{Repository, Request, merged};
use crate::base::error::Result;
use crate::base::{ids, text};
use crate::extract::QUOTE;
use crate::recall::events::{History, Item, Part, first_status};
use crate::recall::notes;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::facts::Wanted;
use crate::store::project::Project;
use crate::store::recorded;

/// How many sessions are read whole: the latest, the latest that did some work, and the latest on this branch. Of
/// the others, only the person's statements, todo lists and commits are, so that the time taken hardly grows with the archive.
const LATEST: usize = 8;
const LATEST_WORKING: usize = 24;
const LATEST_ON_BRANCH: usize = 8;

/// A session with fewer tool calls did no work.
const FEWEST_CALLS: u32 = 4;

pub struct Gathered<'a> {
    pub project: Option<Project>,
    /// Newest first.
    pub sessions: Vec<&'a Session>,
    /// Oldest first.
    pub items: Vec<Item>,
    pub repository: Option<Repository>,
    /// The session that goes on, if it is one of `sessions`.
    pub continued: Option<&'a Session>,
}

pub fn gather<'a>(archive: &'a Archive, catalog: &'a Catalog, request: &Request<'a>) -> Result<Gathered<'a>> {
    let named: HashSet<_> =
        request.sessions.iter().filter_map(|session| Some(catalog.root_session(session)?.number)).collect();
    let latest = request.sessions.iter().max_by_key(|session| session.updated_at);
    // A session with no folder has no project, and never borrows the working directory's.
    let (project, folder) = match latest {
        Some(session) => (catalog.project_of(session), session.cwd.as_deref().map(Path::new)),
        None => (Some(catalog.projects.at(request.folder)), Some(request.folder)),
    };
    let is_wanted = |session: &&Session| match latest {
        Some(_) => named.contains(&session.number),
        None => project.as_ref().is_some_and(|project| session.is_in(project)),
    };
    let continued = request.continued.and_then(|session| catalog.root_session(session)).filter(is_wanted);
    let left_out = request.without.filter(|_| continued.is_none());
    let sessions: Vec<_> = catalog.top_level().filter(is_wanted).filter(|it| Some(&*it.id) != left_out).collect();
    // Another repository may be in a session's folder by now.
    let place = folder.zip(project.as_ref()).filter(|(folder, project)| catalog.projects.at(folder).key == project.key);
    let mut repository = place.and_then(|(folder, project)| Repository::at(folder, project));

    let history = History::new(archive, catalog, &sessions)?;
    let mut recorded = recorded::events(archive, &catalog.projects)?;
    let mut items = if let (None, Some(project)) = (latest, &project) {
        recorded.retain(|recorded| recorded.project.key == project.key);
        let branch = repository.as_ref().and_then(|repository| repository.branch.as_deref());
        let mut items = history.items(&latest_parts(&sessions, branch, continued), recorded)?;
        if !catalog.projects.excludes(&project.root, project) {
            items.extend(written(archive, repository.as_ref().map_or(Path::new(&project.root), |now| &now.checkout)));
        }
        items
    } else {
        let top = |id: &str| catalog.root_session(catalog.get(id)?);
        recorded
            .retain(|one| one.event.session.as_deref().and_then(top).is_some_and(|top| named.contains(&top.number)));
        history.items(&named_parts(&history, &sessions)?, recorded)?
    };
    items.retain(|item| !item.event.is_rewound_edit());
    items.sort_by_key(Item::time);
    if let Some(now) = &mut repository {
        now.merged_branches = merged::branches(&sessions, &items, now);
    }
    Ok(Gathered { project, sessions, items, repository, continued })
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

fn latest_parts<'a>(sessions: &[&'a Session], branch: Option<&str>, continued: Option<&Session>) -> Vec<Part<'a>> {
    let (mut parts, mut by_person, mut automated, mut working, mut on_branch) = (Vec::new(), 0, 0, 0, 0);
    for &session in sessions {
        let is_continued = continued.is_some_and(|continued| continued.number == session.number);
        let is_whole = if session.automated {
            automated += usize::from(session.calls > 0);
            session.calls > 0 && automated <= LATEST
        } else {
            let (works, is_on_branch) =
                (session.calls >= FEWEST_CALLS, branch.is_some() && session.branch.as_deref() == branch);
            (by_person, working, on_branch) =
                (by_person + 1, working + usize::from(works), on_branch + usize::from(is_on_branch));
            by_person <= LATEST || is_on_branch && on_branch <= LATEST_ON_BRANCH || works && working <= LATEST_WORKING
        };
        if is_whole || is_continued {
            parts.push(Part::new(session, Wanted::WithoutCommands));
        } else if !session.automated {
            parts.push(Part::new(session, Wanted::Lasting));
        }
    }
    parts
}

/// What people wrote in the project's memory files.
fn written(archive: &Archive, root: &Path) -> Vec<Item> {
    let (notes, masker) = (notes::read(root, &archive.settings.home), archive.masker());
    let item = |note: notes::Note| {
        let text = text::clip(&masker.mask(note.text), QUOTE);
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
    // Reversed, because the context prefers later items, and a file's first lines matter most.
    notes.into_iter().rev().map(item).collect()
}
