//! The table `tallies`: how many listed sessions each tool has in each checkout of a project.

use std::collections::HashSet;

use rusqlite::Connection;

use crate::base::error::Result;

pub struct Tally {
    /// Empty for the sessions that have no project.
    pub project_key: String,
    pub root: Option<String>,
    pub tool: String,
    pub sessions: usize,
}

pub(super) fn recount(db: &Connection, project_keys: HashSet<&str>) -> Result<()> {
    for key in project_keys {
        db.prepare_cached("DELETE FROM tallies WHERE project_key = ?")?.execute([key])?;
        db.prepare_cached(
            "INSERT INTO tallies SELECT project_key, project, tool, count(*), max(updated_at) FROM catalog
             WHERE project_key = ? AND root = number GROUP BY project, tool",
        )?
        .execute([key])?;
    }
    Ok(())
}

/// Most recently active first.
pub(super) fn all(db: &Connection) -> Result<Vec<Tally>> {
    let mut query = db.prepare_cached("SELECT * FROM tallies ORDER BY updated_at DESC, project_key, project, tool")?;
    let rows = query.query_map([], |row| {
        Ok(Tally {
            project_key: row.get("project_key")?,
            root: row.get("project")?,
            tool: row.get("tool")?,
            sessions: row.get("sessions")?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// How many sessions were listed at the last refresh.
pub fn total(db: &Connection) -> Result<u64> {
    Ok(db.query_row("SELECT coalesce(sum(sessions), 0) AS total FROM tallies", [], |row| row.get("total"))?)
}

/// The most listed sessions that any project had at the last refresh.
pub fn largest_project(db: &Connection) -> Result<usize> {
    let sql = "SELECT coalesce(max(size), 0) FROM (SELECT sum(sessions) AS size FROM tallies GROUP BY project_key)";
    Ok(db.query_row(sql, [], |row| row.get(0))?)
}
