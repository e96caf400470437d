//! Turns a chat's requests into messages.
//!
//! A request holds its reply twice: as the parts that were shown, and once it has ended as the rounds that the model
//! wrote. Only the rounds have the calls' arguments, and only the parts tell how a command ended.

use std::collections::HashSet;

use schema::{Kind, ParsedMessage, Time};
use serde_json::Value;

use super::changes::Chat;
use super::tools;
use crate::Parsed;
use crate::calls::Call;
use crate::json::Lenient;
use crate::paths::Paths;
use crate::prompt::fork_key;

/// The values of `modelState` for a reply that is being written, or waits for the person.
const UNFINISHED: [u64; 2] = [0, 4];

pub fn parse(chat: &Chat, out: &mut Parsed) {
    let live = chat.content["requests"].items();
    let mut ids: HashSet<_> = live.iter().map(|request| request["requestId"].string()).collect();
    let removed = chat.removed.iter().rev().filter(|request| ids.insert(request["requestId"].string()));
    let mut requests: Vec<_> = live.iter().map(|request| (request, is_undone(request))).collect();
    for request in removed {
        let place = requests.partition_point(|(other, _)| other["timestamp"].as_i64() < request["timestamp"].as_i64());
        requests.insert(place, (request, true));
    }
    for (request, is_rewound) in requests {
        let first = out.messages.len();
        let id = request
            .first_of(&["requestId"])
            .map_or_else(|| out.key_by_text(&request["message"].to_string()), str::to_owned);
        let at = request["timestamp"].as_i64().and_then(Time::from_millis);
        Request { id, at, count: 0, out }.add(request);
        if is_rewound {
            out.mark_rewound(first);
        }
    }
    if let Some(key) = out.messages.iter().find(|message| message.kind == Kind::User).and_then(fork_key) {
        out.header.add_fork_key(&key);
    }
    // A window with no folder open can still work on files.
    let mut paths = Paths::default();
    live.iter()
        .flat_map(|request| request["response"].items())
        .for_each(|part| paths.note(tools::path_of(&part["uri"])));
    out.header.start_in(paths.common_folder().unwrap_or_default());
}

/// An undone request stays until the next one is sent. With `afterUndoStop`, only the end of its reply was undone.
fn is_undone(request: &Value) -> bool {
    let removal = &request["shouldBeRemovedOnSend"];
    request["isHidden"] == true || (removal.is_object() && removal["afterUndoStop"].is_null())
}

/// Adds the messages of one request.
struct Request<'a> {
    id: String,
    at: Option<Time>,
    /// How many replies it has had.
    count: usize,
    out: &'a mut Parsed,
}

impl Request<'_> {
    fn add(&mut self, request: &Value) {
        // A confirmation is a click on a button, such as the one to continue.
        let is_typed = request["confirmation"].is_null() && request["isSystemInitiated"] != true;
        let prompt = request["message"].as_str().unwrap_or(request["message"]["text"].string());
        self.say("prompt", if is_typed { Kind::User } else { Kind::Injected }, prompt);
        let (parts, metadata) = (request["response"].items(), &request["result"]["metadata"]);
        if !metadata["toolCallRounds"].items().is_empty() {
            self.rounds(metadata, parts);
        } else if request["modelState"]["value"].as_u64().is_some_and(|state| UNFINISHED.contains(&state)) {
            // The calls are left out until the rounds are written, since they have other ids there.
            self.reply(&parts.iter().map(prose).collect::<String>());
        } else {
            self.parts(parts);
        }
        self.say("error", Kind::Injected, request["result"]["errorDetails"]["message"].string());
    }

    fn rounds(&mut self, metadata: &Value, parts: &[Value]) {
        let mut shown: Vec<_> = parts.iter().filter(|part| part["kind"] == "toolInvocationSerialized").collect();
        for (place, round) in metadata["toolCallRounds"].items().iter().enumerate() {
            self.at = round["timestamp"].as_i64().and_then(Time::from_millis).or(self.at);
            self.say(&format!("thinking:{place}"), Kind::Reasoning, &round["thinking"]["text"].text());
            self.reply(round["response"].string());
            for call in round["toolCalls"].items() {
                let (id, arguments) = (call["id"].string(), call["arguments"].unwrapped());
                let part =
                    shown.iter().position(|part| tools::shows(part, id, &arguments)).map(|place| shown.remove(place));
                let call = Call { id: &format!("{}:{id}", self.id), tool: call["name"].string(), at: self.at };
                self.out.push(tools::call(&call, &arguments));
                self.out.messages.extend(tools::result(
                    &call,
                    &metadata["toolCallResults"][id],
                    part.unwrap_or(&Value::Null),
                ));
            }
        }
        let summaries =
            metadata["summaries"].as_array().map_or(std::slice::from_ref(&metadata["summary"]), Vec::as_slice);
        for (place, summary) in summaries.iter().enumerate() {
            self.say(&format!("summary:{place}"), Kind::Summary, summary["text"].string());
        }
    }

    /// For a request that was cancelled, or was answered without tools.
    fn parts(&mut self, parts: &[Value]) {
        let mut text = String::new();
        for (place, part) in parts.iter().enumerate() {
            text.push_str(&prose(part));
            let id = format!("{}:{place}", self.id);
            let messages = match part["kind"].string() {
                "thinking" => vec![ParsedMessage::new(id, Kind::Reasoning, part["value"].text(), self.at)],
                _ => tools::from_part(&id, part, self.at),
            };
            if !messages.is_empty() {
                self.reply(&std::mem::take(&mut text));
                messages.into_iter().for_each(|message| self.out.push(message));
            }
        }
        self.reply(&text);
    }

    fn reply(&mut self, text: &str) {
        // An edit is shown in a code block of its own, whose empty fences remain in the text.
        let text = text.trim();
        if !text.trim_matches(['`', '\n']).is_empty() {
            self.count += 1;
            self.say(&format!("reply:{}", self.count), Kind::Assistant, text);
        }
    }

    fn say(&mut self, name: &str, kind: Kind, text: &str) {
        self.out.push(ParsedMessage::new(format!("{}:{name}", self.id), kind, text, self.at));
    }
}

/// What a part adds to the reply's text. The name of a file or a symbol in a sentence is a part of its own.
fn prose(part: &Value) -> String {
    match part["kind"].string() {
        "" => part["value"].string().to_owned(),
        "markdownContent" | "markdownVuln" => part["content"]["value"].string().to_owned(),
        "inlineReference" => {
            let target = &part["inlineReference"];
            let file = || tools::path_of(target.get("uri").unwrap_or(target)).rsplit(['/', '\\']).next();
            format!("`{}`", part.first_of(&["name"]).or(target.first_of(&["name"])).or_else(file).unwrap_or_default())
        }
        _ => String::new(),
    }
}
