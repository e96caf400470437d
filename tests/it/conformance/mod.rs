//! What must hold for every tool. A tool is covered once it is in `adapters::ALL` and has logs in `fixtures/home`.

mod changes;
mod live;
mod platforms;
mod rewinds;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use adapters::Home;
use serde_json::Value;

use crate::support::{World, field, files_under, items};

/// Fixtures put this wherever the real store has a credential.
const CREDENTIAL: &str = "never-archived";

fn tools() -> impl Iterator<Item = &'static str> {
    adapters::ALL.iter().map(|adapter| adapter.id())
}

/// The fixtures, with the same file times in every world: some logs are dated by nothing else.
fn fixtures() -> World {
    let world = World::with_fixtures();
    files_under(&world.home).iter().for_each(|file| backdate(file));
    world
}

fn backdate(file: &Path) {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_790_000_000);
    File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
}

/// The files that the adapters take for logs, sorted.
fn sources(world: &World) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for adapter in adapters::ALL {
        let roots = adapter.roots(&Home::at(&world.home));
        found.extend(roots.iter().flat_map(|root| adapter.discover(root)).map(|source| source.path));
    }
    found.sort();
    found
}

/// Each kept block's log and plain bytes. After one sync, no block is a delta of another.
fn kept_blocks(world: &World) -> Vec<(String, String)> {
    let archive = rusqlite::Connection::open(world.data.join("archive.db")).unwrap();
    let mut query = archive.prepare("SELECT path, data FROM blocks JOIN logs ON logs.id = log").unwrap();
    let blocks = query.query_map([], |row| <(String, Vec<u8>)>::try_from(row)).unwrap().map(Result::unwrap);
    let unpack = |packed: &[u8]| String::from_utf8_lossy(&zstd::decode_all(packed).unwrap()).into_owned();
    blocks.map(|(path, packed)| (path, unpack(&packed))).collect()
}

#[track_caller]
fn assert_same(got: &[Value], want: &[Value]) {
    assert_eq!(got.len(), want.len());
    for (got, want) in got.iter().zip(want) {
        assert!(got == want, "got {got:#}\nwant {want:#}");
    }
}

#[test]
fn every_tool_gives_a_whole_conversation_and_its_events() {
    let all = fixtures().everything();
    for tool in tools() {
        let sessions: Vec<_> = all.iter().filter(|shown| shown["session"]["tool"] == tool).collect();
        let has = |list: &str, kind: &str| sessions.iter().any(|shown| field(&shown[list], "kind").contains(&kind));
        for kind in ["user", "assistant", "tool_call", "tool_result"] {
            assert!(has("messages", kind), "{tool}'s fixtures give no {kind} message");
        }
        for kind in ["command", "file_change", "test_result"] {
            assert!(has("events", kind), "{tool}'s fixtures give no {kind} event");
        }
        // Codex's one session continues a goal that was set in Claude Code.
        assert_eq!(has("events", "goal"), tool != "codex", "{tool}");
    }
    all.iter().for_each(assert_well_formed);
}

fn assert_well_formed(shown: &Value) {
    let (session, messages) = (&shown["session"], &shown["messages"]);
    assert!(session["cwd"].as_str().is_some_and(|cwd| cwd.starts_with("/home/dev/")), "{session}");
    assert_ne!(session["title"], "Untitled", "{session}");
    assert!(session["started_at"].as_str() <= session["updated_at"].as_str(), "{session}");
    assert!(session["relation"] != "subagent" || session["prompts"] == 0, "no person writes to a subagent: {session}");
    assert_eq!(HashSet::<&str>::from_iter(field(messages, "id")).len(), items(messages).len(), "{session}");
    let mut calls = HashSet::new();
    for message in items(messages) {
        match (message["kind"].as_str(), message["call"].as_str()) {
            (Some("tool_call"), Some(call)) => assert!(calls.insert(call), "{session} repeats {message}"),
            (Some("tool_result"), Some(call)) => assert!(calls.contains(call), "{session} has no call for {message}"),
            (Some("user"), _) => assert!(!message["text"].as_str().unwrap().starts_with('<'), "not typed: {message}"),
            _ => {}
        }
    }
}

#[test]
fn every_tools_fixtures_are_understood_whole() {
    let world = fixtures();
    assert_eq!(world.json(&["sync"])["warnings"], Value::Array(Vec::new()));
    for tool in items(&world.json(&["status"])["tools"]) {
        assert_eq!(tool["state"], "ok", "{tool}");
        assert!(items(&tool["unreadable"]).is_empty() && items(&tool["damaged"]).is_empty(), "{tool}");
        assert!(tool["unknown_types"].as_object().unwrap().is_empty(), "{tool}");
    }
}

