//! Zed's own agent: one SQLite database, in which a thread is one row that each save replaces. Other agents that run
//! inside Zed keep their own logs.

mod database;
mod messages;
#[cfg(test)]
mod tests;
mod tools;
mod usage;

use std::path::{Path, PathBuf};

use crate::client::{ConfigEntry, Launch, Program, Setup};
use crate::{Adapter, Client, Document, Home, Log, Parsed, Root, Source, SourceKind, Store};

const ADVICE: &str = "Run `session-memory init` in each repository, so that Zed's agent asks for the context.";

static CLIENT: Client = Client {
    // On Linux, `zed` is also the name of ZFS's event daemon.
    program: Program::editor(if cfg!(target_os = "linux") { "zeditor" } else { "zed" }),
    folders: |home| vec![folder(home)],
    setup,
    start_hook: None,
    instructions: &[".rules", "AGENTS.md"],
};

pub struct Zed;

impl Adapter for Zed {
    fn id(&self) -> &'static str {
        "zed"
    }

    fn name(&self) -> &'static str {
        "Zed"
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
        let mut roots = home.movable("XDG_DATA_HOME", ".local/share", "zed/threads");
        roots.push(home.root(".var/app/dev.zed.Zed/data/zed/threads"));
        roots.push(home.root("Library/Application Support/Zed/threads"));
        roots.extend(home.movable("LOCALAPPDATA", "AppData/Local", "Zed/threads"));
        roots
    }

    fn discover(&self, root: &Root) -> Vec<Source> {
        Source::under(&root.path, 1, |path| path.ends_with("threads.db")).into_iter().map(Source::with_wal).collect()
    }

    fn identify(&self, _path: &Path) -> anyhow::Result<Option<SourceKind>> {
        Ok(Some(SourceKind::Store))
    }

    fn read_store(&self, path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
        database::read(path, store)
    }

    fn parse(&self, document: &Document, out: &mut Parsed) {
        messages::parse(document.bytes, out);
    }
}

fn folder(home: &Home) -> PathBuf {
    if cfg!(windows) {
        home.native_application().join("Zed")
    } else if cfg!(target_os = "macos") {
        home.root(".config/zed").path
    } else {
        home.native_application().join("zed")
    }
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    Setup::without_hooks(
        [ConfigEntry::server(folder(home).join("settings.json"), "context_servers", launch.server())],
        ADVICE,
    )
}
