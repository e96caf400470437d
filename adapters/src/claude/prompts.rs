//! Tells what a person typed from the rest of what Claude Code logs in their name.

use crate::text::{cut_tags, inside};

/// Blocks that share a record with typed text.
const WRAPPERS: &[&str] = &[
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "system_instruction",
    "system-instruction",
    "user-prompt-submit-hook",
    "local-command-caveat",
];

/// Openings of text that nobody typed.
const NOT_TYPED: &[&str] = &[
    "<task-notification>",
    "<local-command-",
    "<bash-notification>",
    "<agent-message",
    "<teammate-message",
    "[Request interrupted by user",
    "Another Claude session sent",
    "Caveat: The messages below",
];

/// Commands that steer the client. What follows them is a setting, and no request.
const SETTINGS: &[&str] = &[
    "/add-dir",
    "/agents",
    "/branch",
    "/cd",
    "/clear",
    "/color",
    "/compact",
    "/config",
    "/context",
    "/effort",
    "/exit",
    "/export",
    "/fast",
    "/login",
    "/mcp",
    "/model",
    "/permissions",
    "/plugin",
    "/rename",
    "/resume",
    "/rewind",
    "/theme",
];

const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";

pub enum Said {
    /// Typed text and the blocks around it. Either may be empty.
    Prompt {
        typed: String,
        injected: String,
    },
    ShellCommand(String),
    ShellOutput(String),
}

pub fn classify(text: &str) -> Said {
    let (typed, injected) = cut_tags(text, WRAPPERS);
    let not_typed = || Said::Prompt { typed: String::new(), injected: text.to_owned() };
    if NOT_TYPED.iter().any(|opening| typed.starts_with(opening)) {
        not_typed()
    } else if typed.starts_with("<bash-input>") {
        Said::ShellCommand(inside(&typed, "bash-input").unwrap_or_default().trim().to_owned())
    } else if typed.starts_with("<bash-stdout>") || typed.starts_with("<bash-stderr>") {
        let streams = ["bash-stdout", "bash-stderr"].map(|tag| inside(&typed, tag).unwrap_or_default());
        Said::ShellOutput(streams.join("\n").trim().to_owned())
    } else if typed.starts_with("<command-") {
        let [name, arguments] =
            ["command-name", "command-args"].map(|tag| inside(&typed, tag).unwrap_or_default().trim());
        let command = format!("/{} {arguments}", name.trim_start_matches('/'));
        if is_bare_command(&command) { not_typed() } else { Said::Prompt { typed: command, injected } }
    } else {
        Said::Prompt { typed, injected }
    }
}

/// Whether this is a slash command that carries no words of the person's.
pub fn is_bare_command(text: &str) -> bool {
    let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    name.starts_with('/') && !name[1..].contains('/') && (arguments.trim().is_empty() || SETTINGS.contains(&name))
}

/// Splits a compaction summary into its boilerplate opening and the summary itself.
pub fn split_summary(text: &str) -> (&str, &str) {
    if text.starts_with(SUMMARY_OPENING) { text.split_once('\n').unwrap_or((text, "")) } else { ("", text) }
}
