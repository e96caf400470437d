//! Knows this program's own words when they come back in a client's log, so that the archive never quotes itself.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;
use schema::{Action, Entry, Kind};
use serde::{Deserialize, Serialize};

/// Around whatever this program writes into a person's files, or hands to a client as context.
pub const BLOCK_START: &str = "<!-- session-memory:begin";
pub const BLOCK_END: &str = "<!-- session-memory:end -->";

/// The server may be registered under any name, so its calls are known by the tools' own names.
const MCP_TOOLS: &str = "get_context|search_history|search_memory|read_session|query_history|start_session|\
                         end_session|append_event|checkpoint_session|resolve_todo";

/// How many calls may await their results.
const REMEMBERED: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Echoes {
    own_calls: VecDeque<String>,
}

impl Echoes {
    /// Marks a call to this program, or its answer, as injected. From any other message, cuts out the blocks that
    /// this program wrote and returns them as a message of their own.
    pub fn set_apart(&mut self, entry: &mut Entry) -> Option<Entry> {
        let is_own = match (entry.kind, &entry.call) {
            (Kind::ToolCall, Some(call)) if calls_this_program(entry) => {
                self.own_calls.push_front(call.clone());
                self.own_calls.truncate(REMEMBERED);
                true
            }
            (Kind::ToolResult, Some(call)) => self.own_calls.contains(call),
            _ => false,
        };
        if is_own {
            entry.kind = Kind::Injected;
            entry.actions.clear();
        }
        if entry.kind == Kind::Injected || memchr::memmem::find(entry.text.as_bytes(), BLOCK_START.as_bytes()).is_none()
        {
            return None;
        }
        let (mut kept, mut blocks) = (String::new(), String::new());
        let mut rest = entry.text.as_str();
        while let Some(start) = rest.find(BLOCK_START) {
            // Output is often cut off inside a block. A person or a model that names the marker writes on after it.
            let unclosed = if entry.kind == Kind::ToolResult { rest.len() } else { start + BLOCK_START.len() };
            let end = rest[start..].find(BLOCK_END).map_or(unclosed, |end| start + end + BLOCK_END.len());
            kept.push_str(&rest[..start]);
            blocks.push_str(&rest[start..end]);
            rest = &rest[end..];
        }
        entry.text = (kept + rest).trim().to_owned();
        Some(Entry::new(format!("{}:own", entry.key), Kind::Injected, blocks, entry.at))
    }
}

fn calls_this_program(call: &Entry) -> bool {
    static TOOL: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(?:^|[_./:-])(?:{MCP_TOOLS})$")).unwrap());
    static IN_SCRIPT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r#"(?-u)tools[.\[][\w.\[\]'"\\-]+[_.](?:{MCP_TOOLS})\("#)).unwrap());
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:^|[;&|(\n]) *(?:[A-Z_]+=[^ ]* +)*["']?(?:[^ \n]*[/\\])?session-memory(?:\.exe)?["']?(?: |$)"#)
            .unwrap()
    });
    let runs_it = |action: &Action| matches!(action, Action::Run(command) if command.contains("session-memory") && COMMAND.is_match(command));
    let is_edit = call.actions.iter().any(|action| matches!(action, Action::Edit { .. }));
    call.tool.as_deref().is_some_and(|tool| TOOL.is_match(tool))
        || call.actions.iter().any(runs_it)
        || (!is_edit && IN_SCRIPT.is_match(&call.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_own(tool: &str, text: &str) -> bool {
        let run = (tool == "Bash").then(|| Action::Run(text.to_owned()));
        let (mut echoes, mut call, mut result) =
            (Echoes::default(), Entry::call("1", tool, text, None).with(run), Entry::result("1", "x", None));
        echoes.set_apart(&mut call);
        echoes.set_apart(&mut result);
        assert_eq!(call.kind == Kind::Injected, result.kind == Kind::Injected);
        call.kind == Kind::Injected
    }

    #[test]
    fn calls_to_this_program_are_known_under_any_name() {
        assert!(is_own("mcp__mem__search_history", ""));
        assert!(is_own("recall-get_context", ""));
        assert!(is_own("exec", "text(await tools.mcp__mem__get_context({}))"));
        assert!(is_own("execute", r#"return await tools["session-memory"].search_history({})"#));
        assert!(is_own("Bash", "cd app && ~/.cargo/bin/session-memory search pkce | head"));
        assert!(!is_own("Bash", "cd session-memory && cargo test"));
        assert!(!is_own("Read", "forget_context"));
    }

    #[test]
    fn blocks_that_it_wrote_are_cut_out() {
        let mut read = Entry::result("1", format!("mine\n{BLOCK_START} -->ours{BLOCK_END}\ntoo"), None);
        let block = Echoes::default().set_apart(&mut read).unwrap();
        assert_eq!((read.text.as_str(), block.kind), ("mine\n\ntoo", Kind::Injected));
        assert!(block.text.contains("ours"));
    }
}
