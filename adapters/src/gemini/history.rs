//! `logs.json`, a project's list of everything typed. It outlives the chats, which the CLI deletes after 30 days.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Context;
use schema::{Kind, ParsedMessage, Role, Time};
use serde_json::Value;

use super::{CHATS, Gemini, is_chat, project};
use crate::claude::prompts::is_bare_command;
use crate::json::{Lenient, parse};
use crate::jsonl::without_lone_surrogates;
use crate::rows::json_lines;
use crate::source::{name_at, read_file};
use crate::text::hash;
use crate::{Adapter, Document, Log, Parsed, Source, Store};

pub const FILE: &str = "logs.json";

/// The tolerance in milliseconds between one prompt's times in this file and in its chat.
const SAME_PROMPT_WITHIN: u64 = 60_000;

/// Commands of the CLI that take an argument which is no request.
const SETTINGS: &[&str] =
    &["/chat", "/directory", "/dir", "/extensions", "/hooks", "/ide", "/memory", "/restore", "/stats", "/skills"];

pub fn read(path: &Path, store: &mut dyn Store) -> anyhow::Result<()> {
    let bytes = read_file(path)?;
    if bytes.trim_ascii().is_empty() {
        return Ok(());
    }
    let entries = parse(&without_lone_surrogates(&String::from_utf8_lossy(&bytes))).ok().filter(Value::is_array);
    let entries = entries.context("the file is not a JSON list")?;
    let mut sessions = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.items().iter().filter(|entry| is_prompt(entry)) {
        sessions.entry(entry["sessionId"].string()).or_default().push(entry.clone());
    }
    let hint = path.parent().and_then(project::recorded);
    for (session, entries) in sessions {
        let (log, lines) =
            (Log { hint: hint.clone(), ..Log::new(session, FILE, Role::Prompts) }, json_lines(entries.clone()));
        let token = hash(&lines);
        if store.wants(&log, &token) {
            // Keeping nothing records the token, so the prompts are not taken once their chat has been deleted.
            let is_in_chat = continues_chat(&path.with_file_name(CHATS), session, &entries);
            store.keep(&log, &token, if is_in_chat { &[] } else { &lines })?;
        }
    }
    Ok(())
}

/// Whether a chat of another id holds these prompts. Some versions list a resumed chat's prompts under a new id.
fn continues_chat(folder: &Path, session: &str, entries: &[Value]) -> bool {
    let chats = Source::under(folder, 1, is_chat);
    let is_own = |chat: &Source| session.get(..8).is_some_and(|id| name_at(&chat.path, 0).contains(id));
    let Some(first) = entries.first().filter(|_| !chats.iter().any(is_own)) else { return false };
    let Some(typed_at) = Time::parse(first["timestamp"].string()) else { return false };
    let is_first = |message: &ParsedMessage| {
        let is_then = message.at.is_some_and(|at| at.millis().abs_diff(typed_at.millis()) < SAME_PROMPT_WITHIN);
        message.kind == Kind::User && is_then && message.text.trim() == first["message"].string().trim()
    };
    let typed = UNIX_EPOCH + Duration::from_millis(typed_at.millis().unsigned_abs().saturating_sub(SAME_PROMPT_WITHIN));
    chats.iter().filter(|chat| chat.modified >= typed).any(|chat| messages_of(&chat.path).iter().any(is_first))
}

fn messages_of(chat: &Path) -> Vec<ParsedMessage> {
    let (log, bytes) = (Log::new("", name_at(chat, 0), Role::Snapshot), read_file(chat).unwrap_or_default());
    let mut parsed = Parsed::default();
    Gemini.parse(&Document { log: &log, path: "", bytes: &bytes, modified_at: Time::default() }, &mut parsed);
    parsed.messages
}

fn is_prompt(entry: &Value) -> bool {
    let text = entry["message"].string().trim();
    let command = text.split_whitespace().next().unwrap_or_default();
    entry["type"] == "user" && entry["sessionId"].is_string() && !is_bare_command(text) && !SETTINGS.contains(&command)
}

pub fn parse_prompts(document: &Document, out: &mut Parsed) {
    out.header.start_in(document.log.hint.as_deref().unwrap_or_default());
    out.header.encoded_folder =
        Some(name_at(Path::new(document.path), 1).to_owned()).filter(|name| project::is_hash(name));
    out.each_record(document.bytes, |out, entry| {
        let text = entry["message"].string();
        let key = out.key_by_text(text);
        out.push(ParsedMessage::new(key, Kind::User, text, Time::parse(entry["timestamp"].string())));
    });
}
