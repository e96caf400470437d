//! Writes kept logs back, byte for byte, to where their tool looks for them. It only ever creates missing files.

mod file;
mod target;

use std::collections::HashSet;

pub use file::{File, Outcome};
use schema::{GroupId, Role};
pub use target::Target;

use crate::base::error::{Result, ensure};
use crate::base::ids;
use crate::store::archive::groups::LogGroup;
use crate::store::archive::logs::{ArchivedLog, Generation};
use crate::store::archive::{Archive, groups};
use crate::store::catalog::{Catalog, Session};
use crate::store::sessions;

/// Why the session cannot be given back to its tool, and what to do instead. `None` if it can.
pub fn obstacle(archive: &Archive, session: &Session) -> Result<Option<String>> {
    let logs = LogGroup::load(&archive.db, session.group)?.logs(&archive.db)?;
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

/// What the person must know once the session is restored.
pub fn warning(session: &Session) -> Option<&'static str> {
    adapters::by_id(&session.tool)?.restore_warning(session.updated_at)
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
        let logs = LogGroup::load(&archive.db, session.group)?.logs(&archive.db)?;
        let generations = logs.iter().filter(|log| is_conversation_file(log)).flat_map(|log| &log.generations);
        ensure!(
            logs.iter().any(|log| numbered(log, number).is_some()),
            "the session's log has no generation {number}; its last is {}",
            generations.map(|generation| generation.number).max().unwrap_or_default()
        );
    }
    let parents = catalog.history(session).into_iter().map(|part| part.session.group);
    let subagents = catalog.subagents(session).into_iter().map(|subagent| subagent.group);
    let related = parents.chain(subagents).chain(silent_subagents(archive, session)?);
    let (mut files, mut done) = (Vec::new(), HashSet::new());
    for group in [session.group].into_iter().chain(related).filter(|group| done.insert(*group)) {
        files.extend(write_group(archive, group, target, generation.filter(|_| group == session.group))?);
    }
    Ok(files)
}

/// Writes every kept file, those that hold no conversation included, except for excluded projects.
pub fn all(archive: &Archive, catalog: &Catalog, target: &Target) -> Result<Vec<File>> {
    let (mut files, excluded) = (Vec::new(), catalog.excluded_groups(archive)?);
    for group in groups::all(&archive.db)?.into_iter().filter(|group| !excluded.contains(group)) {
        files.extend(write_group(archive, group, target, None)?);
    }
    Ok(files)
}

/// Subagents that were stopped before they answered have a log, but are in no catalog.
fn silent_subagents(archive: &Archive, session: &Session) -> Result<Vec<GroupId>> {
    let delegations = sessions::delegations(&archive.db)?.into_iter();
    Ok(delegations.filter(|(_, parent)| *parent == session.id).map(|(group, _)| group).collect())
}

fn write_group(archive: &Archive, group: GroupId, target: &Target, wanted: Option<u32>) -> Result<Vec<File>> {
    let group = LogGroup::load(&archive.db, group)?;
    let write = |log: &ArchivedLog| {
        // A title or a plan is edited on purpose, so its latest version counts and not its longest.
        let usual = if log.log.role == Role::Supplement { log.latest() } else { log.fullest() };
        let generation = wanted.and_then(|number| numbered(log, number)).unwrap_or(usual);
        file::restore(&archive.db, &group, log, generation, target)
    };
    Ok(group.logs(&archive.db)?.iter().filter(|log| !log.rows).map(write).collect())
}

fn is_conversation_file(log: &ArchivedLog) -> bool {
    log.log.role.is_conversation() && !log.rows
}

fn numbered(log: &ArchivedLog, number: u32) -> Option<&Generation> {
    log.generations.iter().find(|generation| generation.number == number && is_conversation_file(log))
}
