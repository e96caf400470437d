//! Cline: a folder for each session, with a manifest and JSON files of messages that are rewritten whole. The
//! extension's earlier tasks are in the format that Roo Code inherited.

mod client;
mod messages;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::Path;

use schema::{Relation, Role, Time, TitleSource};
use serde_json::Value;

use crate::json::Lenient;
use crate::roo::tasks;
use crate::source::name_at;
use crate::vscode_family::extension_roots;
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind};

const ID: &str = "cline";
const EXTENSION: &str = "saoudrizwan.claude-dev";
const FOLDER_VARIABLE: &str = "CLINE_DIR";
const DATA_VARIABLE: &str = "CLINE_DATA_DIR";
const SESSIONS_VARIABLE: &str = "CLINE_SESSION_DATA_DIR";

pub struct Cline;

impl Adapter for Cline {
    fn id(&self) -> &'static str {
        ID
    }

    fn name(&self) -> &'static str {
        "Cline"
    }

    fn variables(&self) -> &'static [&'static str] {
        &[FOLDER_VARIABLE, DATA_VARIABLE, SESSIONS_VARIABLE]
    }

    fn client(&self) -> &'static Client {
        &client::CLIENT
    }

    fn reopens(&self, log: &Log) -> bool {
        !tasks::owns(log)
    }

    fn deletes_rewound(&self) -> bool {
        true
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        let data = |below| {
            home.overridden(DATA_VARIABLE, below, home.movable(FOLDER_VARIABLE, ".cline", &format!("data/{below}")))
        };
        let sessions = home.overridden(SESSIONS_VARIABLE, "", data("sessions"));
        [sessions, data(tasks::FOLDER), extension_roots(home, EXTENSION, tasks::FOLDER)].concat()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        if tasks::is_root(root) {
            return tasks::discover(root);
        }
        Source::under(&root.path, 2, |path| log_at(path).is_some())
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(log_at(path).or_else(|| tasks::identify(path)).map(SourceKind::File))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        if tasks::owns(document.log) {
            return tasks::parse(document, out);
        }
        let content = document.json(out);
        match document.log.name.split_once('.').unwrap_or_default() {
            (_, "json") => manifest(&content, out),
            (_, "compaction.json") => messages::add_summaries(&content, out),
            (agent, _) => messages::parse(&content, Some(agent).filter(|agent| *agent != document.log.session), out),
        }
    }
}

/// A subagent's messages are in the folder of its parent, and are filed with the parent's.
fn log_at(path: &Path) -> Option<Log> {
    let (session, name) = (name_at(path, 1), name_at(path, 0));
    let role = match name.split_once('.')? {
        (_, "messages.json") => Role::Snapshot,
        (stem, "json" | "compaction.json") if stem == session => Role::Supplement,
        _ => return None,
    };
    Some(Log::new(session, name, role))
}

fn manifest(manifest: &Value, out: &mut Parsed) {
    let (header, metadata) = (&mut out.header, &manifest["metadata"]);
    header.start_in(manifest.first_of(&["cwd", "workspace_root"]).unwrap_or_default());
    header.started_at = header.started_at.or(Time::parse(manifest["started_at"].string()));
    header.set_branch(metadata["git"]["branch"].string());
    header.remote = metadata["git"].first_of(&["url"]).map(str::to_owned);
    // Until the session is renamed, its title is the start of a prompt.
    if !manifest["prompt"].string().contains(metadata["title"].string()) {
        header.set_title(TitleSource::Tool, metadata["title"].string());
    }
    if let Some(parent) = metadata["fork"].first_of(&["forkedFromSessionId"]) {
        header.set_parent(Relation::Fork, parent);
    }
}
