//! Tells what a person typed from what Codex and its clients wrap around it.

use crate::json::{Lenient, parse};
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
    "codex_internal_context",
    "goal_context",
    "hook_prompt",
];

const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];
const ANSWERS: &str = "send_user_message_question_reply";
const SUMMARY_OPENING: &str = "Another language model started to solve this problem";

/// The typed text, then what was around it.
pub fn split(text: &str) -> (String, String) {
    if text.starts_with("# AGENTS.md instructions") {
        return (String::new(), text.to_owned());
    }
    if let Some((context, request)) = split_request(text) {
        return (request.trim().to_owned(), context.trim().to_owned());
    }
    match inside(text, "input").filter(|_| text.starts_with("<codex_delegation")) {
        Some(task) => (task.trim().to_owned(), String::new()),
        None => cut_tags(text, WRAPPERS),
    }
}

/// A client puts its context first and opens it with a heading or a tag. A person's own Markdown that opens otherwise
/// may use the shorter heading too.
fn split_request(text: &str) -> Option<(&str, &str)> {
    let [long, short] = REQUEST_HEADINGS.map(|heading| text.split_once(heading));
    long.or(short.filter(|(context, _)| context.trim().is_empty() || context.trim_start().starts_with(['#', '<'])))
}

/// Whether a model's item in the user's role, which nothing labels, can be a prompt and not one of Codex's notices.
pub fn may_be_typed(text: &str) -> bool {
    let is_tag = text.starts_with('<') && !text.contains(ANSWERS) && split_request(text).is_none();
    !is_tag && !text.starts_with("Warning: ") && !text.starts_with(SUMMARY_OPENING)
}

/// The person's answers to `request_user_input_async`, each after its question, and the text without them.
pub fn answers(text: &str) -> (Vec<(String, String)>, String) {
    let replies = inside(text, ANSWERS).and_then(|json| parse(json).ok()).unwrap_or_default();
    let replies = if replies.is_object() { std::slice::from_ref(&replies) } else { replies.items() };
    let answers = replies.iter().map(|reply| (reply["question"].string().to_owned(), reply["answer"].text()));
    let answers: Vec<_> = answers.filter(|(_, answer)| !answer.is_empty()).collect();
    let rest = if answers.is_empty() { text.to_owned() } else { cut_tags(text, &[ANSWERS]).0 };
    (answers, rest)
}

/// A compaction summary without its boilerplate opening.
pub fn summary(text: &str) -> &str {
    if text.starts_with(SUMMARY_OPENING) { text.split_once('\n').map_or("", |(_, rest)| rest.trim()) } else { text }
}
