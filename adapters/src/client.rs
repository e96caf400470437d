//! A tool as a client of this program: how to launch it, and what to put in its config files.
//!
//! Each tool's `client.rs` only declares. Editing the files and running the programs is left to the caller.

mod launch;
mod setup;

use std::path::{Path, PathBuf};

pub use launch::{Launch, Moment, Shell};
use serde_json::{Value, json};
pub use setup::{Content, Entry, Purpose, Setup, Step};

use crate::Home;

/// The name that the MCP server is registered under.
pub const SERVER: &str = "session-memory";

pub struct Client {
    /// The tool's command line.
    pub program: Program,
    /// Folders of which one exists once the tool has been run.
    pub folders: fn(&Home) -> Vec<PathBuf>,
    /// What makes the tool use this program.
    pub setup: fn(&Home, &Launch) -> Setup,
    /// `None` where no hook can add to a session's context.
    pub start_hook: Option<StartHook>,
    /// The tool reads the first of these that a repository has. Where it has none, the last is the one to create.
    pub instructions: &'static [&'static str],
}

pub struct Program {
    /// The command's name, without `.exe`.
    pub name: &'static str,
    /// Reopens the session whose native id it is given. It is run in that session's folder.
    pub resume: Invocation,
    /// Opens an interactive session with the first prompt that it is given, where the tool can do that.
    pub open: Option<Invocation>,
}

pub struct Invocation {
    /// The arguments, in one of which `{}` stands for the value.
    pub template: &'static [&'static str],
    /// What the installed tool's `--help` must all show for these arguments to count as confirmed.
    pub help_shows: &'static [&'static str],
}

pub struct StartHook {
    /// Reads the hook's input. `None` if no context is due, or the input is another tool's: some run each other's hooks.
    pub read: fn(&Value) -> Option<Start>,
    /// The output that adds a text to the model's context.
    pub reply: fn(&str) -> Value,
}

/// A session that is starting.
#[derive(Debug, PartialEq)]
pub struct Start {
    pub folder: PathBuf,
    pub native_id: Option<String>,
}

impl Client {
    /// Whether the tool has been run in this home, or is on `PATH`.
    pub fn is_present(&self, home: &Home) -> bool {
        (self.folders)(home).iter().any(|folder| folder.is_dir()) || self.program.find().is_some()
    }
}

impl Program {
    pub fn find(&self) -> Option<PathBuf> {
        on_path(self.name).next()
    }
}

impl Invocation {
    pub fn args(&self, value: &str) -> Vec<String> {
        self.template.iter().map(|argument| argument.replace("{}", value)).collect()
    }

    pub fn is_confirmed_by(&self, help: &str) -> bool {
        self.help_shows.iter().all(|words| help.contains(words))
    }
}

impl StartHook {
    /// Claude Code's input and output, which other tools have adopted.
    pub(crate) const COMMON: Self = Self {
        read: |input| Start::of(&input["cwd"], &input["session_id"]),
        reply: |text| json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}),
    };
}

impl Start {
    pub(crate) fn of(folder: &Value, native_id: &Value) -> Option<Self> {
        let folder = folder.as_str().filter(|folder| !folder.is_empty())?;
        Some(Self { folder: folder.into(), native_id: native_id.as_str().map(str::to_owned) })
    }
}

/// Every program of that name on `PATH`, in order. Relative entries are passed over, so that a repository's own
/// file is never taken for a tool.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    const ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let folders = folders.into_iter().filter(|folder| folder.is_absolute());
    let files = folders.flat_map(move |folder| ENDINGS.iter().map(move |end| folder.join(format!("{name}{end}"))));
    files.filter(|file| is_executable(file))
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    if path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 == 0) {
        return false;
    }
    path.is_file()
}
