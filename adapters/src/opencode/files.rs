//! Reads the JSON store: `session/<project>/<session>.json`, `message/<session>/*.json` and `part/<message>/*.json`.

use std::path::Path;

use anyhow::{Context, ensure};
use schema::Role;
use serde_json::{Value, json};

use super::records::{body, record, revert};
use crate::json::Lenient;
use crate::rows::json_lines;
use crate::source::name_at;
use crate::text::hash;
use crate::{Log, Source, Store};

pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// One source for each session. A message's file is rewritten when its turn ends, so of the parts, which are by far
/// the most files, only the latest message's need looking at.
pub fn discover(storage: &Path) -> Vec<Source> {
    let with_messages = |session: Source| {
        let messages = children(storage, "message", &session.path);
        let latest = messages.iter().max_by_key(|message| (message.modified, &message.path));
        let parts = latest.map(|message| children(storage, "part", &message.path)).unwrap_or_default();
        messages.iter().chain(&parts).fold(session, Source::including)
    };
    Source::under(&storage.join("session"), 2, is_json).into_iter().map(with_messages).collect()
}

pub fn read(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let storage = path.ancestors().nth(3).context("the file is outside the storage folder")?;
    let info = read_json(path)?;
    ensure!(info.is_object(), "the session's file is not a JSON object");
    let mut session = json!({
        "id": id_of(path),
        "parent_id": info["parentID"],
        "directory": info["directory"],
        "title": info["title"],
        "version": info["version"],
        "time_created": info["time"]["created"],
    });
    if info["directory"].string().is_empty() {
        let project = storage.join("project").join(format!("{}.json", name_at(path, 1)));
        session["worktree"] = crate::document::read(&project)["worktree"].clone();
    }
    if info["revert"].is_object() {
        session["revert"] = revert(&info["revert"]);
    }
    // A revert leaves parts behind without their message, so the walk goes from messages to parts.
    let mut messages = read_children(storage, "message", path)?;
    messages.sort_by_key(|(_, message)| message["time"]["created"].as_i64());
    let mut records = vec![record("session", session)];
    for (file, message) in messages {
        let row = json!({ "id": id_of(&file.path), "time_created": message["time"]["created"], "data": message });
        records.push(record("message", row));
        for (file, part) in read_children(storage, "part", &file.path)? {
            records.push(record("part", json!({ "id": id_of(&file.path), "data": part })));
        }
    }
    let lines = json_lines(records);
    // The name sorts before those of the databases' logs.
    let (log, token) = (Log::new(id_of(path), "storage", Role::Snapshot), hash(&lines));
    if store.wants(&log, &token) { store.keep(&log, &token, &lines) } else { Ok(()) }
}

fn id_of(path: &Path) -> &str {
    name_at(path, 0).trim_end_matches(".json")
}

/// The files of one `kind` that belong to the file `owner`. An empty one is still being written.
fn children(storage: &Path, kind: &str, owner: &Path) -> Vec<Source> {
    let mut files = Source::under(&storage.join(kind).join(id_of(owner)), 1, is_json);
    files.retain(|file| file.size > 0);
    files
}

fn read_children(storage: &Path, kind: &str, owner: &Path) -> anyhow::Result<Vec<(Source, Value)>> {
    let mut files = children(storage, kind, owner);
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.into_iter().map(|file| read_json(&file.path).map(|value| (file, value))).collect()
}

fn read_json(path: &Path) -> anyhow::Result<Value> {
    let bytes = crate::source::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(body(&String::from_utf8_lossy(&bytes)))
}
