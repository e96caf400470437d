//! The messages of an editor chat.

use schema::{Action, Kind, ParsedMessage, Relation, Role, Time, TitleSource};
use serde_json::Value;

use super::calls::Calls;
use crate::calls::{Call, todo_list};
use crate::json::Lenient;
use crate::text::{hash, path_of_uri, split_thinking};
use crate::{Document, Parsed};

/// The `capabilityType` of the bubble that marks a compaction.
const COMPACTION: u8 = 22;

pub fn parse(document: &Document, out: &mut Parsed) {
    let mut calls = Calls::default();
    let (mut bubbles, mut workspace) = (0, None);
    out.each_record(document.bytes, |out, line| {
        if let Some(bubble) = line.get("bubble") {
            bubbles += 1;
            workspace = workspace.take().or_else(|| bubble["workspaceUris"][0].as_str().map(path_of_uri));
            read_bubble(bubble, &mut calls, out);
        } else if let Some(key) = line["content"].as_str() {
            calls.contents.insert(key.to_owned(), line["text"].string().to_owned());
        } else if let Some(key) = line["damaged"].as_str() {
            out.problem(0, format!("the row {key} is not a JSON object"));
        } else {
            read_chat(&line["chat"], line["folder"].as_str(), out);
        }
    });
    let recovered = workspace.as_deref().or(calls.searched.as_deref()).or(calls.paths.common_folder());
    out.header.start_in(recovered.unwrap_or_default());
    if document.log.role == Role::Supplement {
        out.problem(0, "the chat's messages are not in the database");
    } else if out.messages.is_empty() && (bubbles > 1 || !out.unknown.is_empty()) {
        out.problem(0, "the chat has no message in a known form");
    }
}

pub fn is_prompt(bubble: &Value) -> bool {
    bubble["type"] == 1 || bubble["type"] == "user"
}

pub fn time_of(bubble: &Value) -> Option<Time> {
    // `clientStartTime` would be closer, but may count from the start of the process.
    time(&bubble["createdAt"]).or_else(|| time(&bubble["timingInfo"]["clientRpcSendTime"]))
}

fn time(value: &Value) -> Option<Time> {
    value.as_f64().map_or_else(|| Time::parse(value.string()), |millis| Time::from_millis(millis as i64))
}

pub fn text_of(bubble: &Value) -> String {
    let rich = || {
        let mut text = String::new();
        let tree = if bubble["initText"].is_string() { &bubble["initText"] } else { &bubble["richText"] };
        flatten(&tree.unwrapped()["root"], &mut text);
        text.trim().to_owned()
    };
    bubble.first_of(&["text", "rawText"]).map_or_else(rich, str::to_owned)
}

/// Writes the text of a node of the Lexical editor, in which prompts are typed.
fn flatten(node: &Value, text: &mut String) {
    text.push_str(node["text"].string());
    node["children"].items().iter().for_each(|child| flatten(child, text));
    if matches!(node["type"].string(), "paragraph" | "linebreak") {
        text.push('\n');
    }
}

fn read_bubble(bubble: &Value, calls: &mut Calls, out: &mut Parsed) {
    let (text, at) = (text_of(bubble), time_of(bubble));
    let key = bubble.first_of(&["bubbleId", "id"]).map_or_else(|| out.key_by_text(&text), str::to_owned);
    if is_prompt(bubble) {
        let kind = if bubble["isSimulatedMsg"] == true { Kind::Injected } else { Kind::User };
        return out.push(ParsedMessage::new(key, kind, text, at));
    }
    if bubble["type"] != 2 && bubble["type"] != "ai" {
        return out.unknown_type(&format!("bubble {}", bubble["type"]));
    }
    let (thought, text) = split_thinking(&text);
    let thought = bubble["thinking"].first_of(&["text"]).unwrap_or(&thought);
    out.push(ParsedMessage::new(format!("{key}:thinking"), Kind::Reasoning, thought, at));
    let kind = if bubble["capabilityType"] == COMPACTION { Kind::Summary } else { Kind::Assistant };
    out.push(ParsedMessage::new(&key, kind, text, at));
    if let Some(tool) = bubble["toolFormerData"].first_of(&["name"]) {
        calls.read(&Call { id: &key, tool, at }, &bubble["toolFormerData"], out);
    }
}

/// Reads the chat's own line, which follows its messages.
fn read_chat(chat: &Value, folder: Option<&str>, out: &mut Parsed) {
    let header = &mut out.header;
    // A folder that is learned late replaces the one recovered from an earlier generation's paths.
    header.cwd = folder.map(str::to_owned).or(header.cwd.take());
    header.start_in(chat["trackedGitRepos"][0]["repoPath"].string());
    header.set_title(TitleSource::Tool, chat.first_of(&["name", "chatTitle"]).unwrap_or_default());
    header.started_at = header.started_at.or(time(&chat["createdAt"])).or(time(&chat["lastSendTime"]));
    // Older messages have no times, and the database file's time says nothing of one chat.
    if out.messages.iter().all(|message| message.at.is_none())
        && let Some(last) = out.messages.last_mut()
    {
        last.at = time(&chat["lastUpdatedAt"]).or(header.started_at);
    }
    if let Some(parent) = chat["subagentInfo"].first_of(&["parentComposerId"]) {
        header.set_parent(Relation::Subagent, parent);
        out.messages
            .iter_mut()
            .filter(|message| message.kind == Kind::User)
            .for_each(|message| message.kind = Kind::Injected);
    }

    // Plans and the person change the list too, and no call tells of that.
    let todos = todo_list(&chat["todos"]);
    let mut actions = out.messages.iter().rev().flat_map(|message| &message.actions);
    let last_written = actions.find(|action| matches!(action, Action::SetTodos(_)));
    if !todos.is_empty() && !out.messages.is_empty() && last_written != Some(&Action::SetTodos(todos.clone())) {
        let id = hash(chat["todos"].to_string().as_bytes());
        out.push(Call { id: &id, tool: "todo_write", at: None }.todos(todos, false));
    }
}
