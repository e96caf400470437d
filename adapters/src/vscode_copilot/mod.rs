//! Copilot Chat in VS Code: a file for each chat, at first one JSON document and later a log of changes to one.

mod changes;
mod requests;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use schema::{Role, Time, TitleSource};

use crate::client::{ConfigEntry, Launch, Program, Setup};
use crate::cursor::editor::folder_of;
use crate::json::Lenient;
use crate::source::name_at;
use crate::vscode_family::{BUILDS, in_use};
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind};

const WORKSPACES: &str = "workspaceStorage";
/// The folder of a workspace's chats, and that of the chats in windows with no folder open.
const CHATS: &str = "chatSessions";
const LOOSE_CHATS: &str = "emptyWindowChatSessions";
const ADVICE: &str = "Run `session-memory init` in each repository, so that Copilot Chat asks for the context.";

static CLIENT: Client = Client {
    program: Program::editor("code"),
    folders: user_folders,
    setup,
    start_hook: None,
    instructions: &["AGENTS.md"],
};

pub struct VsCodeCopilot;

impl Adapter for VsCodeCopilot {
    fn id(&self) -> &'static str {
        "vscode-copilot"
    }

    fn name(&self) -> &'static str {
        "Copilot Chat"
    }

    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn reopens(&self, _log: &Log) -> bool {
        false
    }

    fn deletes_rewound(&self) -> bool {
        true
    }

    fn roots(&self, home: &Home) -> Vec<Root> {
        let folders =
            |build| [format!("{build}/User/{WORKSPACES}"), format!("{build}/User/globalStorage/{LOOSE_CHATS}")];
        BUILDS.into_iter().flat_map(folders).flat_map(|folder| home.application(&folder)).collect()
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        let chats = |folder: &Path| Source::under(folder, 1, |path| log_at(path).is_some());
        if root.usual.ends_with(WORKSPACES) {
            Source::in_each_child(&root.path, |workspace| chats(&workspace.join(CHATS)))
        } else {
            chats(&root.path)
        }
    }

    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>> {
        let hint = path.ancestors().nth(2).and_then(folder_of);
        Ok(log_at(path).map(|log| SourceKind::File(Log { hint, ..log })))
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        let chat = changes::Chat::read(document, out);
        out.header.start_in(document.log.hint.as_deref().unwrap_or_default());
        out.header.started_at = chat.content["creationDate"].as_i64().and_then(Time::from_millis);
        out.header.set_title(TitleSource::Tool, chat.content["customTitle"].string());
        requests::parse(&chat, out);
    }
}

/// Saving a window as a workspace copies its chats, so the workspace is no part of a log's name.
fn log_at(path: &Path) -> Option<Log> {
    let name = name_at(path, 0);
    let session = name.strip_suffix(".jsonl").or(name.strip_suffix(".json"))?;
    [CHATS, LOOSE_CHATS].contains(&name_at(path, 1)).then(|| Log::new(session, name, Role::Snapshot))
}

fn user_folders(home: &Home) -> Vec<PathBuf> {
    BUILDS.iter().map(|build| home.native_application().join(build).join("User")).collect()
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let mut server = launch.server();
    server["type"] = "stdio".into();
    let entry = |folder: PathBuf| ConfigEntry::server(folder.join("mcp.json"), "servers", server.clone());
    Setup::without_hooks(in_use(user_folders(home)).into_iter().map(entry), ADVICE)
}
