//! Turns a transcript's steps into messages. Calls have no ids, so a result belongs to the oldest call that has none.

use std::collections::VecDeque;

use schema::{Kind, ParsedMessage, Time};
use serde_json::Value;

use super::tools;
use crate::calls::Call;
use crate::json::Lenient;
use crate::paths::Paths;
use crate::prompt::Prompt;
use crate::text::hash;
use crate::{Parsed, json};

/// A call that awaits its result: its id, its tool and its arguments.
type Awaiting = (String, String, Value);

#[derive(Default)]
struct Transcript {
    has_encoded_arguments: bool,
    awaiting: VecDeque<Awaiting>,
    paths: Paths,
}

pub fn parse(bytes: &[u8], has_encoded_arguments: bool, out: &mut Parsed) {
    let mut steps = Vec::new();
    out.each_record(bytes, |_, step| steps.push(step));
    // A step's line can come after the next one's, but never after the next prompt's.
    for turn in steps.chunk_by_mut(|_, next| next["type"] != "USER_INPUT") {
        turn.sort_by_key(|step| step["step_index"].as_u64());
    }
    let mut transcript = Transcript { has_encoded_arguments, ..Transcript::default() };
    // The number of each step that is not rewound, and the index of its first message.
    let mut live = Vec::<(u64, usize)>::new();
    for step in &steps {
        let index = step["step_index"].as_u64().unwrap_or_default();
        // A prompt that takes an earlier step's number follows a rewind to there.
        let kept = live.partition_point(|(earlier, _)| *earlier < index);
        if let Some(&(_, first)) = live.get(kept).filter(|_| step["type"] == "USER_INPUT") {
            out.mark_rewound(first);
            live.truncate(kept);
        }
        live.push((index, out.messages.len()));
        transcript.add(step, out);
    }
    out.header.start_in(transcript.paths.common_folder().unwrap_or_default());
}

impl Transcript {
    fn add(&mut self, step: &Value, out: &mut Parsed) {
        let key = format!("{}:{}", step["step_index"], step["created_at"].string());
        let (text, at) = (step["content"].string(), Time::parse(step["created_at"].string()));
        match (step["source"].string(), step["type"].string()) {
            ("USER_EXPLICIT", "USER_INPUT") => {
                let prompt = Prompt::wrapped_in(text, "USER_REQUEST").unwrap_or_else(|| Prompt::new(text, ""));
                out.header.opening.get_or_insert_with(|| hash(prompt.typed.as_bytes()));
                prompt.push(&key, Kind::User, at, out);
            }
            (_, "PLANNER_RESPONSE") => {
                out.push(ParsedMessage::new(format!("{key}:thinking"), Kind::Reasoning, step["thinking"].string(), at));
                out.push(ParsedMessage::new(&key, Kind::Assistant, text, at));
                self.calls(step["tool_calls"].items(), &key, at, out);
            }
            // A call that could not be made is answered by an error.
            ("MODEL", _) | (_, "ERROR_MESSAGE") if !self.awaiting.is_empty() => {
                let Some((id, tool, arguments)) = self.awaiting.pop_front() else { return };
                out.push(tools::result(&Call { id: &id, tool: &tool, at }, &arguments, step));
            }
            (_, "SYSTEM_MESSAGE") => {
                let result = tools::background_result(text, &key, at);
                out.push(result.unwrap_or_else(|| ParsedMessage::new(key, Kind::Injected, text, at)));
            }
            // A checkpoint is no summary of the work: one follows the very first prompt, and repeats the prompts.
            ("MODEL" | "SYSTEM" | "USER_EXPLICIT" | "USER_IMPLICIT", _) => {
                out.push(ParsedMessage::new(key, Kind::Injected, text, at))
            }
            (_, other) => out.unknown_type(other),
        }
    }

    fn calls(&mut self, calls: &[Value], key: &str, at: Option<Time>, out: &mut Parsed) {
        self.awaiting.clear();
        for (place, call) in calls.iter().enumerate() {
            let (id, tool, mut arguments) = (format!("{key}:{place}"), call["name"].string(), call["args"].clone());
            for argument in arguments
                .as_object_mut()
                .filter(|_| self.has_encoded_arguments)
                .into_iter()
                .flat_map(|all| all.values_mut())
            {
                // A clipped argument is no JSON any more, and stays as it is.
                *argument = json::parse(argument.string()).unwrap_or_else(|_| argument.take());
            }
            tools::note_paths(&arguments, &mut self.paths);
            let prompts = arguments["Subagents"].items().iter().map(|subagent| subagent["Prompt"].string().trim());
            for prompt in prompts.map(|prompt| hash(prompt.as_bytes())) {
                if !out.header.delegated.contains(&prompt) {
                    out.header.delegated.push(prompt);
                }
            }
            out.push(tools::call(&Call { id: &id, tool, at }, &arguments));
            self.awaiting.push_back((id, tool.to_owned(), arguments));
        }
    }
}
