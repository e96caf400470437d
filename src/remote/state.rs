//! What `status` says of the target, from what the last push and pull saw. It uses no network.

use std::collections::{BTreeSet, HashMap};

use rusqlite::OptionalExtension;
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Report, Target, identity, manifest};
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::tombstones;

#[derive(Clone, Copy)]
pub enum Direction {
    Push,
    Pull,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct State {
    pub target: String,
    /// Whether it is the one in `config.toml`, which the scheduled sync uses.
    pub configured: bool,
    /// When each last worked.
    pub pushed_at: Option<Time>,
    pub pulled_at: Option<Time>,
    /// Why the last attempt did not.
    pub push_problem: Option<String>,
    pub pull_problem: Option<String>,
    pub machines: Vec<Machine>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Machine {
    pub name: String,
    pub id: String,
    pub is_this: bool,
    /// When it last pushed something new.
    pub changed_at: Time,
    /// The ids of forgotten sessions and recorded events that its prefix still holds.
    pub still_holds: BTreeSet<String>,
}

/// The state of the configured target, else of the one last used. `None` if there is neither.
pub fn state(archive: &Archive) -> Result<Option<State>> {
    let configured = match Target::configured(&archive.settings) {
        Ok(target) => target.map(|target| target.to_string()),
        Err(error) => {
            let (target, push_problem) = ("not usable".to_owned(), Some(format!("{error}")));
            return Ok(Some(State { target, configured: true, push_problem, ..State::default() }));
        }
    };
    let db = &archive.db;
    let sql = "SELECT address FROM targets WHERE address IN (SELECT target FROM indexes) ORDER BY tried_at DESC";
    let last_used = db.query_row(sql, [], |row| row.get("address")).optional()?;
    let Some(target) = configured.clone().or(last_used) else { return Ok(None) };
    let sql = "SELECT pushed_at, pulled_at, push_problem, pull_problem FROM targets WHERE address = ?";
    let last_runs = db.query_row(sql, [&target], |row| {
        Ok(State {
            pushed_at: row.get("pushed_at")?,
            pulled_at: row.get("pulled_at")?,
            push_problem: row.get("push_problem")?,
            pull_problem: row.get("pull_problem")?,
            ..State::default()
        })
    });
    let (configured, machines) = (configured.is_some(), machines(archive, &target)?);
    Ok(Some(State { target, configured, machines, ..last_runs.optional()?.unwrap_or_default() }))
}

fn machines(archive: &Archive, target: &str) -> Result<Vec<Machine>> {
    let own = identity::current(archive)?;
    let forgotten: HashMap<_, _> =
        tombstones::all(archive)?.iter().map(|tombstone| (tombstone.group().0, tombstone.id())).collect();
    let mut machines = Vec::new();
    for (id, (_, index)) in manifest::known_indexes(&archive.db, target)? {
        let held = manifest::contents_on(&archive.db, target, &id)?;
        let still_holds =
            held.iter().filter_map(|content| content.hashes().find_map(|hash| forgotten.get(&hash))).cloned().collect();
        let is_this = own.as_ref() == Some(&id);
        machines.push(Machine { name: index.machine, id, is_this, changed_at: index.written_at, still_holds });
    }
    machines.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(machines)
}

/// Records how a run went, and passes its outcome on.
pub fn note(archive: &Archive, target: &Target, direction: Direction, outcome: Result<Report>) -> Result<Report> {
    let problem = match &outcome {
        Ok(report) => report.problems.first().cloned(),
        Err(error) => Some(format!("{error}")),
    };
    let (time, why) = match direction {
        Direction::Push => ("pushed_at", "push_problem"),
        Direction::Pull => ("pulled_at", "pull_problem"),
    };
    let sql = format!(
        "INSERT INTO targets (address, tried_at, {time}, {why}) VALUES (?1, ?2, iif(?3 IS NULL, ?2, NULL), ?3)
         ON CONFLICT DO UPDATE SET tried_at = ?2, {time} = iif(?3 IS NULL, ?2, {time}), {why} = ?3"
    );
    let noted = manifest::write(archive, |db| Ok(db.execute(&sql, (target.to_string(), Time::now(), problem))?));
    outcome.and_then(|report| noted.map(|_| report))
}
