//! Relations between sessions that no single log states, because they depend on what else is in the archive. Each
//! needs its keys in `links`, or a refresh would not fold the related sessions together.

use std::collections::HashMap;

use schema::{Relation, Time};

use super::Logged;
use crate::base::normalize::{ancestors, folder_key};

/// `all` are oldest first.
pub fn link(all: &mut [Logged]) {
    link_subagents_to_moved_parts(all);
    link_imports(all);
    link_unnamed_parents(all);
    adopt_leaf_titles(all);
}

/// A subagent names the whole conversation as its parent. One that ran in a folder to which that had moved belongs to
/// the moved part.
fn link_subagents_to_moved_parts(all: &mut [Logged]) {
    let sessions = all.iter().map(|logged| &logged.session);
    let mut parts: Vec<_> =
        sessions.filter(|it| it.relation == Some(Relation::Moved) && it.messages > 0).cloned().collect();
    // Of nested folders, the innermost is tried first.
    parts.sort_by(|a, b| b.cwd.cmp(&a.cwd));
    for part in parts {
        let folder = folder_key(part.cwd.as_deref().unwrap_or_default());
        let ran_there = |cwd: &str| ancestors(&folder_key(cwd)).any(|above| above == folder);
        let sessions = all.iter_mut().map(|logged| &mut logged.session);
        for child in sessions.filter(|child| child.is_delegated() && child.parent == part.parent) {
            if child.started_at >= part.started_at && child.cwd.as_deref().is_some_and(ran_there) {
                child.parent = Some(part.id.clone());
            }
        }
    }
}

/// An import whose original is archived too is a fork of that, or a mere copy until someone goes on with it.
fn link_imports(all: &mut [Logged]) {
    if all.iter().all(|logged| logged.imported_at.is_none()) {
        return;
    }
    let mut originals = HashMap::<String, Vec<(String, Time)>>::new();
    for Logged { session, first_prompt, .. } in all.iter() {
        let Some(prompt) = first_prompt else { continue };
        originals.entry(prompt.clone()).or_default().push((session.id.clone(), session.updated_at));
    }
    for Logged { session, imported_at, imported_prompts, .. } in all {
        let Some(imported_at) = imported_at.filter(|_| session.relation.is_none()) else { continue };
        // A session and its forks have one first prompt. The one that ends nearest to the import's end is taken.
        let distance = |at: &Time| at.millis().abs_diff(session.updated_at.millis());
        let candidates = imported_prompts.split_whitespace().filter_map(|prompt| originals.get(prompt)).flatten();
        if let Some((original, _)) = candidates.min_by_key(|(id, updated_at)| (distance(updated_at), id)) {
            session.relation = Some(if session.updated_at < imported_at { Relation::Copy } else { Relation::Fork });
            session.parent = Some(original.clone());
        }
    }
}

/// Some subagents' logs look like a person's session, and only the prompt that a parent gave tells otherwise.
fn link_unnamed_parents(all: &mut [Logged]) {
    let mut givers = HashMap::<String, Vec<String>>::new();
    for Logged { session, delegated, .. } in all.iter() {
        delegated.split_whitespace().for_each(|it| givers.entry(it.to_owned()).or_default().push(session.id.clone()));
    }
    for Logged { session, opening, .. } in all.iter_mut().filter(|it| it.session.parent.is_none()) {
        let givers = opening.as_ref().filter(|_| session.prompts == 1).and_then(|opening| givers.get(opening));
        if let Some(parent) = givers.into_iter().flatten().filter(|giver| **giver != session.id).max() {
            (session.parent, session.relation) = (Some(parent.clone()), Some(Relation::Subagent));
        }
    }
}

/// A tool may write a session's title into the log of a later one.
fn adopt_leaf_titles(all: &mut [Logged]) {
    let titles: HashMap<_, _> = all.iter().flat_map(|logged| logged.leaf_titles.clone()).collect();
    for Logged { session, leaves, .. } in all {
        if let Some(title) = leaves.rsplit(' ').find_map(|leaf| titles.get(leaf)) {
            session.title = title.clone();
        }
    }
}
