//! Kiro. Its editor and its CLI from version 3 keep a folder for each session; earlier CLIs keep two files. Either way
//! there are appended JSON lines, and a JSON file that describes the session.

mod events;
mod flat;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use schema::{Relation, Role, Time, TitleSource};
use serde_json::Value;

use crate::client::{ConfigEntry, Invocation, Launch, Program, Setup};
use crate::json::Lenient;
use crate::rows::Table;
use crate::source::{name_at, open_foreign};
use crate::{Adapter, Client, Document, Home, LineParser, Log, Parsed, Root, Source, SourceKind, document};

const FOLDER_VARIABLE: &str = "KIRO_HOME";
/// The folder of the sessions that are two files each.
const FLAT: &str = "cli";
const EVENTS: &str = "messages.jsonl";
const DESCRIPTION: &str = "session.json";
const SUBAGENTS: &str = "sub-executions";
const EARLY_DATABASE: &str = "data.sqlite3";
const EARLY_INDEX: &str = "sessions.json";
const EARLY_FORMAT: &str = "These chats are in one of Kiro's first formats, which cannot be read.";
const ADVICE: &str = "Run `session-memory init` in each repository, so that Kiro asks for the context.";

static CLIENT: Client = Client {
    program: Program {
        name: "kiro-cli",
        resume: Invocation { template: &["chat", "--resume-id", "{}"], help_shows: &["chat"] },
        open: Some(Invocation { template: &["chat", "{}"], help_shows: &["chat"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: None,
    instructions: &["AGENTS.md"],
};

pub struct Kiro;

impl Adapter for Kiro {
    fn id(&self) -> &'static str {
        "kiro"
    }

    fn name(&self) -> &'static str {
        "Kiro"
    }

    fn variables(&self) -> &'static [&'static str] {
        &[FOLDER_VARIABLE]
    }

    fn client(&self) -> &'static Client {
        &CLIENT
    }

    /// Only a flat session is surely the CLI's. One with a folder of its own could be the editor's.
    fn reopens(&self, log: &Log) -> bool {
        is_flat(log)
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        [
            home.movable(FOLDER_VARIABLE, ".kiro", "sessions"),
            home.movable("XDG_DATA_HOME", ".local/share", "kiro-cli"),
            vec![home.root("Library/Application Support/kiro-cli")],
            home.application("Kiro/User/globalStorage/kiro.kiroagent/workspace-sessions"),
        ]
        .concat()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        match root.usual.rsplit('/').next() {
            Some("sessions") => Source::under(&root.path, 4, |path| log_at(path).is_some()),
            Some("kiro-cli") => Vec::from_iter(Source::file(root.path.join(EARLY_DATABASE))),
            _ => Source::under(&root.path, 2, |path| name_at(path, 0) == EARLY_INDEX),
        }
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        let has_early_chats = match name_at(path, 0) {
            EARLY_INDEX => !document::read(path).items().is_empty(),
            EARLY_DATABASE if path.exists() => has_conversations(path)?,
            _ => return Ok(log_at(path).map(|log| SourceKind::File(with_hint(log, path)))),
        };
        Ok(has_early_chats.then_some(SourceKind::Unreadable(EARLY_FORMAT)))
    }

    fn parser(&self, log: &Log, _state: Option<Value>) -> Option<Box<dyn LineParser>> {
        Some(if is_flat(log) { Box::new(flat::Parser::new(log)) } else { Box::new(events::Parser::new(log)) })
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        let (description, header) = (document.json(out), &mut out.header);
        header.start_in(description.first_of(&["cwd"]).unwrap_or(description["workspacePaths"][0].string()));
        header.set_title(TitleSource::Tool, description["title"].string());
        header.started_at = description.first_of(&["created_at", "createdAt"]).and_then(Time::parse);
        if let Some(parent) = description.first_of(&["parent_session_id", "parentSessionId"]) {
            header.set_parent(if is_subagent(&description) { Relation::Subagent } else { Relation::Fork }, parent);
        }
    }
}

fn log_at(path: &Path) -> Option<Log> {
    let (folder, name) = (name_at(path, 1), name_at(path, 0));
    Some(match (folder, name.split_once('.')?) {
        (FLAT, (session, "jsonl")) => Log::new(session, format!("{FLAT}/{name}"), Role::Transcript),
        (FLAT, (session, "json")) => Log::new(session, format!("{FLAT}/{name}"), Role::Supplement),
        (SUBAGENTS, (_, "jsonl")) => Log::new(name_at(path, 2), format!("{SUBAGENTS}/{name}"), Role::Transcript),
        _ if name == EVENTS => Log::new(folder, name, Role::Transcript),
        _ if name == DESCRIPTION => Log::new(folder, name, Role::Supplement),
        _ => return None,
    })
}

fn is_flat(log: &Log) -> bool {
    log.name.starts_with(FLAT)
}

/// The hint of a subagent's transcript is the id of its parent.
fn with_hint(log: Log, path: &Path) -> Log {
    let description = match log.role {
        Role::Transcript if is_flat(&log) => document::read(&path.with_extension("json")),
        Role::Transcript => document::read(&path.with_file_name(DESCRIPTION)),
        _ => Value::Null,
    };
    let parent = description.first_of(&["parent_session_id", "parentSessionId"]).filter(|_| is_subagent(&description));
    Log { hint: parent.map(str::to_owned), ..log }
}

/// Meaningful only for a session with a parent: the CLI gives this reason for the person's own sessions too.
fn is_subagent(description: &Value) -> bool {
    description.first_of(&["session_created_reason", "createdReason"]) == Some("subagent")
}

/// Every CLI has this database for its login, whether or not it ever kept chats there.
fn has_conversations(database: &Path) -> rusqlite::Result<bool> {
    let db = open_foreign(database)?;
    let Some(table) = Table::find(&db, "conversations_v2", &["conversation_id"])? else { return Ok(false) };
    Ok(!table.rows("LIMIT 1", [])?.is_empty())
}

fn folder(home: &Home) -> PathBuf {
    home.folder(FOLDER_VARIABLE, ".kiro")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let file = folder(home).join("settings").join("mcp.json");
    Setup::without_hooks([ConfigEntry::server(file, "mcpServers", launch.server())], ADVICE)
}
