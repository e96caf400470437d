//! All that the archive says of folders, without repeats. Its size depends on the folders, and not on the sessions.

use rusqlite::Connection;
use schema::Time;
use serde::{Deserialize, Serialize};

use super::observations::{self, Observation};
use crate::base::error::Result;

#[derive(Serialize, Deserialize)]
pub struct Evidence {
    /// Least recently used first.
    pub(super) logged: Vec<LoggedFolder>,
    pub(super) observations: Vec<Observation>,
}

/// A folder that a log shows to be in a repository, by naming a branch or a remote.
#[derive(Serialize, Deserialize)]
pub(super) struct LoggedFolder {
    pub cwd: String,
    pub remote: Option<String>,
}

impl Evidence {
    pub fn gather(db: &Connection) -> Result<Self> {
        // A wrong clock must not make a remote the latest for good.
        let mut query = db.prepare_cached(
            "SELECT cwd, remote FROM threads WHERE messages > 0 AND cwd NOT NULL AND coalesce(branch, remote) NOT NULL
             GROUP BY cwd, remote ORDER BY max(updated_at) FILTER (WHERE updated_at <= ?), cwd, remote",
        )?;
        let logged = query.query_map([Time::latest_credible()], |row| {
            Ok(LoggedFolder { cwd: row.get("cwd")?, remote: row.get("remote")? })
        })?;
        Ok(Self { logged: logged.collect::<Result<_, _>>()?, observations: observations::distinct(db)? })
    }
}
