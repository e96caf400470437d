//! This machine's log files as the last sync saw them: `files`, the logs that each holds (`sightings`), and the log
//! groups that `exclude` kept out (`excluded`). This is a cache: without it, a sync compares each file with the archive
//! again.

use std::collections::{HashMap, HashSet};

use rusqlite::Connection;
use schema::{GroupId, LogId, Time};

use crate::base::error::Result;

pub struct SeenFile {
    pub path: String,
    pub tool: String,
    /// Changes whenever the file does.
    pub stamp: String,
    /// Why the file could not be imported.
    pub problem: Option<String>,
    /// When to try again, if the problem may be temporary.
    pub retry: Option<Time>,
}

fn files_where(db: &Connection, condition: &str) -> Result<Vec<SeenFile>> {
    let mut query = db.prepare(&format!("SELECT path, tool, stamp, problem, retry FROM files WHERE {condition}"))?;
    let rows = query.query_map([], |row| {
        Ok(SeenFile {
            path: row.get("path")?,
            tool: row.get("tool")?,
            stamp: row.get("stamp")?,
            problem: row.get("problem")?,
            retry: row.get("retry")?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn files(db: &Connection) -> Result<Vec<SeenFile>> {
    files_where(db, "true")
}

pub fn files_with_problems(db: &Connection) -> Result<Vec<SeenFile>> {
    files_where(db, "problem IS NOT NULL")
}

pub fn has_file(db: &Connection, path: &str) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM files WHERE path = ?")?.exists([path])?)
}

pub fn save_file(db: &Connection, SeenFile { path, tool, stamp, problem, retry }: &SeenFile) -> Result<()> {
    db.prepare_cached("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)")?
        .execute((path, tool, stamp, problem, retry))?;
    Ok(())
}

pub fn remove_files(db: &Connection, paths: &[String]) -> Result<()> {
    let transaction = db.unchecked_transaction()?;
    for path in paths {
        db.execute("DELETE FROM files WHERE path = ?", [path])?;
        db.execute("DELETE FROM sightings WHERE path = ?", [path])?;
    }
    Ok(transaction.commit()?)
}

/// The record that a file holds a log.
pub struct Sighting {
    pub path: String,
    pub log: LogId,
    pub group: GroupId,
    /// For a log in a database, a value that changes with the session's rows. For a log that is a file, the number of
    /// the generation that holds it.
    pub token: String,
    /// Whether the tool could still open the session from this file.
    pub is_whole: bool,
}

pub fn save_sighting(db: &Connection, Sighting { path, log, group, token, is_whole }: &Sighting) -> Result<()> {
    db.prepare_cached("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?)")?
        .execute((path, log, group, token, is_whole))?;
    Ok(())
}

pub fn remove_sighting(db: &Connection, path: &str, log: LogId) -> Result<()> {
    db.prepare_cached("DELETE FROM sightings WHERE path = ? AND log = ?")?.execute((path, log))?;
    Ok(())
}

pub fn remove_sightings(db: &Connection, group: GroupId) -> Result<()> {
    db.prepare_cached("DELETE FROM sightings WHERE unit = ?")?.execute([group])?;
    Ok(())
}

pub fn sightings(db: &Connection, group: GroupId) -> Result<Vec<Sighting>> {
    let mut query = db.prepare_cached("SELECT path, log, token, whole FROM sightings WHERE unit = ?")?;
    let rows = query.query_map([group], |row| {
        Ok(Sighting {
            path: row.get("path")?,
            log: row.get("log")?,
            group,
            token: row.get("token")?,
            is_whole: row.get("whole")?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// The token of each log that the file held.
pub fn tokens(db: &Connection, path: &str) -> Result<HashMap<LogId, String>> {
    let mut query = db.prepare_cached("SELECT log, token FROM sightings WHERE path = ?")?;
    Ok(query.query_map([path], |row| Ok((row.get("log")?, row.get("token")?)))?.collect::<Result<_, _>>()?)
}

/// A log's full path on this machine. If the file is gone, `usual_path`, which is relative to a home directory.
pub fn full_path(db: &Connection, group: GroupId, usual_path: &str) -> Result<String> {
    let sql = "SELECT coalesce(max(sightings.path), ?2) AS path FROM sightings JOIN logs ON logs.id = log
               WHERE sightings.unit = ?1 AND logs.path = ?2";
    Ok(db.prepare_cached(sql)?.query_row((group, usual_path), |row| row.get("path"))?)
}

/// A tool's files that yielded no message, with their sizes. A file of at most `blank_size` bytes that parsed cleanly
/// is taken for an empty session and left out, provided that another log of the tool did yield messages.
pub fn silent_files(db: &Connection, tool: &str, blank_size: u64) -> Result<Vec<(String, u64)>> {
    let mut query = db.prepare(
        "WITH seen AS (
             SELECT sightings.path,
                    (SELECT max(size) FROM generations WHERE generations.log = sightings.log) AS size,
                    derived <> kept OR EXISTS (SELECT 1 FROM threads WHERE unit = units.id AND messages > 0) AS fine,
                    EXISTS (SELECT 1 FROM progress WHERE unit = units.id
                            AND (tally ->> 'problems' <> '[]' OR tally ->> 'unknown' <> '{}')) AS odd
             FROM sightings JOIN units ON units.id = sightings.unit WHERE tool = ?1 AND whole
         )
         SELECT path, sum(size) AS bytes FROM seen GROUP BY path
         HAVING NOT max(fine) AND bytes > 0
            AND (max(odd) OR bytes > ?2 OR NOT EXISTS (SELECT 1 FROM seen WHERE fine))",
    )?;
    Ok(query
        .query_map((tool, blank_size), |row| Ok((row.get("path")?, row.get("bytes")?)))?
        .collect::<Result<_, _>>()?)
}

pub fn excluded(db: &Connection) -> Result<HashSet<GroupId>> {
    Ok(db.prepare("SELECT unit FROM excluded")?.query_map([], |row| row.get("unit"))?.collect::<Result<_, _>>()?)
}

pub fn add_excluded(db: &Connection, group: GroupId) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO excluded VALUES (?)", [group])?;
    Ok(())
}

/// Makes the next sync check every file against `exclude` again, after that has changed.
pub fn reset_exclusions(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM excluded; UPDATE files SET stamp = ''")?)
}

/// Makes the next sync read every database's sessions again, and each file that could not be read. A new release may
/// take more from them than was kept.
pub fn reset_stores(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(
        "UPDATE sightings SET token = '' WHERE whole AND log IN (SELECT id FROM logs WHERE rows);
         UPDATE files SET stamp = '' WHERE problem NOT NULL OR path IN (SELECT path FROM sightings WHERE token = '')",
    )?)
}
