//! What is written into a client's files, and what only the person can do.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Moment;

#[derive(Debug, Default)]
pub struct Setup {
    /// The entries of one file must be next to each other.
    pub entries: Vec<ConfigEntry>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct ConfigEntry {
    /// Its extension says how it is written: TOML, YAML, or else JSON with comments.
    pub file: PathBuf,
    pub purpose: Purpose,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Server,
    Hook(Moment),
    /// Tells the agent to ask for the context, where no hook can supply it.
    Rule,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// The member named `SERVER` of the map that `keys` lead to.
    Server { keys: Vec<&'static str>, value: Value },
    /// An item of the list that `keys` lead to, known by a command, or a list of arguments, that holds `mark`.
    Hook {
        keys: Vec<&'static str>,
        value: Value,
        mark: String,
        /// Whether the list holds groups, each with a list of `hooks`.
        grouped: bool,
    },
    /// A top-level member without which the client ignores the file. One that is already there is left as it is.
    Required { key: &'static str, value: Value },
    /// A marked block in a Markdown file.
    Rule,
    /// A whole file that is ours.
    File(String),
}

/// Something that is the person's to do or decide.
#[derive(Debug)]
pub struct Step {
    pub text: &'static str,
    /// The purpose of the entries that need this step.
    pub concerns: Purpose,
    /// Whether the step is done. `None` where the client's files do not tell, or the client works without it.
    pub done: Option<bool>,
}

impl Setup {
    /// For a tool that is given the server but no hook, so that only a rule makes its agent ask for the context.
    pub(crate) fn without_hooks(entries: impl IntoIterator<Item = ConfigEntry>, advice: &'static str) -> Self {
        let steps = vec![Step { text: advice, concerns: Purpose::Server, done: None }];
        Self { entries: entries.into_iter().collect(), steps }
    }
}

impl ConfigEntry {
    pub(crate) fn server(file: PathBuf, key: &'static str, value: Value) -> Self {
        Self { file, purpose: Purpose::Server, content: Content::Server { keys: vec![key], value } }
    }

    /// An item of `hooks.<event>`.
    pub(crate) fn hook(file: &Path, tool: &str, event: &'static str, moment: Moment, value: Value) -> Self {
        let content = Content::Hook { keys: vec!["hooks", event], value, mark: moment.mark(tool), grouped: false };
        Self { file: file.to_owned(), purpose: Purpose::Hook(moment), content }
    }

    /// A command in a group of `hooks.<event>`, as Claude Code has them.
    pub(crate) fn grouped_hook(file: &Path, tool: &str, event: &'static str, moment: Moment, command: String) -> Self {
        Self::in_group(file, tool, event, moment, serde_json::json!({"type": "command", "command": command}))
    }

    /// Any hook in a group of `hooks.<event>`.
    pub(crate) fn in_group(file: &Path, tool: &str, event: &'static str, moment: Moment, value: Value) -> Self {
        let content = Content::Hook { keys: vec!["hooks", event], value, mark: moment.mark(tool), grouped: true };
        Self { file: file.to_owned(), purpose: Purpose::Hook(moment), content }
    }

    /// The `"version": 1` of a file of hooks.
    pub(crate) fn first_version(file: &Path) -> Self {
        let content = Content::Required { key: "version", value: 1.into() };
        Self { file: file.to_owned(), purpose: Purpose::Hook(Moment::SessionStart), content }
    }
}
