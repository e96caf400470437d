//! How far each log group has been parsed (`progress`), and what in it could not be used.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, OptionalExtension};
use schema::GroupId;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;

/// What a log group's logs held that could not be used.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ParseProblems {
    /// How many records of each unknown type there were.
    pub unknown: BTreeMap<String, u64>,
    /// For the first few damaged records, the log's path and what was wrong where.
    #[serde(rename = "problems")]
    pub damaged: Vec<(String, String)>,
    /// By a log's path, how many of its records are damaged.
    #[serde(default)]
    pub damaged_totals: BTreeMap<String, u64>,
    /// The paths of the logs that end in the middle of a record.
    #[serde(default)]
    pub unfinished: BTreeSet<String>,
}

#[derive(Default)]
pub struct Progress {
    pub problems: ParseProblems,
    /// The serialized parser state, from which parsing can resume.
    pub state: Option<Vec<u8>>,
}

fn problems(json: Option<String>) -> ParseProblems {
    json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

pub fn load(db: &Connection, group: GroupId) -> Result<Progress> {
    let mut query = db.prepare_cached("SELECT checkpoint, tally FROM progress WHERE unit = ?")?;
    let found = query.query_row([group], |row| {
        Ok(Progress { problems: problems(row.get("tally")?), state: row.get("checkpoint")? })
    });
    Ok(found.optional()?.unwrap_or_default())
}

pub fn save(db: &Connection, group: GroupId, Progress { problems, state }: Progress) -> Result<()> {
    let problems = (problems != ParseProblems::default()).then(|| serde_json::to_string(&problems)).transpose()?;
    db.prepare_cached("INSERT OR REPLACE INTO progress VALUES (?, ?, ?)")?.execute((group, problems, state))?;
    Ok(())
}

/// Makes the next derivation parse the group from its start.
pub fn drop_state(db: &Connection, group: GroupId) -> Result<()> {
    db.prepare_cached("UPDATE progress SET checkpoint = NULL WHERE unit = ?")?.execute([group])?;
    Ok(())
}

pub fn remove(db: &Connection, group: GroupId) -> Result<()> {
    db.execute("DELETE FROM progress WHERE unit = ?", [group])?;
    Ok(())
}

pub fn clear_problems(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("UPDATE progress SET tally = NULL WHERE tally NOT NULL")?)
}

pub fn clear(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM progress")?)
}

/// The log groups of a tool that had problems.
pub fn problems_of(db: &Connection, tool: &str) -> Result<Vec<(GroupId, ParseProblems)>> {
    let mut query = db.prepare(
        "SELECT unit, tally FROM progress JOIN units ON units.id = unit WHERE tool = ? AND tally IS NOT NULL",
    )?;
    Ok(query.query_map([tool], |row| Ok((row.get("unit")?, problems(row.get("tally")?))))?.collect::<Result<_, _>>()?)
}
