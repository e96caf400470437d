//! A tool as a client of this program: how to launch it, and what to put in its config files.
//!
//! Each tool's `client.rs` only declares. Editing the files and running the programs is left to the caller.

mod headless;
mod launch;
mod setup;

use std::path::PathBuf;

pub use headless::Headless;
pub use launch::{Launch, Moment, Shell};
use serde_json::{Value, json};
pub use setup::{ConfigEntry, Content, Purpose, Setup, Step};

use crate::Home;

/// The name that the MCP server is registered under.
pub const SERVER: &str = "session-memory";

/// Set in the server's entry for a tool that also serves chat platforms. `Adapter::gateway` reads its value.
pub const GATEWAY_VARIABLE: &str = "SESSION_MEMORY_GATEWAY";

/// A process that lets people on chat platforms talk to an agent. All of its platforms share one MCP server.
#[derive(Debug, PartialEq)]
pub struct Gateway {
    /// `None` where the tool's files do not tell.
    pub platforms: Option<Vec<String>>,
}

pub struct Client {
    /// The tool's command line.
    pub program: Program,
    /// At least one of these folders exists once the tool has been run.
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
    /// These arguments are used only if the installed tool's `--help` shows all of these texts.
    pub help_shows: &'static [&'static str],
}

pub struct StartHook {
    /// Reads the hook's input. `None` if no context is due, or the input is another tool's: some run each other's hooks.
    pub read: fn(&Value) -> Option<Start>,
    /// The output that adds a text to the model's context.
    pub reply: fn(&str) -> Value,
    /// The field of any hook's output whose text the tool shows to the person, if it has one.
    pub user_message: Option<&'static str>,
}

/// A session that is starting.
#[derive(Debug, Default, PartialEq)]
pub struct Start {
    pub folder: PathBuf,
    pub native_id: Option<String>,
    /// Whether the session goes on after a compaction or a resume, and so has a history of its own.
    pub is_continued: bool,
    /// The chat service that the session comes from, where people other than the owner may be talking.
    pub chat_platform: Option<String>,
}

impl Client {
    /// Whether the tool has been run in this home, or is on `PATH`.
    pub fn is_present(&self, home: &Home) -> bool {
        (self.folders)(home).iter().any(|folder| folder.is_dir()) || self.program.find().is_some()
    }
}

impl Program {
    /// The command of an editor, whose arguments open no chat. Its adapter's `reopens` is false.
    pub(crate) const fn editor(name: &'static str) -> Self {
        Self { name, resume: Invocation { template: &[], help_shows: &[] }, open: None }
    }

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
        read: |input| {
            let is_continued = matches!(input["source"].as_str(), Some("compact" | "resume"));
            Some(Start { is_continued, ..Start::of(&input["cwd"], &input["session_id"])? })
        },
        user_message: Some("systemMessage"),
        reply: |text| json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}),
    };
}

impl Start {
    pub(crate) fn of(folder: &Value, native_id: &Value) -> Option<Self> {
        let folder = folder.as_str().filter(|folder| !folder.is_empty())?;
        Some(Self { folder: folder.into(), native_id: native_id.as_str().map(str::to_owned), ..Self::default() })
    }
}

/// The first program of that name in the absolute folders of `search_path`, which has the form of `PATH`.
pub fn find_on(name: &str, search_path: &std::ffi::OsStr) -> Option<PathBuf> {
    which::which_in_global(name, Some(search_path)).ok()?.find(|program| program.is_absolute())
}

/// Every program of that name on `PATH`, in order. Relative entries are passed over, so that a repository's own
/// file is never taken for a tool.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    which::which_all_global(name.to_owned()).into_iter().flatten().filter(|program| program.is_absolute())
}
