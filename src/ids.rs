//! Ids are hashes of native ids, so they are the same after a reindex and on another machine.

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

pub fn unit(tool: &str, key: &str) -> i64 {
    hash(&[tool, key])
}

pub fn log(tool: &str, key: &str, name: &str) -> i64 {
    hash(&[tool, key, "log", name])
}

/// A unit's main session has the unit's id, and each of its inline subagents an id of its own.
pub fn session(tool: &str, key: &str, thread: Option<&str>) -> String {
    hex(thread.map_or_else(|| unit(tool, key), |thread| hash(&[tool, key, "thread", thread])))
}

/// As much of an id as people need to type.
pub fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}
