//! Tells whether a tool call goes to this program, and whether it does anything else besides.

use std::sync::LazyLock;

use regex::Regex;
use schema::{Action, ParsedMessage};
use serde::{Deserialize, Serialize};

use crate::extract::shell_commands;

/// Names of MCP tools that other servers have too, and those that are ours alone.
const COMMON_TOOLS: &str =
    "get_context|search_history|search_memory|read_session|query_history|start_session|end_session";
const UNIQUE_TOOLS: &str = "append_event|checkpoint_session|resolve_todo|apply_curation";

/// Commands that print nothing worth keeping, and those that only reshape what is piped into them.
const SILENT_COMMANDS: &[&str] = &["cd", "echo", "export", "printf", "pushd", "popd", "set", "sleep", "true", ":"];
const FILTERS: &[&str] = &["awk", "cat", "cut", "grep", "head", "jq", "rg", "sed", "sort", "tail", "tee", "uniq", "wc"];

/// Our commands whose output quotes history in a form that cannot be told from other output.
const UNMARKED_COMMANDS: &[&str] = &["show", "sql"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum OwnCall {
    /// The call and its result are this program's alone.
    Whole,
    /// A tool with the name of one of ours, on the server with this prefix. A person can register our server under any
    /// name, so only the reply tells whose it is.
    Unsure(String),
    /// A command line that also does other work. Our part of its output can be cut out.
    Mixed,
    /// A command line that also does other work, and whose output cannot be divided.
    Inseparable,
}

pub fn classify(call: &ParsedMessage) -> Option<OwnCall> {
    let mut commands = call.actions.iter().filter_map(|action| match action {
        Action::Run(command) => Some(command),
        _ => None,
    });
    let is_edit = call.actions.iter().any(|action| matches!(action, Action::Edit { .. }));
    let tool = call.tool.as_deref().and_then(of_tool);
    tool.or_else(|| (!is_edit).then(|| of_script(&call.text))?).or_else(|| {
        let own = commands.clone().find_map(|command| of_command_line(command))?;
        let is_alone =
            own != OwnCall::Whole || commands.all(|command| of_command_line(command) == Some(OwnCall::Whole));
        Some(if is_alone { own } else { OwnCall::Mixed })
    })
}

fn of_tool(tool: &str) -> Option<OwnCall> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("^(|.*[_./:-])(?:{COMMON_TOOLS}|({UNIQUE_TOOLS}))$")).unwrap());
    let found = NAME.captures(tool)?;
    let server = &found[1];
    let is_ours = server.is_empty() || found.get(2).is_some() || server.replace('_', "-").contains("session-memory");
    Some(if is_ours { OwnCall::Whole } else { OwnCall::Unsure(server.to_owned()) })
}

/// Some models call tools from JavaScript, as `tools.<name>(…)`.
fn of_script(script: &str) -> Option<OwnCall> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?-u)\btools([.\[][\w.\[\]'"\\-]+)\("#).unwrap());
    let calls: Vec<_> = CALL.captures_iter(script).map(|call| of_tool(call[1].trim_start_matches('.'))).collect();
    let first = calls.iter().flatten().next()?;
    Some(if calls.contains(&None) { OwnCall::Mixed } else { first.clone() })
}

fn of_command_line(line: &str) -> Option<OwnCall> {
    if !line.contains("session-memory") {
        return None;
    }
    let commands = shell_commands(line);
    let is_assignment = |word: &&String| word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
    let commands = commands.iter().map(|words| &words[words.iter().take_while(is_assignment).count()..]);
    let program =
        |words: &[String]| words[0].rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe").to_owned();
    let (ours, others): (Vec<_>, Vec<_>) =
        commands.filter(|words| !words.is_empty()).partition(|words| program(words) == "session-memory");
    let is_piped_into = |name: &str| line.split('|').skip(1).any(|piece| piece.trim_start().starts_with(name));
    let adds_nothing =
        |name: String| SILENT_COMMANDS.contains(&&*name) || FILTERS.contains(&&*name) && is_piped_into(&name);
    let is_unmarked = |words: &&[String]| {
        words.get(1).is_some_and(|command| UNMARKED_COMMANDS.contains(&&**command))
            || words.iter().any(|it| it == "--json")
    };
    ours.first()?;
    Some(if others.into_iter().map(program).all(adds_nothing) {
        OwnCall::Whole
    } else if ours.iter().any(is_unmarked) {
        OwnCall::Inseparable
    } else {
        OwnCall::Mixed
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_told_apart() {
        let unsure = |server: &str| Some(OwnCall::Unsure(server.into()));
        for (tool, text, wanted) in [
            ("mcp__session-memory__search_history", "", Some(OwnCall::Whole)),
            ("mcp__mem__append_event", "", Some(OwnCall::Whole)),
            ("recall-get_context", "", unsure("recall-")),
            ("Read", "forget_context", None),
            ("exec", "text(await tools.mcp__mem__get_context({}))", unsure("mcp__mem__")),
            ("execute", r#"return await tools["session-memory"].search_history({})"#, Some(OwnCall::Whole)),
            ("exec", "await tools.mcp__mem__get_context({}); await tools.exec_command({})", Some(OwnCall::Mixed)),
            ("Bash", "cd app && A=1 ~/.cargo/bin/session-memory search pkce 2>&1 | head", Some(OwnCall::Whole)),
            ("Bash", "session-memory checkpoint 'why' && ./migrate", Some(OwnCall::Mixed)),
            ("Bash", "session-memory context; cat README.md", Some(OwnCall::Mixed)),
            ("Bash", "session-memory show 1a2b && make", Some(OwnCall::Inseparable)),
            ("Bash", "cd session-memory && cargo test", None),
        ] {
            let run = (tool == "Bash").then(|| Action::Run(text.to_owned()));
            assert_eq!(classify(&ParsedMessage::call("1", tool, text, None).with(run)), wanted, "{tool} {text}");
        }
    }
}
