//! The turns that `/import` copied from Claude Code. They are stamped with the time of the import, and their tool calls
//! are flattened into replies.

use schema::{Action, Change, Import, Kind, ParsedMessage, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::Line;
use crate::calls::Call;
use crate::claude::prompts::{Said, classify};
use crate::recent::Recent;
use crate::text::prompt_hash;

/// How many of the first prompts are hashed to find the original. It takes several, as the import can hold some that
/// Claude Code's reader does not count.
const IDENTIFYING_PROMPTS: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct ImportedTurn {
    id: String,
    /// When the turn really began.
    pub at: Option<Time>,
    calls: u32,
    /// Results name no call, and come in the order of the calls.
    unanswered: Recent<String>,
}

impl ImportedTurn {
    pub const LAST_MESSAGE: &str = "<EXTERNAL SESSION IMPORTED>";

    /// `None` if the turn that `task_started` begins is Codex's own.
    pub fn begin(event: &Value, line: &mut Line) -> Option<Self> {
        let id = event["turn_id"].as_str().filter(|id| id.starts_with("external-import-turn-"))?.to_owned();
        line.out.header.import.get_or_insert(Import { at: line.at?, prompts: Vec::new() });
        let at = event["started_at"].as_f64().and_then(Time::from_seconds);
        Some(Self { id, at, calls: 0, unanswered: Recent::default() })
    }

    /// The import takes Claude Code's notices for prompts too.
    pub fn prompt(text: &str, line: &mut Line) {
        let (typed, injected) = match classify(text) {
            Said::Prompt { typed, injected } => (typed, injected),
            Said::ShellCommand(_) | Said::ShellOutput(_) => (String::new(), text.to_owned()),
        };
        let header = &mut line.out.header;
        if let Some(import) = header.import.as_mut().filter(|import| import.prompts.len() < IDENTIFYING_PROMPTS) {
            import.prompts.extend(prompt_hash(header.cwd.as_deref(), line.at, &typed).filter(|_| !typed.is_empty()));
        }
        line.say(Kind::Injected, &injected);
        line.say(Kind::User, &typed);
    }

    /// A reply holds prose, calls and results in any mixture.
    pub fn reply(&mut self, text: &str, line: &mut Line) {
        if text == Self::LAST_MESSAGE {
            return line.say(Kind::Injected, text);
        }
        let mut rest = text;
        while let Some((prose, block)) = rest.split_once("[external_agent_tool_") {
            line.say(Kind::Assistant, prose.trim());
            let (heading, block) = block.split_once(']').unwrap_or((block, ""));
            let (body, closing) = block.split_once("[/external_agent_tool_").unwrap_or((block, ""));
            let message = self.block(heading, body.trim_matches('\n'), line.at);
            line.out.push(message);
            rest = closing.split_once(']').map_or("", |(_, after)| after);
        }
        line.say(Kind::Assistant, rest.trim());
    }

    /// `heading` is `call: <tool>`, `result` or `result: error`.
    fn block(&mut self, heading: &str, body: &str, at: Option<Time>) -> ParsedMessage {
        self.calls += 1;
        let id = format!("{}:{}", self.id, self.calls);
        let Some(tool) = heading.strip_prefix("call: ") else {
            let call = self.unanswered.take(|_| true).unwrap_or(id);
            return ParsedMessage::result(&call, body, at).with(heading.contains("error").then_some(Action::Failed));
        };
        self.unanswered.push(id.clone());
        let call = Call { id: &id, tool, at };
        let file = body.lines().find_map(|line| line.strip_prefix("file: "));
        match (tool, body.split_once("command: "), file) {
            ("Bash" | "PowerShell", Some((_, command)), _) => call.command(command),
            ("Write", _, Some(path)) => call.edit(path, Change::Created, []),
            ("Edit" | "MultiEdit", _, Some(path)) => call.edit(path, Change::Changed, []),
            _ => call.message(format!("{tool}\n{body}")),
        }
    }
}
