//! Turns a kept thread into messages. They have no times, and converting a thread of the first format gives its
//! prompts new ids, so they are keyed by their text.

use schema::{Kind, Relation, Time, TitleSource};
use serde_json::Value;

use super::{tools, usage};
use crate::Parsed;
use crate::json::Lenient;
use crate::prompt::prompt_kind;
use crate::turn::Turn;

struct Thread<'a> {
    /// The folders that were open.
    folders: Vec<&'a str>,
    turn: Turn,
    out: &'a mut Parsed,
}

pub fn parse(bytes: &[u8], out: &mut Parsed) {
    let mut records = Vec::new();
    out.each_record(bytes, |_, record| records.push(record));
    let row = records.last().map_or(&Value::Null, |last| &last["thread"]);
    if row["is_damaged"] == true {
        out.problem(0, "the thread's data is damaged, or in an unknown format");
    }
    out.spend(usage::of_thread(row));
    let worktrees = row["worktrees"].items();
    let folders =
        worktrees.iter().map(|worktree| worktree["path"].string()).chain(row["folder_paths"].string().lines());
    let mut thread = Thread { folders: folders.collect(), turn: Turn::default(), out };
    thread.header(row);
    records.iter().filter_map(|record| record.get("message")).for_each(|message| thread.add(message));
    if let Some(last) = out.messages.last_mut() {
        last.at = Time::parse(row["updated_at"].string());
    }
}

impl Thread<'_> {
    fn header(&mut self, row: &Value) {
        let header = &mut self.out.header;
        self.folders.iter().for_each(|folder| header.start_in(folder));
        // Excluding any of the open folders leaves the thread out.
        self.folders
            .iter()
            .filter(|folder| Some(*folder) != self.folders.first())
            .for_each(|folder| header.move_to(folder));
        header.set_branch(row["worktrees"][0]["branch"].string());
        header.started_at = row.first_of(&["created_at", "updated_at"]).and_then(Time::parse);
        if !matches!(row["summary"].string(), "New Thread" | "New Agent Thread") {
            header.set_title(TitleSource::Tool, row["summary"].string());
        }
        if let Some(parent) = row.first_of(&["parent_id"]) {
            header.set_parent(Relation::Subagent, parent);
        }
    }

    fn add(&mut self, message: &Value) {
        match variant(message) {
            _ if message["role"].is_string() => self.add_first_format(message),
            ("User", user) => self.user(user["content"].items()),
            ("Agent", agent) => self.agent(agent),
            ("Compaction", compaction) => self.say(Kind::Summary, compaction["Summary"].string()),
            ("Resume", _) => {}
            (other, _) => self.out.unknown_type(other),
        }
    }

    fn user(&mut self, content: &[Value]) {
        let typed = content.iter().map(|piece| match variant(piece) {
            ("Mention", mention) => format!("@{}", mention_name(&mention["uri"])),
            (_, text) => text.string().to_owned(),
        });
        self.prompt(&typed.collect::<String>());
        content.iter().for_each(|piece| self.say(Kind::Injected, piece["Mention"]["content"].string()));
    }

    fn agent(&mut self, agent: &Value) {
        for piece in agent["content"].items() {
            match variant(piece) {
                ("Text", text) => self.say(Kind::Assistant, text.string()),
                ("Thinking", thinking) => self.say(Kind::Reasoning, thinking["text"].string()),
                ("ToolUse", call) => self.call(call, &agent["tool_results"][call["id"].string()]),
                ("RedactedThinking", _) => {}
                (other, _) => self.out.unknown_type(&format!("content {other}")),
            }
        }
    }

    fn add_first_format(&mut self, message: &Value) {
        let segments = |kind: &str| -> String {
            let wanted = message["segments"].items().iter().filter(|segment| segment["type"] == kind);
            wanted.map(|segment| segment["text"].string()).collect()
        };
        let text = message["text"].as_str().map_or_else(|| segments("text"), str::to_owned);
        match message["role"].string() {
            "user" if message["is_hidden"] != true => self.prompt(&text),
            "assistant" => {
                self.say(Kind::Reasoning, &segments("thinking"));
                self.say(Kind::Assistant, &text);
            }
            _ => self.say(Kind::Injected, &text),
        }
        self.say(Kind::Injected, message["context"].string());
        for call in message["tool_uses"].items() {
            let result = message["tool_results"].items().iter().find(|result| result["tool_use_id"] == call["id"]);
            self.call(call, result.unwrap_or(&Value::Null));
        }
    }

    fn call(&mut self, call: &Value, result: &Value) {
        // Some providers number the calls of every reply from zero.
        let id = self.turn.key(call["id"].string(), self.out);
        self.out.messages.extend(tools::messages(&id, call, result, &self.folders));
    }

    fn prompt(&mut self, text: &str) {
        if !text.trim().is_empty() {
            let kind = prompt_kind(self.out.header.relation == Some(Relation::Subagent));
            self.turn.begin(kind, text.trim(), None, self.out);
        }
    }

    fn say(&mut self, kind: Kind, text: &str) {
        self.turn.say(kind, text, None, self.out);
    }
}

/// The name and content of a Rust enum's variant, as serde writes it.
fn variant(value: &Value) -> (&str, &Value) {
    let member = value.as_object().and_then(|members| members.iter().next());
    member.map_or((value.string(), &Value::Null), |(name, content)| (name, content))
}

fn mention_name(uri: &Value) -> &str {
    let (kind, target) = variant(uri);
    target.first_of(&["name", "abs_path", "url"]).unwrap_or(kind)
}