#[test]
fn every_sessions_first_prompt_is_found_once() {
    let world = fixtures();
    for session in world.sessions().iter().filter(|session| session["prompts"] != 0) {
        let shown = world.json(&["show", "--no-sync", session["id"].as_str().unwrap()]);
        let prompt = items(&shown["messages"]).iter().find(|message| message["kind"] == "user").unwrap();
        let phrase = format!("\"{}\"", prompt["text"].as_str().unwrap().replace('"', " "));
        let found = world.json(&["search", "--no-sync", &phrase]);
        let hits = items(&found["results"]).iter().flat_map(|result| items(&result["hits"]));
        let prompts: Vec<_> = hits.filter(|hit| hit["kind"] == "user").map(|hit| &hit["message"]).collect();
        assert_eq!(prompts, [&prompt["id"]], "{session}");
    }
}

#[test]
fn logs_are_only_read_and_only_once() {
    let world = fixtures();
    let contents = || files_under(&world.home).into_iter().map(|file| (fs::read(&file).unwrap(), file));
    let before: Vec<_> = contents().collect();
    world.run(&["sync"]);
    assert!(contents().eq(before.clone()), "a sync changed the logs");
    assert_eq!(world.json(&["sync"])["bytes_read"], 0);
    for (bytes, file) in before {
        fs::write(file, bytes).unwrap();
    }
    let rewritten = world.json(&["sync"]);
    assert_eq!((&rewritten["bytes_read"], &rewritten["messages_added"]), (&0.into(), &0.into()));
}

#[test]
fn sessions_outlive_their_logs_and_a_reindex() {
    let world = fixtures();
    let before = serde_json::to_string(&world.everything()).unwrap();
    world.lose_logs();
    world.run(&["sync"]);
    world.run(&["reindex"]);
    let want: Vec<Value> =
        serde_json::from_str(&before.replace(r#""source":"present""#, r#""source":"deleted""#)).unwrap();
    assert_same(&world.everything(), &want);
}

#[test]
fn logs_that_arrive_one_by_one_and_half_written_give_the_same() {
    let world = fixtures();
    let logs: Vec<_> = sources(&world).into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    logs.iter().for_each(|(_, file)| fs::remove_file(file).unwrap());
    for (bytes, file) in logs.iter().rev() {
        let grows = file.extension().is_some_and(|extension| extension == "jsonl");
        for end in [bytes.len() / 2, bytes.len()].into_iter().skip(usize::from(!grows)) {
            fs::write(file, &bytes[..end]).unwrap();
            backdate(file);
            assert!(items(&world.json(&["sync"])["warnings"]).is_empty(), "{}", file.display());
        }
    }
    assert_same(&world.everything(), &fixtures().everything());
}

#[test]
fn no_credential_is_archived() {
    let world = fixtures();
    let hexadecimal: String = CREDENTIAL.bytes().map(|byte| format!("{byte:02x}")).collect();
    let holds_it = |text: &str| text.contains(CREDENTIAL) || text.to_lowercase().contains(&hexadecimal);
    let file_holds_it = |file: &&PathBuf| holds_it(&String::from_utf8_lossy(&fs::read(file).unwrap()));
    assert!(sources(&world).iter().filter(file_holds_it).count() >= 5, "the fixtures have lost their credentials");
    world.run(&["sync"]);
    assert_eq!(files_under(&world.data).iter().find(file_holds_it), None);
    assert_eq!(kept_blocks(&world).iter().find(|(_, text)| holds_it(text)), None);
}

#[test]
fn nothing_of_an_excluded_project_is_archived() {
    let world = fixtures();
    world.configure("exclude = ['/home/dev/projects']");
    assert_eq!(world.sessions(), Vec::<Value>::new());
    assert_eq!(kept_blocks(&world), []);
}

#[test]
fn a_store_in_an_unknown_format_is_unreadable_and_never_empty() {
    for content in
        ["{\"type\":\"from_the_future\",\"sessionId\":\"one\",\"words\":\"Hello\"}\n", "not \0 JSON\nat all\n"]
    {
        let world = fixtures();
        sources(&world).iter().for_each(|file| fs::write(file, content.repeat(20)).unwrap());
        for tool in items(&world.json(&["status"])["tools"]) {
            assert!(tool["state"] != "empty" && !items(&tool["unreadable"]).is_empty(), "{content}: {tool:#}");
        }
    }
}
