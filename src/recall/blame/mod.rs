//! Which session wrote a line, and why. The evidence is an edit that wrote the line's text before its commit, or else
//! that a session made the commit. Nearness in time is not evidence.

mod commits;
mod edits;
mod matching;
mod spans;
mod target;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use commits::{Commits, Committer, ROUNDING};
use edits::{Edit, Place, file_name};
use matching::FileText;
pub use spans::{Blame, Evidence, Source, Span};
use spans::{Describer, Witness};
use target::{File, Target};

use crate::base::error::Result;
use crate::store::actions::{self, ActionRow};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::messages::Messages;

/// `given` is `FILE[:FROM[-TO]]` or a commit, as typed in `folder`.
pub fn blame(archive: &Archive, catalog: &Catalog, folder: &Path, given: &str) -> Result<Blame> {
    let target = Target::read(&archive.settings, folder, given)?;
    let commits = Commits::load(archive, catalog)?;
    let mut committers = HashMap::new();
    for commit in target.commits.values() {
        committers.extend(commits.committer(commit)?.map(|committer| (commit.hash.as_str(), committer)));
    }
    // A session that made one of these commits ran in a clone of this repository, whatever else is known of its folder.
    let project = catalog.projects.at(&target.top);
    let clones = committers.values().filter_map(|committer| committer.session.project_key.as_deref());
    let projects: HashSet<_> = clones.chain([project.key.as_str()]).collect();

    let place = |file: &File| Place { top: &target.top, projects: &projects, paths: file.paths.clone() };
    let mut places: Vec<_> = target.files.iter().map(place).collect();
    let actions = actions_on(archive, catalog, &mut places)?;
    let search = Search { archive, catalog, target: &target, committers: &committers };
    let mut describer = Describer::new(archive, catalog, &target);
    let mut spans = Vec::new();
    for (file, place) in target.files.iter().zip(&places) {
        spans.extend(describer.spans(file, &search.witnesses(file, &place.edits(catalog, &actions))?)?);
    }
    let committer = target.named_commit.as_deref().and_then(|hash| committers.get(hash));
    let committer = committer.map(|committer| describer.source(Some(Witness::of_commit(committer)))).transpose()?;
    Ok(Blame { project: project.root, spans, committer })
}

/// The edits and commands that name the files. Adds to each place the paths that its file was moved from.
fn actions_on(archive: &Archive, catalog: &Catalog, places: &mut [Place]) -> Result<Vec<ActionRow>> {
    let load = |places: &[Place]| {
        let names: HashSet<_> = places.iter().flat_map(|place| &place.paths).map(|path| file_name(path)).collect();
        let actions = actions::naming(archive, names)?;
        catalog.load(archive, actions.iter().map(|action| action.message.session()))?;
        Result::Ok(actions)
    };
    let (actions, mut any_moved) = (load(places)?, false);
    for place in places.iter_mut() {
        let mut former = place.moved_from(catalog, &actions);
        former.retain(|path| !place.paths.contains(path));
        any_moved |= !former.is_empty();
        place.paths.extend(former);
    }
    if any_moved { load(places) } else { Ok(actions) }
}

struct Search<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    target: &'a Target,
    committers: &'a HashMap<&'a str, Committer<'a>>,
}

impl<'a> Search<'a> {
    /// For each line in question, the call that shows who wrote it.
    fn witnesses(&self, file: &File, edits: &[Edit<'a>]) -> Result<Vec<Option<Witness<'a>>>> {
        let (text, mut reader) = (FileText::new(&file.lines), Messages::new(self.archive));
        let mut candidates = HashMap::<usize, Vec<(&Edit, usize)>>::new();
        for edit in edits {
            let call = reader.read(edit.message)?;
            for (line, bytes) in edit.hunks(&call.text).iter().flat_map(|hunk| text.written_by(hunk)) {
                candidates.entry(line).or_default().push((edit, bytes));
            }
        }
        let top = |session: &'a Session| self.catalog.root_session(session).map(|top| top.number);
        let witness = |(line, hash): &(usize, Option<String>)| {
            let commit = hash.as_ref().map(|hash| &self.target.commits[hash]);
            let committer = hash.as_deref().and_then(|hash| self.committers.get(hash));
            let is_in_time =
                |edit: &Edit| commit.is_none_or(|commit| edit.at.millis() <= commit.committed_at.millis() + ROUNDING);
            let edits = candidates
                .get(line)
                .into_iter()
                .flatten()
                .filter(|(edit, _)| is_in_time(edit) && top(edit.session).is_some());
            let best = edits.max_by_key(|(edit, bytes)| {
                let made_commit = committer.is_some_and(|committer| top(committer.session) == top(edit.session));
                (made_commit, edit.at, *bytes, Reverse(self.catalog.age(edit.session)))
            });
            let by_edit = best.map(|(edit, _)| Witness {
                evidence: Evidence::Edit,
                session: edit.session,
                message: edit.message,
            });
            by_edit.or_else(|| committer.map(Witness::of_commit))
        };
        Ok(file.asked.iter().map(witness).collect())
    }
}
