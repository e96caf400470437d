//! Turns a session's kept rows into messages.
//!
//! Parts lose their ids in the second generation, so prose is keyed by its message's id and its place among that
//! message's parts of the same kind.

use schema::{Action, Kind, ParsedMessage, Relation, Time, TitleSource};
use serde_json::Value;

use super::{tools, usage};
use crate::calls::Call;
use crate::json::Lenient;
use crate::paths::Paths;
use crate::prompt::{fork_key, prompt_kind};
use crate::{Parsed, reply};

/// Types of part and message that hold no conversation, or only a copy of it.
const BOOKKEEPING: &[&str] = &[
    "agent",
    "agent-switched",
    "compaction",
    "file",
    "idle",
    "location-switched",
    "model-switched",
    "patch",
    "retry",
    "snapshot",
    "step-finish",
    "step-start",
];

pub fn parse(bytes: &[u8], out: &mut Parsed) {
    let mut records = Vec::new();
    out.each_record(bytes, |_, record| records.push(record));
    let first = out.messages.len();
    let revert = records.first().map_or(&Value::Null, |session| &session["revert"]);
    let mut reverted_from = None;
    for group in records.chunk_by(|_, next| next["table"] == "part") {
        let (row, parts) = (&group[0], &group[1..]);
        if revert["messageID"].is_string() && row["id"] == revert["messageID"] {
            reverted_from = Some(out.messages.len() + messages_before(&revert["partID"], row, parts));
        }
        let at = row["time_created"].as_i64().and_then(Time::from_millis);
        usage::add(row, parts, out);
        let mut message = Message { id: row["id"].string(), at, out };
        match row["table"].string() {
            "session" => header(row, at, out),
            "message" => message.first_generation(&row["data"], parts.iter().map(|part| &part["data"]).collect()),
            "session_message" => message.second_generation(row["type"].string(), &row["data"]),
            _ => {}
        }
    }
    if let Some(reverted_from) = reverted_from {
        out.mark_rewound(reverted_from.min(out.messages.len()));
    }
    // Kilo's forks copy the subagents too.
    let kind = prompt_kind(out.header.relation == Some(Relation::Subagent));
    if let Some(key) = out.messages[first..].iter().find(|parsed| parsed.kind == kind).and_then(fork_key) {
        out.header.add_fork_key(&key);
    }
    if out.header.cwd.is_none() {
        let mut paths = Paths::default();
        records.iter().for_each(|row| paths.note(row["data"]["state"]["input"]["filePath"].string()));
        out.header.start_in(paths.common_folder().unwrap_or_default());
    }
    let has_reply = records.iter().any(|row| row["data"]["time"]["completed"].is_number());
    if records.iter().any(|row| row["table"] != "session" && !row["data"].is_object()) {
        out.problem(0, "a message or a part of one is not a JSON object");
    } else if records.iter().any(|row| row["table"] == "session_part") {
        out.problem(0, "parts of messages are in the table session_part, whose format is unknown");
    } else if has_reply && out.messages.len() == first {
        out.problem(0, "the session has messages, but none in a known format");
    }
}

/// How many messages a row gives before the part at which a revert begins, if it begins at one.
fn messages_before(part: &Value, row: &Value, parts: &[Value]) -> usize {
    let Some(place) = parts.iter().position(|candidate| part.is_string() && candidate["id"] == *part) else { return 0 };
    let mut out = Parsed::default();
    let kept = parts[..place].iter().map(|part| &part["data"]).collect();
    Message { id: "", at: None, out: &mut out }.first_generation(&row["data"], kept);
    out.messages.len()
}

fn header(session: &Value, at: Option<Time>, out: &mut Parsed) {
    let (header, title) = (&mut out.header, session["title"].string());
    header.start_in(session["directory"].string());
    // Sessions outside any repository share a project whose folder is the root.
    header.start_in(session["worktree"].as_str().filter(|worktree| *worktree != "/").unwrap_or_default());
    header.started_at = header.started_at.or(at);
    if !["New session - ", "Child session - "].iter().any(|placeholder| title.starts_with(placeholder)) {
        header.set_title(TitleSource::Tool, title);
    }
    if let Some(parent) = session.first_of(&["parent_id"]) {
        header.set_parent(Relation::Subagent, parent);
    } else if let Some(parent) = session.first_of(&["fork_session_id"]) {
        header.set_parent(Relation::Fork, parent);
    } else if title.contains(" (fork #") {
        header.relation = Some(Relation::Fork);
    }
}

