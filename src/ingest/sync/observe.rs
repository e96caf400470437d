//! Records which repository a session ran in. This is done once, as the folder may later hold another repository.

use std::path::Path;

use rusqlite::Connection;
use schema::{GroupId, Header, Time};

use crate::base::error::Result;
use crate::base::normalize;
use crate::store::project::observations::{self, Observation};
use crate::store::project::{self, Observed, Observer};

/// The observation to save for a session whose log was last written at `written_at`. `None` if it needs none, or if no
/// project is found on disk.
pub fn session(
    db: &Connection,
    observer: &Observer,
    group: GroupId,
    header: &Header,
    written_at: Time,
) -> Result<Option<Observation>> {
    let Some(folder) = header.cwd.clone() else { return Ok(None) };
    let known = observations::own(db, group, &folder)?.map(|known| known.seen);
    if known.as_ref().is_some_and(|known| known.repository.is_some()) {
        return Ok(None);
    }
    // An agent's worktree is often removed before its log is read.
    let on_disk =
        observer.observe(Path::new(&folder)).or_else(|| observer.observe(Path::new(&project::main_checkout(&folder))));
    let Some(seen) = on_disk else { return Ok(None) };
    let logged = header.remote.as_deref().and_then(normalize::remote);
    let (seen, at) = match known {
        Some(known) if !completes(&seen, &known) => return Ok(None),
        None if is_newer(&seen, written_at) => match observations::latest_at_root(db, &seen.root, written_at)? {
            Some(former) => (former.seen, former.at),
            None if has_other_remote(&seen, logged.as_deref()) => {
                (Observed { remote: logged, repository: None, ..seen }, written_at)
            }
            None => (seen, Time::now()),
        },
        _ => (seen, Time::now()),
    };
    Ok(Some(Observation { pulled_from: None, group: Some(group), folder, seen, at }))
}

/// Whether `seen` adds to what is `known` of the same project, as after `git init`, or when `known` lacks the
/// repository's id.
fn completes(seen: &Observed, known: &Observed) -> bool {
    let agrees = seen.root == known.root && (known.remote.is_none() || known.remote == seen.remote);
    seen.certain && seen != known && (agrees || !known.certain)
}

/// Whether the repository on disk was created after the session, and so may have taken the place of the session's own.
fn is_newer(seen: &Observed, written_at: Time) -> bool {
    seen.repository.is_some_and(|id| id.created / 1_000_000 > written_at.millis() as u128)
}

fn has_other_remote(seen: &Observed, logged: Option<&str>) -> bool {
    logged.zip(seen.remote.as_deref()).is_some_and(|(then, now)| then != now && !project::has_moved(then, now))
}
