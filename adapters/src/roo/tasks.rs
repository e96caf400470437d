//! The folder that Roo Code keeps for each task, as earlier versions of Cline and Kilo Code did. Its files are
//! rewritten whole.

use std::path::Path;

use schema::{Relation, Role};

use super::{history, usage};
use crate::json::Lenient;
use crate::source::name_at;
use crate::{Document, Log, Parsed, Root, Source, document};

/// The folder that holds the tasks.
pub const FOLDER: &str = "tasks";

/// What the model was sent.
const HISTORY: &str = "api_conversation_history.json";
/// What the panel showed. It repeats the history, but the extension needs it to reopen the task.
const PANEL: &str = "ui_messages.json";
/// The task's folder and parent. Earlier versions have no such file.
const SUMMARY: &str = "history_item.json";

pub fn is_root(root: &Root) -> bool {
    root.usual.rsplit('/').next() == Some(FOLDER)
}

pub fn owns(log: &Log) -> bool {
    role(&log.name).is_some()
}

pub fn discover(root: &Root) -> Vec<Source> {
    Source::under(&root.path, 2, |path| role(name_at(path, 0)).is_some())
}

/// The hint of a subtask's history is the id of its parent.
pub fn identify(path: &Path) -> Option<Log> {
    let mut log = Log::new(name_at(path, 1), name_at(path, 0), role(name_at(path, 0))?);
    if log.name == HISTORY {
        log.hint = document::read(&path.with_file_name(SUMMARY)).first_of(&["parentTaskId"]).map(str::to_owned);
    }
    Some(log)
}

pub fn parse(document: &Document, out: &mut Parsed) {
    let content = document.json(out);
    if let Some(parent) = document.log.hint.as_deref().or(content.first_of(&["parentTaskId"])) {
        out.header.set_parent(Relation::Subagent, parent);
    }
    match content.as_array() {
        _ if document.log.name == SUMMARY => {
            out.header.start_in(content["workspace"].string());
            out.spend(usage::of_task(&content, &document.log.session));
        }
        Some(messages) => history::parse(messages, out),
        None if content.is_null() => {}
        None => out.problem(0, "the file is not a list of messages"),
    }
}

fn role(name: &str) -> Option<Role> {
    match name {
        HISTORY => Some(Role::Snapshot),
        SUMMARY => Some(Role::Supplement),
        PANEL => Some(Role::Attachment),
        _ => None,
    }
}
