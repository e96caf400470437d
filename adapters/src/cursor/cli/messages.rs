//! The messages of a CLI chat, as they were sent to the model.

use std::collections::{HashMap, VecDeque};

use schema::{Action, Entry, Kind, Relation, Time, TitleSource};
use serde_json::Value;

use crate::calls::{Call, describe};
use crate::cursor::{prompts, tools};
use crate::json::Lenient;
use crate::text::{hash, inside};
use crate::{Document, Parsed};

pub fn parse(document: &Document, out: &mut Parsed) {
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
                out.push(Entry::new(key, Kind::Summary, summary, None));
            }
        } else if let Some(id) = line["damaged"].as_str() {
            out.problem(0, format!("message {id} is missing or is not JSON"));
        }
    }
    if out.entries.is_empty() && !out.unknown.is_empty() {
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
            _ if is_summary(message) => out.push(Entry::new(key, Kind::Summary, content.text(), None)),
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
        let user_info = inside(&prompt.injected, "user_info").unwrap_or_default();
        out.header.start_in(user_info.lines().find_map(|line| line.strip_prefix("Workspace Path: ")).unwrap_or(""));
        let at = self.time_of_text(&prompt.typed).or(prompt.at);
        let kind = if out.header.relation == Some(Relation::Subagent) { Kind::Injected } else { Kind::User };
        out.push(Entry::new(format!("{key}:around"), Kind::Injected, prompt.injected, at));
        out.push(Entry::new(key, kind, prompt.typed, at));
    }

    fn prose(&mut self, key: &str, kind: Kind, text: &str, out: &mut Parsed) {
        out.push(Entry::new(key, kind, text, self.time_of_text(text)));
    }

    fn part(&mut self, key: &str, part: &Value, message: &Value, out: &mut Parsed) {
        let (id, tool) = (part.first_of(&["toolCallId"]).unwrap_or(key), part["toolName"].string());
        match part["type"].string() {
            "text" => self.prose(key, Kind::Assistant, part["text"].string(), out),
            "reasoning" => self.prose(key, Kind::Reasoning, part["text"].string(), out),
            "redacted-reasoning" => {}
            "tool-call" => {
                let call = Call { id, tool, at: self.time_of_call(id, "at") };
                let entry = tools::call(&call, &part["args"], &mut out.header);
                // Some models number their calls afresh in each turn, so the id is no key.
                out.push(Entry { key: key.to_owned(), ..entry });
            }
            "tool-result" => {
                let outcome = &message["providerOptions"]["cursor"]["highLevelToolCallResult"]["output"];
                let (text, action) = result(tool, &part["result"], outcome);
                let entry = Entry::result(id, text, self.time_of_call(id, "end")).with(action);
                out.push(Entry { key: key.to_owned(), ..entry });
                self.steps.get_mut(id).and_then(VecDeque::pop_front);
            }
            other => out.unknown_type(&format!("block {other}")),
        }
    }
}

fn result(tool: &str, result: &Value, outcome: &Value) -> (String, Option<Action>) {
    let mut text = result.text();
    if result.is_object() {
        describe("", result, &mut text);
    }
    if let Some(rejected) = outcome.get("rejected") {
        return (text, Some(Action::Rejected(rejected.first_of(&["reason"]).map(str::to_owned))));
    }
    let succeeded = outcome.get("success");
    match succeeded.or(outcome.get("failure")).filter(|_| tools::is_command(tool)) {
        Some(run) => {
            // A code of zero is left out, as is that of a command which still runs in the background.
            let zero = succeeded.is_some() && outcome["isBackground"] != true;
            let exit = run["exitCode"].exit_code().or(zero.then_some(0)).map(Action::Exit);
            let output = run.first_of(&["interleavedOutput"]).map_or(text, str::to_owned);
            (output, exit.or(succeeded.is_none().then_some(Action::Failed)))
        }
        None => {
            let failed = succeeded.is_none() && outcome.as_object().is_some_and(|outcome| !outcome.is_empty());
            (text, failed.then_some(Action::Failed))
        }
    }
}
