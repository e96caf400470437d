//! Turns a chat's records into messages, telling what a person typed from the rest of what is logged in their name.

use schema::{Kind, ParsedMessage, Relation, Time};
use serde_json::Value;

use super::{tools, usage};
use crate::Parsed;
use crate::calls::Call;
use crate::json::Lenient;
use crate::text::{cut_tags, inside};

/// Blocks that share a message with typed text, or fill one.
const WRAPPERS: &[&str] = &["session_context", "hook_context", "loaded_context"];

/// Openings of text that nobody typed.
const NOT_TYPED: &[&str] = &[
    "System: Please continue.",
    "System: Potential loop detected.",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
];

/// What the CLI says in the model's name after a summary or the opening context.
const CANNED_REPLIES: &[&str] = &["Got it. Thanks for the additional context!", "Got it. Thanks for the context!"];

/// What follows this is the content of the files that a prompt names with `@`.
const REFERENCED_FILES: &str = "--- Content from referenced files ---";

/// Adds the messages of one record.
struct Message<'a> {
    id: String,
    at: Option<Time>,
    out: &'a mut Parsed,
}

pub fn add(record: &Value, out: &mut Parsed) {
    let (text, thought) = (prose(&record["content"], false), prose(&record["content"], true));
    let id = record.first_of(&["id"]).map_or_else(|| out.key_by_text(&text), str::to_owned);
    let mut message = Message { id, at: Time::parse(record["timestamp"].string()), out };
    match record["type"].string() {
        // A tool's result is in its call too.
        "user" if record["content"].items().iter().any(|part| part["functionResponse"].is_object()) => {}
        "user" => message.prompt(&text, &record["displayContent"].text()),
        "gemini" if CANNED_REPLIES.contains(&text.as_str()) => message.say(Kind::Injected, &text),
        "gemini" => {
            message.out.spend(usage::of_reply(record, &message.id, message.at));
            message.say(Kind::Reasoning, &thoughts(&record["thoughts"]).unwrap_or(thought));
            message.say(Kind::Assistant, &text);
            for call in record["toolCalls"].items() {
                message.out.messages.extend(tools::messages(&message.id, call, message.at));
            }
        }
        "info" | "warning" | "error" => message.say(Kind::Injected, &text),
        other => message.out.unknown_type(other),
    }
}

impl Message<'_> {
    fn say(&mut self, kind: Kind, text: &str) {
        self.out.push(ParsedMessage::new(format!("{}:{kind}", self.id), kind, text, self.at));
    }

    /// `displayed` is the prompt as it was typed, where the model was sent something else.
    fn prompt(&mut self, sent: &str, displayed: &str) {
        let (asked, files) = sent.split_at(sent.find(REFERENCED_FILES).unwrap_or(sent.len()));
        let (typed, blocks) = cut_tags(asked, WRAPPERS);
        let summarises = typed.starts_with("<state_snapshot>") || typed.starts_with("<scratchpad>");
        if let Some(summary) = inside(&typed, "state_snapshot").filter(|_| summarises) {
            self.say(Kind::Summary, summary.trim());
        } else if let Some((command, output)) = shell_command(&typed) {
            self.out.push(Call { id: &self.id, tool: "run_shell_command", at: self.at }.command(command));
            self.out.push(ParsedMessage::result(&self.id, output, self.at));
        } else if self.out.header.relation == Some(Relation::Subagent)
            || NOT_TYPED.iter().any(|opening| typed.starts_with(opening))
        {
            self.say(Kind::Injected, sent.trim());
        } else if displayed.is_empty() || displayed.trim() == typed {
            self.say(Kind::Injected, &(blocks + files));
            self.say(Kind::User, &typed);
        } else {
            self.say(Kind::Injected, sent);
            self.say(Kind::User, displayed);
        }
    }
}

/// The text of a string or of parts: those that are thoughts, or those that are not.
fn prose(content: &Value, thoughts: bool) -> String {
    let parts = if content.is_array() { content.items() } else { std::slice::from_ref(content) };
    let wanted = parts.iter().filter(|part| (part["thought"] == true) == thoughts);
    wanted.filter_map(|part| part.as_str().or(part["text"].as_str())).collect::<Vec<_>>().join("\n")
}

fn thoughts(thoughts: &Value) -> Option<String> {
    let paragraph = |thought: &Value| {
        // Some versions open each description with an escaped line break.
        let description = thought["description"].string().trim_start_matches("\\n").trim();
        format!("{}\n{description}", thought["subject"].string()).trim().to_owned()
    };
    Some(thoughts.items().iter().map(paragraph).collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
}

/// The command and output of a person's `!command`, which the model is told of in prose.
fn shell_command(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix("I ran the following shell command:\n```sh\n")?;
    let (command, output) = rest.split_once("\n```\n\nThis produced the following result:\n```\n")?;
    Some((command, output.trim_end_matches("```").trim_end()))
}
