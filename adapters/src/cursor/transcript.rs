//! Agent transcripts: prompts, replies and the arguments of calls, with no ids and no output.

use std::path::Path;

use schema::{Action, Kind, Relation, Time};
use serde_json::Value;

use super::{prompts, slug, tools};
use crate::calls::Call;
use crate::json::Lenient;
use crate::paths::Paths;
use crate::source::name_at;
use crate::text::{hash, split_thinking};
use crate::turn::Turn;
use crate::{Document, Parsed};

pub fn parse(document: &Document, out: &mut Parsed) {
    let mut transcript = Transcript::new(document, out);
    out.each_record(document.bytes, |out, line| {
        let content = &line["message"]["content"];
        match line.first_of(&["role", "type"]).unwrap_or_default() {
            "user" => transcript.prompt(&content.text(), out),
            "assistant" => {
                transcript.say(Kind::Assistant, content.string(), out);
                content.items().iter().for_each(|part| transcript.part(part, out));
            }
            "turn_ended" => transcript.last = Last::Reply,
            other => out.unknown_type(other),
        }
    });
    transcript.finish(out);
}

/// What the transcript held last, which `is_replayed` needs to know.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Reply,
    Call,
    Injection,
}

/// Takes the messages of either form of transcript.
pub struct Transcript<'a> {
    document: &'a Document<'a>,
    turn: Turn,
    /// The current prompt and its time.
    prompt: Option<(String, Option<Time>)>,
    last: Last,
    paths: Paths,
}

impl<'a> Transcript<'a> {
    pub fn new(document: &'a Document<'a>, out: &mut Parsed) -> Self {
        let path = Path::new(document.path);
        if name_at(path, 1) == "subagents" {
            out.header.set_parent(Relation::Subagent, name_at(path, 2));
        }
        Self { document, turn: Turn::default(), prompt: None, last: Last::Reply, paths: Paths::default() }
    }

    pub fn prompt(&mut self, text: &str, out: &mut Parsed) {
        let prompts::Prompt { typed, injected, at } = prompts::split(text);
        if self.is_replayed(&typed, at) {
            return;
        }
        self.turn.say(Kind::Injected, &injected, at, out);
        if typed.is_empty() {
            self.last = Last::Injection;
            return;
        }
        // The CLI files a subagent's transcript like a person's. Only its prompt ties it to its parent.
        out.header.opening.get_or_insert_with(|| hash(typed.as_bytes()));
        let kind = if out.header.relation == Some(Relation::Subagent) { Kind::Injected } else { Kind::User };
        self.turn.begin(kind, &typed, at, out);
        (self.prompt, self.last) = (Some((typed, at)), Last::Reply);
    }

    /// Compaction repeats the prompt in mid-turn. People repeat themselves too, but after a reply or at a later time.
    fn is_replayed(&self, typed: &str, at: Option<Time>) -> bool {
        self.prompt.as_ref().is_some_and(|(current, since)| {
            current == typed && (self.last == Last::Injection || (self.last == Last::Call && *since == at))
        })
    }

    pub fn say(&mut self, kind: Kind, text: &str, out: &mut Parsed) {
        let (thought, text) = if kind == Kind::Assistant { split_thinking(text) } else { (String::new(), text) };
        if !thought.is_empty() {
            self.turn.say(Kind::Reasoning, &thought, None, out);
        }
        // `[REDACTED]` stands where the reasoning was.
        let text = text.trim().trim_end_matches("[REDACTED]").trim_end();
        if !text.is_empty() {
            self.turn.say(kind, text, None, out);
            self.last = Last::Reply;
        }
    }

    pub fn call(&mut self, tool: &str, arguments: &Value, out: &mut Parsed) {
        self.paths.note_arguments(arguments);
        let words = arguments["command"].string().split([' ', '\n', '"', '\'', ';']);
        words.filter(|word| !word.contains("://")).for_each(|word| self.paths.note_folder(word));
        let id = self.turn.key(&format!("{tool} {arguments}"), out);
        let message = tools::call(&Call { id: &id, tool, at: None }, arguments, &mut out.header);
        for action in &message.actions {
            if let Action::Edit { path, .. } = action {
                self.paths.note(path);
            }
        }
        let moves_chat = message.tool.as_deref().is_some_and(|tool| tool.ends_with("move_agent_to_root"));
        out.push(message);
        if moves_chat {
            // The chat goes on under a new id, in a transcript that starts with a copy of all this.
            let history: Vec<_> = out.messages.iter().map(|it| (&it.key, it.at)).collect();
            let fork_key = hash(serde_json::json!(history).to_string().as_bytes());
            out.header.add_fork_key(&fork_key);
        }
        self.last = Last::Call;
    }

    fn part(&mut self, part: &Value, out: &mut Parsed) {
        match part["type"].string() {
            "text" => self.say(Kind::Assistant, part["text"].string(), out),
            "thinking" => self.say(Kind::Reasoning, part.first_of(&["thinking", "text"]).unwrap_or_default(), out),
            "tool_use" => self.call(part["name"].string(), &part["input"], out),
            other => out.unknown_type(&format!("block {other}")),
        }
    }

    pub fn finish(self, out: &mut Parsed) {
        let named = slug::of_transcript(Path::new(self.document.path));
        out.header.encoded_folder = named.map(str::to_owned);
        let folder = named.and_then(|named| slug::folder_among(&self.paths, named));
        out.header.start_in(folder.or(self.document.log.hint.as_deref()).unwrap_or_default());
        if out.messages.is_empty() && !out.unknown.is_empty() {
            out.problem(0, "the transcript has no message in a known form");
        }
    }
}
