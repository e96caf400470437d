//! The markup in a task's text. Before models had native tool calls, they wrote each as
//! `<tool><name>value</name></tool>`. It is not XML, as nothing in a value is escaped.

use serde_json::{Map, Value};

use crate::prompt::Prompt;

const TOOLS: &[&str] = &[
    "access_mcp_resource",
    "apply_diff",
    "ask_followup_question",
    "attempt_completion",
    "browser_action",
    "codebase_search",
    "edit_file",
    "execute_command",
    "fetch_instructions",
    "insert_content",
    "list_code_definition_names",
    "list_files",
    "new_task",
    "plan_mode_respond",
    "read_file",
    "replace_in_file",
    "search_and_replace",
    "search_files",
    "switch_mode",
    "update_todo_list",
    "use_mcp_tool",
    "web_fetch",
    "write_to_file",
];

/// The tags that the person's words are put in.
const TYPED_TAGS: [&str; 4] = ["user_message", "task", "feedback", "answer"];

/// The openings of what can come before such a tag.
const INTRODUCTIONS: &[&str] = &[
    "<explicit_instructions",
    "[TASK RESUMPTION]",
    "New instructions",
    "New message",
    "Command is still running",
    "The user ",
    "You seem to be having trouble",
];

/// The prose of a reply, and each call in it with its arguments.
pub fn split_calls(mut text: &str) -> (String, Vec<(&'static str, Value)>) {
    let (mut prose, mut calls) = (String::new(), Vec::new());
    while let Some((start, tool)) = first_call(text) {
        let Some((body, rest)) = text[start + tool.len() + 2..].split_once(&format!("</{tool}>")) else { break };
        prose.push_str(&text[..start]);
        calls.push((tool, arguments(body)));
        text = rest;
    }
    (prose + text, calls)
}

fn first_call(text: &str) -> Option<(usize, &'static str)> {
    text.match_indices('<').find_map(|(start, _)| {
        let opens = |tool: &&&str| text[start + 1..].strip_prefix(**tool).is_some_and(|rest| rest.starts_with('>'));
        Some((start, *TOOLS.iter().find(opens)?))
    })
}

fn arguments(mut body: &str) -> Value {
    let mut arguments = Map::new();
    while let Some((name, rest)) = body.split_once('<').and_then(|(_, rest)| rest.split_once('>')) {
        let close = format!("</{name}>");
        // A file's content may hold its own closing tag.
        let split = if name == "content" { rest.rsplit_once(&close) } else { rest.split_once(&close) };
        let Some((value, rest)) = split else { break };
        arguments.insert(name.to_owned(), value.trim_matches('\n').into());
        body = rest;
    }
    arguments.into()
}

/// What follows `[tool for 'argument'] Result:`, if the text opens with that.
pub fn after_result_heading(text: &str) -> Option<&str> {
    let tool = text.strip_prefix('[')?.split([' ', ']']).next()?;
    Some(text.split_once("] Result:").filter(|_| TOOLS.contains(&tool))?.1.trim_start())
}

/// Splits a text at its first tag for the person's words. Mentioned files follow it, and may hold such tags too.
pub fn typed_part(text: &str) -> Option<Prompt> {
    let (_, tag) = TYPED_TAGS.iter().filter_map(|tag| Some((text.find(&format!("<{tag}>"))?, tag))).min()?;
    let (before, rest) = text.split_once(&format!("<{tag}>"))?;
    let (typed, after) = rest.split_once(&format!("</{tag}>"))?;
    // A mentioned file or a slash command's text is a block of its own, in which the tag is not the person's.
    let is_prompt =
        before.trim().is_empty() || INTRODUCTIONS.iter().any(|opening| before.trim_start().starts_with(opening));
    is_prompt.then(|| Prompt::new(typed, &[before, after].concat()))
}
