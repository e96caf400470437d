//! The database that each workspace has: it tells which chats are the workspace's, and in 2024 it held them.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use rusqlite::Connection;
use schema::Role;
use serde_json::{Value, json};

use super::bubbles::text_of;
use super::lines::TABLE;
use super::{has_table, value};
use crate::cursor::EDITOR_DATABASE;
use crate::json::Lenient;
use crate::scrub::{self, push_line};
use crate::source::open_foreign;
use crate::text::{hash, path_of_uri};
use crate::{Log, Store};

const ITEMS: &str = "ItemTable";

/// Finds the folders of chats. The lists that older chats need are read at most once, and only on demand.
pub struct Folders<'a> {
    global: &'a Connection,
    storage: PathBuf,
    listed: OnceCell<HashMap<String, String>>,
}

impl<'a> Folders<'a> {
    pub fn new(global: &'a Connection, path: &Path) -> Self {
        let storage = path.parent().unwrap_or(path).with_file_name("workspaceStorage");
        Self { global, storage, listed: OnceCell::new() }
    }

    /// A subagent that names no folder has its parent's, so that excluding the project leaves it out too.
    pub fn of(&self, id: &str, chat: &Value) -> Option<String> {
        self.own(id, chat).or_else(|| {
            let parent = chat["subagentInfo"].first_of(&["parentComposerId"])?;
            let row = value(self.global, TABLE, &format!("composerData:{parent}")).ok()?;
            self.own(parent, &scrub::parse(&row)?)
        })
    }

    fn own(&self, id: &str, chat: &Value) -> Option<String> {
        let listed = || self.listed.get_or_init(|| self.read_lists()).get(id).cloned();
        self.named_by(chat).or_else(|| self.in_headers_table(id)).or_else(listed)
    }

    fn named_by(&self, chat: &Value) -> Option<String> {
        let workspace = &chat["workspaceIdentifier"];
        // A remote folder's `fsPath` has the separators of the machine that shows the window.
        let is_remote = workspace["uri"]["scheme"] == "vscode-remote";
        let path = workspace["uri"].first_of(if is_remote { &["path"] } else { &["fsPath", "path"] });
        path.map(str::to_owned).or_else(|| self.of_workspace(workspace["id"].as_str()?))
    }

    fn of_workspace(&self, id: &str) -> Option<String> {
        folder_of(&self.storage.join(Path::new(id).file_name()?))
    }

    fn in_headers_table(&self, id: &str) -> Option<String> {
        let select = "SELECT workspaceId, CAST(value AS BLOB) FROM composerHeaders WHERE composerId = ?";
        let (workspace, header): (Option<String>, Option<Vec<u8>>) =
            self.global.query_row(select, [id], |row| Ok((row.get(0)?, row.get(1)?))).ok()?;
        let named = header.and_then(|header| self.named_by(&scrub::parse(&header)?));
        named.or_else(|| self.of_workspace(&workspace?))
    }

    /// A list that cannot be read costs only the folder, which the chat's paths may still tell.
    fn read_lists(&self) -> HashMap<String, String> {
        let mut folders = HashMap::new();
        for workspace in self.storage.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            if let Some(folder) = folder_of(&workspace)
                && let Ok(db) = open_foreign(&workspace.join(EDITOR_DATABASE))
            {
                folders.extend(chats_of(&db).into_iter().map(|id| (id, folder.clone())));
            }
        }
        for header in item(self.global, "composer.composerHeaders")["allComposers"].items() {
            folders.extend(self.named_by(header).map(|folder| (header["composerId"].string().to_owned(), folder)));
        }
        folders
    }
}

fn item(db: &Connection, key: &str) -> Value {
    value(db, ITEMS, key).ok().and_then(|row| scrub::parse(&row)).unwrap_or_default()
}

/// Version 3.0 removes a workspace's list of chats. Those that were open are still named in its layout.
fn chats_of(db: &Connection) -> Vec<String> {
    let list = item(db, "composer.composerData");
    let all = list["allComposers"].items().iter().map(|chat| &chat["composerId"]);
    let mut ids: Vec<_> = all.chain(list["selectedComposerIds"].items()).map(|id| id.string().to_owned()).collect();
    for pane in pane_keys(db).unwrap_or_default() {
        let views = item(db, &pane);
        let names = views.as_object().into_iter().flatten().map(|(name, _)| name);
        ids.extend(names.filter_map(|name| name.strip_prefix("workbench.panel.aichat.view.")).map(str::to_owned));
    }
    ids
}

fn pane_keys(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut select = db.prepare("SELECT key FROM ItemTable WHERE key GLOB 'workbench.panel.composerChatViewPane*'")?;
    select.query_map([], |row| row.get(0))?.collect()
}

/// The folder that a workspace opens. For a workspace of several, that is where its `.code-workspace` file is.
pub fn folder_of(workspace: &Path) -> Option<String> {
    let description = scrub::parse(&crate::source::read_file(workspace.join("workspace.json")).ok()?)?;
    description.first_of(&["folder"]).map(path_of_uri).or_else(|| {
        let file = path_of_uri(description["workspace"].as_str().filter(|uri| uri.ends_with(".code-workspace"))?);
        Some(file.rsplit_once('/')?.0.to_owned())
    })
}

/// Hands over the chats of 2024, which were tabs of a panel.
pub fn read_tabs(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let db = open_foreign(path)?;
    if !has_table(&db, ITEMS)? {
        return Ok(());
    }
    let row = value(&db, ITEMS, "workbench.panel.aichat.view.aichat.chatdata")?;
    if row.is_empty() {
        return Ok(());
    }
    let panel = scrub::parse(&row).filter(|panel| panel["tabs"].is_array());
    let panel = panel.context("the workspace's chats are in an unknown form")?;
    let folder = path.parent().and_then(folder_of);
    for tab in panel["tabs"].items() {
        let bubbles = tab["bubbles"].items();
        // A new tab has one empty prompt.
        let is_draft = bubbles.len() < 2 && bubbles.iter().all(|bubble| text_of(bubble).is_empty());
        let Some(id) = tab.first_of(&["tabId"]).filter(|_| !is_draft) else { continue };
        let mut lines = Vec::new();
        bubbles.iter().for_each(|bubble| push_line(&mut lines, &json!({"bubble": bubble})));
        let chat = scrub::only(tab, &["tabId", "chatTitle", "lastSendTime"]);
        push_line(&mut lines, &json!({"chat": chat, "folder": folder}));
        let (log, token) = (Log::new(id, "chatdata", Role::Snapshot), hash(&lines));
        if store.wants(&log, &token) {
            store.keep(&log, &token, &lines)?;
        }
    }
    Ok(())
}
