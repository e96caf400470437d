//! Writes kept logs back, byte for byte, to where their tool looks for them. It only ever creates missing files.

mod file;
mod target;

use std::collections::HashSet;

use anyhow::{Result, ensure};
pub use file::{File, Outcome};
use schema::Role;
pub use target::Target;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::logs::{Generation, KeptLog, Unit};
use crate::ids;

/// Why the session cannot be given back to its tool, and what to do instead. `None` if it can.
pub fn obstacle(archive: &Archive, session: &Session) -> Result<Option<String>> {
    let logs = Unit::load(&archive.db, session.unit)?.logs(&archive.db)?;
    let tool = adapters::by_id(&session.tool).map_or(session.tool.as_str(), |adapter| adapter.name());
    let reason = match logs.first() {
        _ if session.partial => "only its prompts are known, as its log was gone before it could be archived".into(),
        Some(log) if !log.rows => return Ok(None),
        _ => format!("{tool} keeps its sessions in a database, which is never written to"),
    };
    let id = ids::short(&session.id);
    Ok(Some(format!(
        "session {id} cannot be restored: {reason}. `session-memory context --session {id}` prints what a new \
         session needs to carry on"
    )))
}

/// Writes the session's logs and side files, those of its subagents, and those of the parents whose history it
/// shares. `generation` picks a version of the session's own log, in place of the fullest.
pub fn session(
    archive: &Archive,
    catalog: &Catalog,
    session: &Session,
    target: &Target,
    generation: Option<u32>,
) -> Result<Vec<File>> {
    if let Some(number) = generation {
        let logs = Unit::load(&archive.db, session.unit)?.logs(&archive.db)?;
        let generations = logs.iter().filter(|log| is_conversation_file(log)).flat_map(|log| &log.generations);
        ensure!(
            logs.iter().any(|log| numbered(log, number).is_some()),
            "the session's log has no generation {number}; its last is {}",
            generations.map(|generation| generation.number).max().unwrap_or_default()
        );
    }
    let parents = catalog.history(session).into_iter().map(|(part, _)| part.unit);
    let subagents = catalog.subagents(session).into_iter().map(|subagent| subagent.unit);
    let related = parents.chain(subagents).chain(silent_subagents(archive, session)?);
    let (mut files, mut done) = (Vec::new(), HashSet::new());
    for unit in [session.unit].into_iter().chain(related).filter(|unit| done.insert(*unit)) {
        files.extend(write_unit(archive, unit, target, generation.filter(|_| unit == session.unit))?);
    }
    Ok(files)
}

/// Writes every kept file, those that hold no conversation included, except for excluded projects.
pub fn all(archive: &Archive, catalog: &Catalog, target: &Target) -> Result<Vec<File>> {
    let everything = Catalog::load_with_excluded(archive)?;
    let hidden = everything.sessions.iter().filter(|session| catalog.get(&session.id).is_none());
    let hidden: HashSet<_> = hidden.map(|session| session.unit).collect();
    let mut query = archive.db.prepare("SELECT id FROM units ORDER BY tool, key")?;
    let units = query.query_map([], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()?;
    let mut files = Vec::new();
    for unit in units.into_iter().filter(|unit| !hidden.contains(unit)) {
        files.extend(write_unit(archive, unit, target, None)?);
    }
    Ok(files)
}

/// Subagents that were stopped before they answered have a log, but are in no catalog.
fn silent_subagents(archive: &Archive, session: &Session) -> Result<Vec<i64>> {
    let sql = "SELECT unit FROM threads WHERE parent = ? AND relation <> 'fork' AND messages = 0";
    Ok(archive.db.prepare(sql)?.query_map([&session.id], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn write_unit(archive: &Archive, unit: i64, target: &Target, wanted: Option<u32>) -> Result<Vec<File>> {
    let unit = Unit::load(&archive.db, unit)?;
    let write = |log: &KeptLog| {
        // A title or a plan is edited on purpose, so its latest version counts and not its longest.
        let usual = if log.log.role == Role::Supplement { log.latest() } else { log.fullest() };
        let generation = wanted.and_then(|number| numbered(log, number)).unwrap_or(usual);
        file::restore(&archive.db, &unit, log, generation, target)
    };
    Ok(unit.logs(&archive.db)?.iter().filter(|log| !log.rows).map(write).collect())
}

fn is_conversation_file(log: &KeptLog) -> bool {
    log.log.role.is_conversation() && !log.rows
}

fn numbered(log: &KeptLog, number: u32) -> Option<&Generation> {
    log.generations.iter().find(|generation| generation.number == number && is_conversation_file(log))
}
