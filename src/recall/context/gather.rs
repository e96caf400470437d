//! Reads what a context is made from: the latest sessions, what was recorded, memory files and the repository.

use std::collections::HashSet;
use std::path::Path;

use schema::{Detail, Event, EventKind, Origin};

use super::{Repository, Request, merged};
use crate::base::error::Result;
use crate::base::{ids, text};
use crate::extract::QUOTE;
use crate::recall::events::{History, Item, Part, first_status};
use crate::recall::notes;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Filter, Session, sort_newest_first};
use crate::store::facts::Wanted;
use crate::store::project::Project;
use crate::store::recorded;
use crate::store::rollups::{self, Rollup};

/// How many sessions are read whole: the latest, the latest that did some work, and the latest on this branch. Of
/// the others, only the person's statements, todo lists and commits are.
const LATEST: usize = 8;
const LATEST_WORKING: usize = 24;
const LATEST_ON_BRANCH: usize = 8;

/// Of a project's rolled-up sessions, only some are read at all: the latest that a person had, and for each kind of item
/// those with the items that are worth most.
const LATEST_BY_PERSON: usize = 64;
const WORTHIEST: usize = 100;

/// How many sessions are read in a hurry, where there is no rollup.
const MOST_IN_A_HURRY: usize = 1000;

/// A session with fewer tool calls did no work.
const FEWEST_CALLS: u32 = 4;

pub struct Gathered<'a> {
    pub project: Option<Project>,
    /// Those that were read, newest first.
    pub sessions: Vec<&'a Session>,
    pub total_sessions: usize,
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
        Some(session) => (session.to_project(), session.cwd.as_deref().map(Path::new)),
        None => (Some(catalog.projects.at(request.folder)), Some(request.folder)),
    };
    let is_wanted = |session: &Session| match latest {
        Some(_) => named.contains(&session.number),
        None => project.as_ref().is_some_and(|project| session.is_in(project)),
    };
    let continued = request.continued.and_then(|session| catalog.root_session(session)).filter(|it| is_wanted(it));
    let left_out = request.without.filter(|_| continued.is_none()).map(|id| catalog.fetch(archive, id)).transpose()?;
    let left_out = left_out.flatten().filter(|it| it.is_listed() && is_wanted(it)).map(|session| session.number);
    let counts = |session: &Session| is_wanted(session) && Some(session.number) != left_out;
    // Another repository may be in a session's folder by now.
    let is_there =
        |(folder, project): &(&Path, &Project)| latest.is_none() || catalog.projects.at(folder).key == project.key;
    let place = folder.zip(project.as_ref()).filter(is_there);
    let mut repository = place.and_then(|(folder, project)| Repository::at(folder, project));

    let history = History::new(archive, catalog, counts)?;
    let mut recorded = recorded::events(archive, &catalog.projects)?;
    let (mut sessions, total_sessions);
    let mut items = if let (None, Some(project)) = (latest, &project) {
        recorded.retain(|recorded| recorded.project.key == project.key);
        let branch = repository.as_ref().and_then(|repository| repository.branch.as_deref());
        let (filter, rollup) = (Filter::of_project(&project.key), rollups::all(archive)?.remove(&project.key));
        sessions = match &rollup {
            Some(rollup) => recent_and_lasting(archive, catalog, &filter, rollup, branch)?,
            None => catalog.newest(archive, &filter, if request.is_hurried { MOST_IN_A_HURRY } else { usize::MAX })?,
        };
        sessions.extend(continued);
        sessions.retain(|session| counts(session));
        sort_newest_first(&mut sessions);
        sessions.dedup_by_key(|session| session.number);
        total_sessions = catalog.count(archive, &filter)? - usize::from(left_out.is_some());
        let mut items = history.items(&latest_parts(&sessions, branch, continued), recorded, rollup.as_ref())?;
        if !catalog.projects.excludes(&project.root, project) {
            items.extend(written(archive, repository.as_ref().map_or(Path::new(&project.root), |now| &now.checkout)));
        }
        items
    } else {
        sessions = catalog.load(archive, named.iter().copied().filter(|number| Some(*number) != left_out))?;
        sort_newest_first(&mut sessions);
        total_sessions = sessions.len();
        let top = |id: &str| catalog.root_session(catalog.get(id)?);
        recorded
            .retain(|one| one.event.session.as_deref().and_then(top).is_some_and(|top| named.contains(&top.number)));
        history.items(&named_parts(&history, &sessions)?, recorded, None)?
    };
    drop(history);
    items.retain(|item| !item.event.is_rewound_edit());
    items.sort_by_key(Item::time);
    if let Some(now) = &mut repository {
        now.merged_branches = merged::branches(&sessions, &items, now);
    }
    Ok(Gathered { project, sessions, total_sessions, items, repository, continued })
}

/// In no order, and with repeats.
fn recent_and_lasting<'a>(
    archive: &Archive,
    catalog: &'a Catalog,
    project: &Filter,
    rollup: &Rollup,
    branch: Option<&str>,
) -> Result<Vec<&'a Session>> {
    let by_person = Filter { automated: Some(false), ..project.clone() };
    let mut sessions = catalog.select(archive, &Filter { since: Some(rollup.until), ..project.clone() })?;
    sessions.extend(catalog.newest(archive, &by_person, LATEST_BY_PERSON)?);
    if let Some(branch) = branch {
        let on_branch = Filter { branch: Some(branch.to_owned()), ..by_person };
        sessions.extend(catalog.newest(archive, &on_branch, LATEST_ON_BRANCH)?);
    }
    for kind in EventKind::ALL {
        sessions.extend(catalog.load(archive, rollup.worthiest(&archive.db, *kind, WORTHIEST)?)?);
    }
    sessions.retain(|session| session.is_listed());
    Ok(sessions)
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
