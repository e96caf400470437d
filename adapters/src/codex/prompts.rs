//! Tells what a person typed from what Codex and its clients wrap around it.

use crate::text::{cut_tags, inside};

const WRAPPERS: &[&str] = &[
    "environment_context",
    "user_instructions",
    "user_action",
    "user_shell_command",
    "subagent_notification",
    "turn_aborted",
    "recommended_plugins",
    "in-app-browser-context",
    "skill",
];

const REQUEST_HEADING: &str = "## My request for Codex:";
const SUMMARY_OPENING: &str = "Another language model started to solve this problem";

/// The typed text, then what was around it.
pub fn split(text: &str) -> (String, String) {
    if text.starts_with("# AGENTS.md instructions") {
        return (String::new(), text.to_owned());
    }
    if let Some((context, request)) = text.split_once(REQUEST_HEADING) {
        return (request.trim().to_owned(), context.trim().to_owned());
    }
    match inside(text, "input").filter(|_| text.starts_with("<codex_delegation")) {
        Some(task) => (task.trim().to_owned(), String::new()),
        None => cut_tags(text, WRAPPERS),
    }
}

/// A compaction summary without its boilerplate opening.
pub fn summary(text: &str) -> &str {
    if text.starts_with(SUMMARY_OPENING) { text.split_once('\n').map_or("", |(_, rest)| rest.trim()) } else { text }
}
