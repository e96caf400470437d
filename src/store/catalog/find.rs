//! Finds the session that a person names.

use schema::Relation;

use super::{Catalog, Filter, Session, sort_newest_first, table};
use crate::base::error::{Error, Result};
use crate::base::ids;
use crate::store::archive::Archive;

/// The name of the newest session that is not automated.
pub const LAST: &str = "last";

impl Catalog {
    /// The session that a person names by its id, its native id, a unique start of either, or `last` for the newest.
    pub fn find(&self, archive: &Archive, name: &str) -> Result<&Session> {
        self.find_in(archive, name, None)
    }

    /// As `find`, but `last` is the newest session of the project with this key.
    pub fn find_in(&self, archive: &Archive, name: &str, project_key: Option<&str>) -> Result<&Session> {
        let name = name.trim();
        if name.eq_ignore_ascii_case(LAST) {
            let filter = Filter { project_key: project_key.map(str::to_owned), ..Filter::default() };
            let newest = self.persons_first(archive, &filter, 1)?.pop();
            return newest.ok_or_else(|| Error::not_found("session", "there is no session yet"));
        }
        let mut found = self.starting_with(archive, name)?;
        if found.iter().any(|session| session.native_id.eq_ignore_ascii_case(name)) {
            found.retain(|session| session.native_id.eq_ignore_ascii_case(name));
        }
        // The parts of a conversation that moved to other folders have its native id too.
        if found.iter().all(|session| session.group == found[0].group && session.native_id == found[0].native_id) {
            found.sort_by_key(|session| session.relation == Some(Relation::Moved));
            found.truncate(1);
        }
        match found[..] {
            [session] if !name.is_empty() => Ok(session),
            [] | [_] => Err(Error::not_found("session", format!("no session's id starts with {name:?}"))
                .with_hint("`session-memory list` shows the ids")),
            _ => {
                let some: Vec<_> = found.iter().take(4).map(|session| ids::short(&session.id)).collect();
                Err(Error::ambiguous(
                    "session",
                    format!("{name:?} fits {} sessions (such as {})", found.len(), some.join(", ")),
                ))
            }
        }
    }

    /// The sessions whose id or native id starts with `start`, newest first.
    pub fn starting_with(&self, archive: &Archive, start: &str) -> Result<Vec<&Session>> {
        let mut found = self.load(archive, table::starting_with(&archive.db, start)?)?;
        sort_newest_first(&mut found);
        Ok(found)
    }
}
