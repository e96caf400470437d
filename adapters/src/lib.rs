//! Finds and parses each coding agent's logs. All that is known about one tool lives in its module, and nothing
//! here knows of the archive. `docs/internals/adding-a-tool.md` walks through the trait.
//!
//! Internal to `session-memory`: its interface is not stable.

mod antigravity;
mod calls;
mod claude;
pub mod client;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod document;
mod gemini;
mod hermes;
mod home;
mod json;
pub mod jsonl;
mod kilo;
mod kiro;
mod opencode;
mod parsed;
mod paths;
mod pi;
mod plugin;
pub mod project_files;
mod prompt;
mod qwen;
mod recent;
mod reply;
mod roo;
mod rows;
mod scrub;
mod source;
#[cfg(test)]
mod test_home;
mod text;
mod trae;
mod turn;
mod usage;
mod vscode_copilot;
mod vscode_family;
mod windsurf;
mod zed;

use std::path::Path;

pub use client::Client;
pub use home::{Home, Root};
pub use parsed::{Document, Parsed, Problem, Rewind, Undone};
pub use source::{Log, Source, SourceKind, Store, open_file, open_without_side_files, read_text};

/// Every supported tool.
pub static ALL: &[&dyn Adapter] = &[
    &claude::ClaudeCode,
    &codex::Codex,
    &cursor::Cursor,
    &windsurf::Windsurf,
    &opencode::OpenCode,
    &copilot::Copilot,
    &gemini::Gemini,
    &hermes::Hermes,
    &trae::Trae,
    &kilo::Kilo,
    &roo::Roo,
    &pi::Pi,
    &qwen::Qwen,
    &cline::Cline,
    &vscode_copilot::VsCodeCopilot,
    &antigravity::Antigravity,
    &kiro::Kiro,
    &zed::Zed,
];

pub fn by_id(id: &str) -> Option<&'static dyn Adapter> {
    ALL.iter().copied().find(|adapter| adapter.id() == id)
}

pub trait Adapter: Sync {
    /// The tool's id, as in `--tool`.
    fn id(&self) -> &'static str;

    /// The tool's name, as people write it.
    fn name(&self) -> &'static str;

    /// The tool's own variables that move its folders. `Home` knows these and the system's.
    fn variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// How the tool is launched, and how it is set up to use this program.
    fn client(&self) -> &'static Client;

    /// How the tool lets an MCP server tell which session is calling, if it does.
    fn caller_mark(&self) -> Option<CallerMark> {
        None
    }

    /// Whether the tool's command line can reopen a session that has this log. An editor's chats open only there.
    fn reopens(&self, _log: &Log) -> bool {
        true
    }

    /// Whether the tool deletes the turns that the person takes back. The end of a snapshot that its next version
    /// lacks then counts as rewound.
    fn deletes_rewound(&self) -> bool {
        false
    }

    /// How to ask the tool's model one question, if it can be run without its tools.
    fn headless(&self, _home: &Home) -> Option<client::Headless> {
        None
    }

    /// A variable that the tool sets in the shell that its agent runs commands in.
    fn shell_variable(&self) -> Option<&'static str> {
        None
    }

    /// Text that every transcript line which moves a session to another folder contains, if the tool has such lines.
    fn move_marker(&self) -> Option<&'static str> {
        None
    }

    /// How a `Header::encoded_folder` of this tool relates to a folder, which need not exist.
    fn encodes_folder(&self, _encoded: &str, _folder: &str) -> FolderMatch {
        FolderMatch::No
    }

    /// The chat platforms that can call a server which this tool started with `client::GATEWAY_VARIABLE` set to `value`.
    fn gateway(&self, _home: &Home, _value: &str) -> Option<client::Gateway> {
        None
    }

    /// What the person must know once the log of a session that ended at this time is written back.
    fn restore_warning(&self, _updated_at: schema::Time) -> Option<&'static str> {
        None
    }

    /// What the tool itself wrote down about its sessions, newest first.
    fn summaries(&self, _home: &Home) -> Vec<Summary> {
        Vec::new()
    }

    /// The folders that may hold logs. All platforms' layouts are listed, since a home may be another system's.
    fn roots(&self, home: &Home) -> Vec<Root>;

    /// The files under one of the roots. This runs on every sync, so it lists folders and reads no file.
    fn discover(&self, root: &Root) -> Vec<Source>;

    /// What a new or changed file is, or `None` if it is no log after all.
    fn identify(&self, path: &Path) -> anyhow::Result<Option<SourceKind>>;

    /// Hands over the changed sessions of a file that `identify` called a store.
    fn read_store(&self, _path: &Path, _store: &mut dyn Store) -> anyhow::Result<()> {
        Ok(())
    }

    /// A parser for one generation of a transcript, at its start or at a saved `state`.
    fn parser(&self, _log: &Log, _state: Option<serde_json::Value>) -> Option<Box<dyn LineParser>> {
        None
    }

    /// Whether a fork that began at `until`, with `Header::shares_before` set to `before`, shares this line of its
    /// parent's transcript.
    fn is_shared(&self, _line: &[u8], _before: i64, _until: schema::Time) -> bool {
        false
    }

    /// Parses one generation of a log that is neither a transcript nor an attachment. Like a `LineParser`, it
    /// looks at nothing but its input, so that the archive can be rebuilt with no log on disk.
    fn parse(&self, document: &Document, out: &mut Parsed);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FolderMatch {
    Same,
    /// It is a folder below, or one whose name only starts alike: the encoding does not tell which.
    PerhapsBelow,
    No,
}

#[derive(Clone, Copy)]
pub enum CallerMark {
    /// This key of a call's `_meta` holds the session's native id.
    SessionInMeta(&'static str),
    /// This key of a call's `_meta` holds the id that the call has in the session's log.
    CallInMeta(&'static str),
    /// The server is started with the session's native id in this variable.
    SessionInVariable(&'static str),
}

/// A tool's own summary of a session.
pub struct Summary {
    pub file: std::path::PathBuf,
    /// The folder in which the session ran.
    pub cwd: String,
    pub at: schema::Time,
    pub markdown: String,
}

pub trait LineParser {
    /// Parses the JSON record at `offset`. On an error, nothing must have been added to `out`.
    fn record(&mut self, record: &str, offset: u64, out: &mut Parsed) -> serde_json::Result<()>;

    /// What the next record's meaning depends on. It is saved after each sync, so its size must be bounded.
    fn state(&self) -> serde_json::Value;
}
