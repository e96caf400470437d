//! Plugins for the tools that run JavaScript where others run hook commands.
//!
//! A tool's `plugin.js` imports `hooks.js`. It is installed as one file, with that module in place of the import.

use std::path::Path;

use serde_json::json;

use crate::client::{ConfigEntry, Content, Launch, Moment, Purpose, StartHook};

/// What `hooks.js` sends and expects. A plugin shows the person nothing.
pub const START_HOOK: StartHook = StartHook { user_message: None, ..StartHook::COMMON };

const HOOKS: &str = include_str!("hooks.js");
const IMPORT: &str = r#"import { archiveTurn, contextOf } from "../plugin/hooks.js";"#;
/// The value in `HOOKS` that is replaced by the real commands.
const PLACEHOLDER: &str = r#"{ start: [""], end: [""] }"#;

/// The plugin with this `source`, as a file in `folder` that runs the hooks of `tool`.
pub fn entry(folder: &Path, source: &str, tool: &str, launch: &Launch) -> ConfigEntry {
    let [start, end] = [Moment::SessionStart, Moment::TurnEnd].map(|moment| launch.hook_words(tool, moment));
    // OpenCode takes every export for a plugin.
    let hooks = HOOKS.replace("\nexport ", "\n").replace(PLACEHOLDER, &json!({"start": start, "end": end}).to_string());
    ConfigEntry {
        file: folder.join("session-memory.js"),
        purpose: Purpose::Hook(Moment::SessionStart),
        content: Content::File(source.replace(IMPORT, hooks.trim_end())),
    }
}
