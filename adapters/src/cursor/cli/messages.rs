//! The messages of a CLI chat, as they were sent to the model.

use std::collections::{HashMap, HashSet, VecDeque};

use schema::{Action, Kind, ParsedMessage, Relation, Time, TitleSource};
use serde_json::Value;

use super::{folder, results};
use crate::calls::Call;
use crate::cursor::{prompts, tools};
use crate::json::Lenient;
use crate::paths::Paths;
use crate::source::name_at;
use crate::text::{hash, split_thinking};
use crate::{Document, Parsed};

pub fn parse(document: &Document, out: &mut Parsed) {
    // A chat is filed under the MD5 of its folder: `chats/<MD5>/<chat>/store.db`.
    let path = std::path::Path::new(document.path);
    out.header.encoded_folder = (name_at(path, 3) == "chats").then(|| name_at(path, 2).to_owned());
    let mut lines = Vec::new();
    out.each_record(document.bytes, |_, line| lines.push(line));
    let mut chat = Chat::default();
    for line in &lines {
        if let Some(step) = line["step"].as_str() {
            chat.steps.entry(step).or_default().push_back(line);
        } else if line["chat"].is_object() {
            read_header(line, out);
        }
    }
    let messages = lines.iter().map(|line| &line["message"]);
    let summaries: Vec<_> = messages.filter(|message| is_summary(message)).map(|it| it["content"].text()).collect();
    for line in &lines {
        if let Some(message) = line.get("message") {
            let key = out.key_by_text(line["id"].string());
            chat.message(&key, message, out);
        } else if let Some(summary) = line["summary"].as_str() {
            if !summaries.iter().any(|message| message.contains(summary.trim())) {
                let key = out.key_by_text(summary);
                out.push(ParsedMessage::new(key, Kind::Summary, summary, None));
            }
        } else if let Some(id) = line["damaged"].as_str() {
            out.problem(0, format!("message {id} is missing or is not JSON"));
        }
    }
    if out.header.cwd.is_none() {
        let recovered = folder::recover(&out.messages, &chat.paths, out.header.encoded_folder.as_deref());
        out.header.start_in(recovered.unwrap_or_default());
    }
    if out.messages.is_empty() && !out.unknown.is_empty() {
        out.problem(0, "the chat has no message in a known form");
    }
}

pub fn is_summary(message: &Value) -> bool {
    message["providerOptions"]["cursor"]["isSummary"] == true
}

fn read_header(line: &Value, out: &mut Parsed) {
    let (chat, details, header) = (&line["chat"], &line["details"], &mut out.header);
    header.start_in(details["cwd"].string());
    header.start_in(line["workspace"].string());
    header.started_at = time(&chat["createdAt"]);
    let titles = [chat["name"].string(), details["title"].string()];
    titles.iter().filter(|title| **title != "New Agent").for_each(|title| header.set_title(TitleSource::Tool, title));
    if let Some(parent) = chat["subagentInfo"].first_of(&["parentAgentId"]) {
        header.set_parent(Relation::Subagent, parent);
    }
}

fn time(millis: &Value) -> Option<Time> {
    millis.as_i64().and_then(Time::from_millis)
}

#[derive(Default)]
struct Chat<'a> {
    /// The steps not yet matched, by a call's id or the hash of a text.
    steps: HashMap<&'a str, VecDeque<&'a Value>>,
    /// The ids of the edits that await their result.
    edits: HashSet<String>,
    paths: Paths,
}

impl Chat<'_> {
    fn time_of_text(&mut self, text: &str) -> Option<Time> {
        time(&self.steps.get_mut(hash(text.trim().as_bytes()).as_str())?.pop_front()?["at"])
    }

    fn time_of_call(&self, id: &str, field: &str) -> Option<Time> {
        time(&self.steps.get(id)?.front()?[field])
    }

    fn message(&mut self, key: &str, message: &Value, out: &mut Parsed) {
        let content = &message["content"];
        match message["role"].string() {
            _ if is_summary(message) => out.push(ParsedMessage::new(key, Kind::Summary, content.text(), None)),
            "system" => {}
            "user" => self.prompt(key, &content.text(), out),
            "assistant" if content.is_string() => self.prose(key, Kind::Assistant, content.string(), out),
            "assistant" | "tool" => {
                for (number, part) in content.items().iter().enumerate() {
                    self.part(&format!("{key}:{number}"), part, message, out);
                }
            }
            other => out.unknown_type(other),
        }
    }

    fn prompt(&mut self, key: &str, text: &str, out: &mut Parsed) {
        let prompt = prompts::split(text);
        let at = self.time_of_text(&prompt.typed).or(prompt.at);
        let kind = if out.header.relation == Some(Relation::Subagent) { Kind::Injected } else { Kind::User };
        out.push(ParsedMessage::new(format!("{key}:around"), Kind::Injected, prompt.injected, at));
        out.push(ParsedMessage::new(key, kind, prompt.typed, at));
    }

    fn prose(&mut self, key: &str, kind: Kind, text: &str, out: &mut Parsed) {
        let at = self.time_of_text(text);
        let (thought, text) = split_thinking(text);
        out.push(ParsedMessage::new(format!("{key}:thinking"), Kind::Reasoning, thought, at));
        out.push(ParsedMessage::new(key, kind, text, at));
    }

    fn part(&mut self, key: &str, part: &Value, message: &Value, out: &mut Parsed) {
        let (id, tool) = (part.first_of(&["toolCallId"]).unwrap_or(key), part["toolName"].string());
        match part["type"].string() {
            "text" => self.prose(key, Kind::Assistant, part["text"].string(), out),
            "reasoning" => self.prose(key, Kind::Reasoning, part["text"].string(), out),
            "thinking" => {
                self.prose(key, Kind::Reasoning, part.first_of(&["thinking", "text"]).unwrap_or_default(), out)
            }
            "redacted-reasoning" => {}
            "tool-call" => {
                let call = Call { id, tool, at: self.time_of_call(id, "at") };
                let parsed = tools::call(&call, &part["args"], &mut out.header);
                self.paths.note_arguments(&part["args"]);
                if parsed.actions.iter().any(|action| matches!(action, Action::Edit { .. })) && !tools::is_command(tool)
                {
                    self.edits.insert(id.to_owned());
                }
                // Some models number their calls afresh in each turn, so the id is not unique enough for a key.
                out.push(ParsedMessage { key: key.to_owned(), ..parsed });
            }
            "tool-result" => {
                let outcome = &message["providerOptions"]["cursor"]["highLevelToolCallResult"]["output"];
                let (text, action) = results::read(part, outcome, self.edits.remove(id));
                let parsed = ParsedMessage::result(id, text, self.time_of_call(id, "end")).with(action);
                out.push(ParsedMessage { key: key.to_owned(), ..parsed });
                self.steps.get_mut(id).and_then(VecDeque::pop_front);
            }
            other => out.unknown_type(&format!("block {other}")),
        }
    }
}