/// Adds the parsed messages for one of OpenCode's messages.
struct Message<'a> {
    id: &'a str,
    at: Option<Time>,
    out: &'a mut Parsed,
}

impl Message<'_> {
    fn first_generation(&mut self, data: &Value, parts: Vec<&Value>) {
        let texts = |injected: bool| {
            let wanted = parts.iter().filter(|part| part["type"] == "text" && is_injected(part) == injected);
            wanted.map(|part| part["text"].string()).collect::<Vec<_>>().join("\n\n")
        };
        match data["role"].string() {
            "user" => {
                self.prompt(&texts(false));
                self.say(Kind::Injected, 0, &texts(true));
                self.reply(data, parts.into_iter().filter(|part| part["type"] != "text"));
            }
            "assistant" if data["summary"] != true => self.reply(data, parts),
            "assistant" if data["time"]["completed"].is_number() => self.summary(&texts(false)),
            "assistant" => {}
            other => self.out.unknown_type(&format!("role {other}")),
        }
    }

    fn second_generation(&mut self, kind: &str, data: &Value) {
        match kind {
            "user" => self.prompt(data["text"].string()),
            "assistant" => self.reply(data, data["content"].items()),
            "compaction" if data["status"] != "running" => self.summary(data["summary"].string()),
            "system" | "synthetic" | "skill" => self.say(Kind::Injected, 0, data["text"].string()),
            "shell" => {
                self.out.push(Call { id: self.id, tool: "shell", at: self.at }.command(data["command"].string()));
                if let Some(output) = data["output"].as_str().or(data["output"]["output"].as_str()) {
                    self.out.push(
                        ParsedMessage::result(self.id, output, self.at)
                            .with(data["exit"].exit_code().map(Action::Exit)),
                    );
                }
            }
            known if BOOKKEEPING.contains(&known) => {}
            other => self.out.unknown_type(other),
        }
    }

    fn reply<'v>(&mut self, data: &Value, parts: impl IntoIterator<Item = &'v Value>) {
        let (mut texts, mut thoughts) = (0, 0);
        for part in parts {
            match part["type"].string() {
                "text" | "reasoning" if part["text"].string().trim().is_empty() => {}
                "text" => {
                    texts += 1;
                    let key = format!("{}:{}:{texts}", self.id, Kind::Assistant);
                    match is_injected(part) {
                        true => self.out.push(ParsedMessage::new(key, Kind::Injected, part["text"].string(), self.at)),
                        false => reply::push(&key, part["text"].string(), self.at, self.out),
                    }
                }
                "reasoning" => {
                    thoughts += 1;
                    self.say(Kind::Reasoning, thoughts, part["text"].string());
                }
                "tool" => self.out.messages.extend(tools::messages(self.id, part, self.at)),
                "subtask" => self.say(Kind::Injected, 1, part["prompt"].string()),
                known if BOOKKEEPING.contains(&known) => {}
                other => self.out.unknown_type(&format!("part {other}")),
            }
        }
        self.say(Kind::Injected, 2, data["error"].string());
    }

    fn prompt(&mut self, text: &str) {
        let kind = prompt_kind(self.out.header.relation == Some(Relation::Subagent));
        self.out.push(ParsedMessage::new(self.id, kind, unquoted(text), self.at));
    }

    /// A summary is two messages in the first generation and one in the second, so only its text carries over.
    fn summary(&mut self, text: &str) {
        let key = self.out.key_by_text(text.trim());
        self.out.push(ParsedMessage::new(key, Kind::Summary, text, self.at));
    }

    /// `place` only keeps apart the keys of one message's texts of the same kind.
    fn say(&mut self, kind: Kind, place: usize, text: &str) {
        self.out.push(ParsedMessage::new(format!("{}:{kind}:{place}", self.id), kind, text, self.at));
    }
}

/// Whether a text part is the tool's or a plugin's: `synthetic` for the model alone, `ignored` for the person alone.
fn is_injected(part: &Value) -> bool {
    part["synthetic"] == true || part["ignored"] == true
}

/// Undoes the quoting that `opencode run` gives an argument with a space in it.
fn unquoted(text: &str) -> String {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let quoted = inner.filter(|inner| inner.contains(' ') && !inner.replace("\\\"", "").contains('"'));
    quoted.map_or_else(|| text.to_owned(), |inner| inner.replace("\\\"", "\""))
}
