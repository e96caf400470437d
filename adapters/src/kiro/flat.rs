//! The transcript of a CLI before version 3. Only its prompts have times.

use schema::{Action, Kind, ParsedMessage, Time};
use serde_json::Value;

use super::tools;
use crate::calls::{Call, describe};
use crate::json::{self, Lenient};
use crate::prompt::prompt_kind;
use crate::text::{hash, number_after};
use crate::{LineParser, Log, Parsed};

/// What Kiro writes in the agent's name when the person stops it.
const NOTICES: [&str; 2] = ["Response was interrupted by the user", "Tool uses were interrupted"];

pub struct Parser {
    prompt_kind: Kind,
}

impl Parser {
    pub fn new(log: &Log) -> Self {
        Self { prompt_kind: prompt_kind(log.hint.is_some()) }
    }

    fn block(&self, record: &Value, block: &Value, out: &mut Parsed) {
        let (data, at) = (&block["data"], record["data"]["meta"]["timestamp"].as_f64().and_then(Time::from_seconds));
        // The pieces of one reply share its id.
        let prose = |kind, text: &str| {
            ParsedMessage::new(
                format!("{}:{}", record["data"]["message_id"].string(), hash(text.as_bytes())),
                kind,
                text,
                at,
            )
        };
        match (block["kind"].string(), record["kind"].string()) {
            ("text", "Prompt") => out.push(prose(self.prompt_kind, data.string())),
            ("text", "AssistantMessage") if !NOTICES.iter().any(|notice| data.string().starts_with(notice)) => {
                out.push(prose(Kind::Assistant, data.string()))
            }
            ("text", _) => out.push(prose(Kind::Injected, data.string())),
            ("thinking", _) => out.push(prose(Kind::Reasoning, data["text"].string())),
            ("toolUse", _) => out.push(tools::call(
                &Call { id: data["toolUseId"].string(), tool: data["name"].string(), at },
                &data["input"],
            )),
            ("toolResult", _) => out.push(result(data, &record["data"]["results"])),
            ("image", _) => {}
            (other, _) => out.unknown_type(&format!("block {other}")),
        }
    }
}

impl LineParser for Parser {
    fn record(&mut self, record: &str, _offset: u64, out: &mut Parsed) -> serde_json::Result<()> {
        let record = json::parse(record)?;
        let data = &record["data"];
        // A rewind copies the earlier messages into a new session, with their ids.
        if let Some(first) = data.first_of(&["message_id"]).filter(|_| out.header.fork_keys.is_empty()) {
            out.header.add_fork_key(first);
        }
        match record["kind"].string() {
            "Prompt" | "AssistantMessage" | "ToolResults" => {
                data["content"].items().iter().for_each(|block| self.block(&record, block, out))
            }
            "Compaction" => {
                let summary = data["summary"].string();
                out.push(ParsedMessage::new(hash(summary.as_bytes()), Kind::Summary, summary, None));
            }
            "Clear" => {}
            other => out.unknown_type(other),
        }
        Ok(())
    }

    fn state(&self) -> Value {
        Value::Null
    }
}

/// `details` repeats the record's results by id, and alone tells a cancelled call from a failed one.
fn result(data: &Value, details: &Value) -> ParsedMessage {
    let (id, mut text, mut actions) = (data["toolUseId"].string(), String::new(), Vec::new());
    for item in data["content"].items().iter().filter(|item| item["kind"] != "image").map(|item| &item["data"]) {
        match item["exit_status"].as_str() {
            // The call counts as a success whatever the command's status.
            Some(status) => {
                let code = ["exit status: ", "exit code: "].iter().find_map(|label| number_after(status, label));
                actions.push(code.map_or(Action::Failed, Action::Exit));
                ["stdout", "stderr"].iter().for_each(|stream| describe("", &item[stream], &mut text));
            }
            None => describe("", item, &mut text),
        }
        actions.extend(tools::todos(item));
    }
    if details[id]["result"] == "Cancelled" {
        actions.push(Action::Rejected(None));
    } else if data["status"] == "error" {
        actions.push(Action::Failed);
    }
    ParsedMessage::result(id, text.trim(), None).with(actions)
}
