//! Ids are hashes of native ids, so they are the same after a reindex and on another machine.

use schema::{GroupId, LogId, MessageId};

use super::error::{Result, failure};

pub fn hash(parts: &[&str]) -> i64 {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    let mut head = [0; 8];
    hasher.finalize_xof().fill(&mut head);
    i64::from_be_bytes(head)
}

pub fn hex(id: i64) -> String {
    format!("{id:016x}")
}

pub fn group(tool: &str, key: &str) -> GroupId {
    GroupId(hash(&[tool, key]))
}

pub fn log(tool: &str, key: &str, name: &str) -> LogId {
    LogId(hash(&[tool, key, "log", name]))
}

/// A log group's main session has the group's id. A subagent whose messages sit in the same log has its own.
pub fn session(tool: &str, key: &str, subagent: Option<&str>) -> String {
    hex(subagent.map_or_else(|| group(tool, key).0, |subagent| hash(&[tool, key, "thread", subagent])))
}

pub fn message(session: &str, key: &str) -> MessageId {
    MessageId(hash(&[session, key]))
}

/// An id for something that has no native one, such as a recorded event.
pub fn random() -> Result<String> {
    Ok(hex(getrandom::u64().map_err(|error| failure!("cannot get random bytes: {error}"))?.cast_signed()))
}

/// The inverse of `hex`.
pub fn parse_hex(id: &str) -> Option<i64> {
    u64::from_str_radix(id, 16).ok().map(u64::cast_signed)
}

/// As much of an id as people need to type.
pub fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}
