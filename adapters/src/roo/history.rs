//! Turns a task's history into messages. Nearly all text in the user's role is the extension's: the person's words are
//! only those inside certain tags.

use std::collections::VecDeque;

use schema::{Kind, Relation, Time};
use serde_json::Value;

use super::tools::{self, Request};
use super::xml;
use crate::Parsed;
use crate::json::Lenient;
use crate::prompt::{Prompt, fork_key, prompt_kind};
use crate::turn::Turn;

/// The headings under which the extension lists the files of the task's folder.
const FOLDER_HEADINGS: [&str; 2] = ["# Current Workspace Directory (", "# Current Working Directory ("];

struct History<'a> {
    turn: Turn,
    at: Option<Time>,
    /// The calls that await their results, oldest first.
    awaiting: VecDeque<Request>,
    out: &'a mut Parsed,
}

pub fn parse(messages: &[Value], out: &mut Parsed) {
    let mut history = History { turn: Turn::default(), at: None, awaiting: VecDeque::new(), out };
    for message in messages {
        history.at = message["ts"].as_i64().and_then(Time::from_millis);
        history.add(message);
    }
    // Kilo Code's earlier tasks have this format, and it copies them into its database. The key links the two copies.
    if let Some(key) = out.messages.iter().find(|message| message.kind == Kind::User).and_then(fork_key) {
        out.header.add_fork_key(&key);
    }
}

impl History<'_> {
    fn add(&mut self, message: &Value) {
        let content = &message["content"];
        let blocks = if content.is_string() { std::slice::from_ref(content) } else { content.items() };
        match message["role"].string() {
            _ if message["isSummary"] == true => {
                let summary = blocks.iter().map(text_of).find(|text| !text.is_empty()).unwrap_or_default();
                self.say(Kind::Summary, summary.trim_start_matches("## Conversation Summary\n"));
            }
            _ if message["isTruncationMarker"] == true => self.say(Kind::Injected, &content.text()),
            _ if message["type"] == "reasoning" => self.say(Kind::Reasoning, message["text"].string()),
            "user" => self.user(blocks),
            "assistant" => {
                self.awaiting.clear();
                blocks.iter().for_each(|block| self.reply(block));
            }
            other => self.out.unknown_type(&format!("role {other}")),
        }
    }

    fn reply(&mut self, block: &Value) {
        match block["type"].as_str().unwrap_or("text") {
            "text" => {
                let (prose, calls) = xml::split_calls(text_of(block));
                let (reply, thoughts) = crate::text::cut_tags(&prose, &["thinking"]);
                self.say(Kind::Reasoning, thoughts.replace("<thinking>", "").replace("</thinking>", "").trim());
                // The extension notes an interruption in the agent's name.
                let is_notice = reply.starts_with("[Response interrupted") || reply.starts_with("Failure: I did not");
                self.say(if is_notice { Kind::Injected } else { Kind::Assistant }, &reply);
                calls.into_iter().for_each(|(tool, input)| self.call(tool, input, None));
            }
            "thinking" | "reasoning" => {
                self.say(Kind::Reasoning, block.first_of(&["thinking", "text"]).unwrap_or_default())
            }
            "tool_use" => self.call(block["name"].string(), block["input"].clone(), block["id"].as_str()),
            "redacted_thinking" | "thoughtSignature" => {}
            other => self.out.unknown_type(&format!("block {other}")),
        }
    }

    fn call(&mut self, tool: &str, input: Value, id: Option<&str>) {
        // A call written as XML has no id, so one is made from its content and its turn.
        let id = id.map_or_else(|| self.turn.key(&format!("{tool} {input}"), self.out), str::to_owned);
        let request = Request { id, tool: tool.to_owned(), input };
        self.out.push(tools::call(&request, self.at));
        self.awaiting.push_back(request);
    }

    fn user(&mut self, blocks: &[Value]) {
        let mut blocks = blocks.iter().peekable();
        while let Some(block) = blocks.next() {
            let text = text_of(block);
            if block["type"] == "tool_result" {
                let place = self.awaiting.iter().position(|request| block["tool_use_id"] == request.id);
                let text = block["content"].text();
                self.result(place, xml::after_result_heading(&text).unwrap_or(&text), block["is_error"] == true);
            } else if let Some(rest) = xml::after_result_heading(text) {
                // The output is mostly a block of its own, after the heading.
                let own_block =
                    blocks.next_if(|next| rest.is_empty() && !text_of(next).starts_with("<environment_details>"));
                self.result(Some(0), own_block.map_or(rest, text_of), false);
            } else {
                self.text(text);
            }
        }
    }

    /// Adds a tool's result. `place` is the index of its call in `awaiting`.
    fn result(&mut self, place: Option<usize>, text: &str, is_error: bool) {
        let request = place.and_then(|place| self.awaiting.remove(place));
        // A call such as `attempt_completion` is really the agent's reply, and its result the person's next prompt.
        match request.filter(|request| !request.is_reply()) {
            Some(request) => {
                let (result, remark) = tools::result(&request, text, is_error, self.at);
                self.out.push(result);
                self.prompt(Prompt::new(&remark, ""));
            }
            None => self.text(text),
        }
    }

    fn text(&mut self, text: &str) {
        if !text.starts_with("<environment_details>") {
            return self.prompt(xml::typed_part(text).unwrap_or_else(|| Prompt::new("", text)));
        }
        let listed = FOLDER_HEADINGS.iter().find_map(|heading| text.split_once(heading)?.1.split_once(") Files"));
        self.out.header.start_in(listed.unwrap_or_default().0);
        self.say(Kind::Injected, text);
    }

    fn prompt(&mut self, prompt: Prompt) {
        if !prompt.typed.is_empty() {
            let kind = prompt_kind(self.out.header.relation == Some(Relation::Subagent));
            self.turn.begin(kind, &prompt.typed, self.at, self.out);
        }
        self.say(Kind::Injected, &prompt.injected);
    }

    fn say(&mut self, kind: Kind, text: &str) {
        self.turn.say(kind, text, self.at, self.out);
    }
}

fn text_of(block: &Value) -> &str {
    block.as_str().unwrap_or(block["text"].string())
}
