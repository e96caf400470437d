//! Where VS Code and the editors built on it keep their users' data and their extensions'.

use std::path::PathBuf;

use crate::{Home, Root};

/// The builds of VS Code itself, by the names of their application folders.
pub const BUILDS: [&str; 3] = ["Code", "Code - Insiders", "VSCodium"];

const FORKS: [&str; 2] = ["Cursor", "Windsurf"];

/// In a remote window, extensions run on the server and keep their data there.
const SERVERS: [&str; 3] = [".vscode-server/data", ".vscode-server-insiders/data", ".cursor-server/data"];

/// `below` in an extension's storage, in every editor and on every platform.
pub fn extension_roots(home: &Home, extension: &str, below: &str) -> Vec<Root> {
    let storage = |editor: &str| format!("{editor}/User/globalStorage/{extension}/{below}");
    let local = BUILDS.into_iter().chain(FORKS).flat_map(|editor| home.application(&storage(editor)));
    local.chain(SERVERS.map(|server| home.root(&storage(server)))).collect()
}

/// An extension's storage in each editor of this system, VS Code's first.
pub fn extension_folders(home: &Home, extension: &str) -> Vec<PathBuf> {
    let local = BUILDS.into_iter().chain(FORKS).map(|editor| home.native_application().join(editor));
    let editors = local.chain(SERVERS.map(|server| home.root(server).path));
    editors.map(|editor| editor.join("User").join("globalStorage").join(extension)).collect()
}

/// Those of the folders that exist, or else the first.
pub fn in_use(mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    if folders.iter().any(|folder| folder.is_dir()) {
        folders.retain(|folder| folder.is_dir());
    } else {
        folders.truncate(1);
    }
    folders
}
