use std::collections::{BTreeSet, HashMap};

use schema::{Action, Kind, Relation, Role, Time, TitleSource};
use serde_json::{Value, json};

use super::Cursor;
use crate::test_home::TestHome;
use crate::{Adapter, Log, Store};

const GLOBAL: &str = ".config/Cursor/User/globalStorage/state.vscdb";
const CLI: &str = ".cursor/chats/tides/cli-metres/store.db";
const TRANSCRIPTS: &str = ".cursor/projects/home-dev-projects-tide-table/agent-transcripts";
const PROJECT: Option<&str> = Some("/home/dev/projects/tide-table");

fn with_fixtures(fixtures: &[&str]) -> TestHome {
    let home = TestHome::new();
    fixtures.iter().for_each(|path| home.fixture(path));
    home
}

fn editor() -> TestHome {
    let workspace = ".config/Cursor/User/workspaceStorage/tides";
    with_fixtures(&[GLOBAL, &format!("{workspace}/state.vscdb"), &format!("{workspace}/workspace.json")])
}

/// Writes a bubble of the editor's main chat in place, keeping the rowid of one that exists.
fn upsert(home: &TestHome, id: &str, bubble: Value) {
    let insert = format!("INSERT INTO cursorDiskKV VALUES ('bubbleId:editor-midnight:{id}', '{bubble}')");
    home.database(GLOBAL, &format!("{insert} ON CONFLICT (key) DO UPDATE SET value = excluded.value"));
}

/// Remembers tokens from one pass over the editor's database to the next.
#[derive(Default)]
struct Passes {
    tokens: HashMap<String, String>,
    changed: Vec<String>,
}

impl Passes {
    fn changed(&mut self, home: &TestHome) -> Vec<String> {
        Cursor.read_store(&home.path(GLOBAL), self).unwrap();
        std::mem::take(&mut self.changed)
    }
}

impl Store for Passes {
    fn wants(&mut self, log: &Log, token: &str) -> bool {
        self.tokens.get(&log.session).is_none_or(|kept| kept != token)
    }

    fn keep(&mut self, log: &Log, token: &str, _lines: &[u8]) -> anyhow::Result<()> {
        self.tokens.insert(log.session.clone(), token.to_owned());
        self.changed.push(log.session.clone());
        Ok(())
    }
}

#[test]
fn every_platform_and_moved_folder_is_searched() {
    let mut home = TestHome::new();
    let files = [
        GLOBAL,
        "Library/Application Support/Cursor/User/globalStorage/state.vscdb",
        "AppData/Roaming/Cursor/User/workspaceStorage/w/state.vscdb",
        ".cursor/acp-sessions/id/store.db",
        "xdg/cursor/chats/folder/id/store.db",
        "config/chats/folder/id/store.db",
        "data/projects/slug/agent-transcripts/id/subagents/child.jsonl",
    ];
    files.iter().chain(&["data/projects/slug/terminals/1.txt"]).for_each(|file| home.write(file, ""));
    let moves = [("XDG_CONFIG_HOME", "xdg"), ("CURSOR_CONFIG_DIR", "config"), ("CURSOR_DATA_DIR", "data")];
    home.home = moves.iter().fold(home.home.clone(), |moved, (name, to)| moved.with(name, home.path(to)));
    let found: BTreeSet<_> = home.sources(&Cursor).into_iter().map(|source| source.path).collect();
    assert_eq!(found, files.map(|file| home.path(file)).into());
}

#[test]
fn an_editor_chat_follows_its_headers_and_holds_no_credential() {
    let home = editor();
    let chat = home.read(&Cursor, "editor-midnight");
    assert_eq!((chat.messages[0].kind, chat.header.cwd.as_deref()), (Kind::User, PROJECT));
    let edit = "/home/dev/projects/tide-table/tides/days.py\n-    return tide.at.date()\n\
                +    return tide.at.astimezone(tide.zone).date()";
    let todos = "todo_write\n[ ] Handle the change to summer time";
    assert_eq!(chat.texts(Kind::ToolCall)[1..], [edit, "pytest -q", todos]);
    assert_eq!(chat.outcomes(), [Action::Exit(0)]);
    assert!(!home.log(&Cursor, "editor-midnight").text.contains("never-archived"));

    let subagent = home.read(&Cursor, "editor-search");
    assert_eq!(
        (subagent.header.parent.as_deref(), subagent.messages[0].kind),
        (Some("editor-midnight"), Kind::Injected)
    );
}

#[test]
fn older_layouts_take_their_folder_from_the_workspace() {
    let home = editor();
    let (inline, tab) = (home.read(&Cursor, "inline-stations"), home.read(&Cursor, "tab-datum"));
    assert_eq!((inline.header.cwd.as_deref(), inline.texts(Kind::ToolResult)), (PROJECT, vec!["41 stations.csv"]));
    assert_eq!(inline.messages.last().unwrap().at, Time::from_millis(1_739_180_004_000));
    assert_eq!((tab.header.cwd.as_deref(), tab.texts(Kind::User)), (PROJECT, vec!["What is chart datum?"]));
}

#[test]
fn a_chat_with_undated_messages_is_dated_by_its_own_row() {
    let home = editor();
    let last_time = |id| home.read(&Cursor, id).messages.last().unwrap().at;
    assert_eq!(last_time("editor-search"), Time::from_millis(1_788_253_206_000));
    assert_eq!(last_time("tab-datum").unwrap().to_string()[..4], *"2024");
}

#[test]
fn a_subagent_with_no_folder_takes_its_parents() {
    let home = editor();
    let without = "json_remove(value, '$.workspaceIdentifier')";
    home.database(
        GLOBAL,
        &format!("UPDATE cursorDiskKV SET value = {without} WHERE key = 'composerData:editor-search'"),
    );
    assert_eq!(home.read(&Cursor, "editor-search").header.cwd.as_deref(), PROJECT);
}

#[test]
fn rows_that_change_in_place_are_noticed() {
    let home = editor();
    let mut passes = Passes::default();
    assert_eq!(passes.changed(&home), ["editor-search", "editor-midnight", "inline-stations"]);
    let call = |status| json!({"type": 2, "toolFormerData": {"name": "run_terminal_cmd", "status": status}});
    let steps = [
        ("run", call("loading")),
        ("stream", json!({"type": 2, "text": "It"})),
        ("run", call("error")),
        ("stream", json!({"type": 2, "text": "It failed."})),
        ("run", json!({"type": 2, "toolFormerData": {"name": "run_terminal_cmd", "status": "error", "error": "x"}})),
    ];
    for (id, bubble) in steps {
        upsert(&home, id, bubble);
        assert_eq!(passes.changed(&home), ["editor-midnight"]);
        assert!(passes.changed(&home).is_empty());
    }
    let chat = home.read(&Cursor, "editor-midnight");
    assert_eq!((chat.outcomes().pop(), chat.texts(Kind::Assistant).pop()), (Some(Action::Failed), Some("It failed.")));
}

#[test]
fn a_rewound_message_keeps_its_place_and_a_damaged_one_is_reported() {
    let home = editor();
    upsert(&home, "rewound", json!({"type": 2, "text": "Rewound.", "createdAt": "2026-09-01T09:00:01Z"}));
    upsert(&home, "damaged", json!([1]));
    let chat = home.read(&Cursor, "editor-midnight");
    assert_eq!((chat.messages[1].text.as_str(), chat.problems.len()), ("Rewound.", 1));
}

#[test]
fn a_chat_whose_messages_were_wiped_does_not_outrank_its_transcript() {
    let home = editor();
    home.database(GLOBAL, "DELETE FROM cursorDiskKV WHERE key GLOB 'bubbleId:editor-midnight:*'");
    assert_eq!(home.log(&Cursor, "editor-midnight").log.role, Role::Supplement);
    assert_eq!(home.read(&Cursor, "editor-midnight").problems.len(), 1);
}

#[test]
fn a_compacted_cli_chat_has_each_message_once() {
    let home = with_fixtures(&[CLI, ".cursor/chats/tides/cli-metres/meta.json"]);
    let chat = home.read(&Cursor, "cli-metres");
    assert_eq!(chat.header.title, Some((TitleSource::Tool, "Heights in metres".to_owned())));
    assert_eq!(chat.texts(Kind::User), ["Show heights in metres."]);
    assert_eq!(chat.messages[1].at, Time::parse("2026-09-02T09:00:00Z"));
    assert_eq!(chat.texts(Kind::Summary), ["The formatter now uses metres."]);
    assert_eq!(chat.texts(Kind::Assistant), ["Heights are in metres. One test still expects feet."]);
    assert_eq!((chat.texts(Kind::ToolCall).len(), chat.outcomes()), (2, vec![Action::Exit(1)]));
    assert!(!home.log(&Cursor, "cli-metres").text.contains("never-archived"));
}

#[test]
fn a_cli_chat_in_an_unknown_form_is_an_error() {
    let home = TestHome::new();
    home.fixture(CLI);
    home.database(CLI, "UPDATE blobs SET data = x'ff00' WHERE CAST(data AS TEXT) GLOB '{*'");
    assert!(home.kept(&Cursor).is_err());
}

#[test]
fn transcripts_drop_a_replayed_prompt_and_know_their_subagents() {
    let files = ["export-csv/export-csv.jsonl", "export-csv/subagents/export-columns.jsonl", "plain-moon.txt"];
    let home = with_fixtures(&files.map(|file| format!("{TRANSCRIPTS}/{file}")).each_ref().map(String::as_str));
    let [chat, subagent, plain] = ["export-csv", "export-columns", "plain-moon"].map(|id| home.read(&Cursor, id));
    assert_eq!((chat.header.cwd.as_deref(), chat.texts(Kind::User).len()), (PROJECT, 1));
    assert_eq!(
        chat.texts(Kind::Assistant),
        ["I'll see which columns the table has.", "The export is in tides/export.py."]
    );
    assert_eq!(subagent.header.relation, Some(Relation::Subagent));
    assert_eq!(chat.header.delegated, [subagent.header.opening.unwrap()]);
    assert_eq!(plain.texts(Kind::Assistant), ["I'll compute it from the date.", "Each day now has its phase."]);
}

#[test]
fn a_person_may_repeat_a_prompt_and_mcp_calls_end_with_their_name() {
    let home = TestHome::new();
    let prompt = json!({"role": "user", "message": {"content": "<user_query>go on</user_query>"}});
    let input = json!({"namespace": "memory", "toolName": "get_context"});
    let parts =
        json!([{"type": "tool_use", "name": "CallDynamicTool", "input": input}, {"type": "text", "text": "Done."}]);
    let reply = json!({"role": "assistant", "message": {"content": parts}});
    home.write(&format!("{TRANSCRIPTS}/twice.jsonl"), format!("{prompt}\n{reply}\n").repeat(2));
    let chat = home.read(&Cursor, "twice");
    assert_eq!((chat.messages.len(), chat.messages[1].tool.as_deref()), (6, Some("mcp__memory__get_context")));
}

#[test]
fn notices_and_reasoning_are_neither_prompts_nor_replies() {
    let home = editor();
    upsert(&home, "woken", json!({"type": 1, "text": "A task ended.", "isSimulatedMsg": true}));
    assert_eq!(home.read(&Cursor, "editor-midnight").texts(Kind::Injected), ["A task ended."]);
    let notice = "<system_notification>done</system_notification>\n<user_query>";
    let text = format!(
        "user:\n{notice}Tell the user about it.</user_query>\n\nuser:\n{notice}\nShip it\n</user_query>\n\n\
         assistant:\n<think>\nFirst\n[Tool call] Nothing\n</think>\nOn it.\n[Tool call] Shell\n  command: ls\n\
         <think>\nSecond\n</think>\nShipped.\n"
    );
    home.write(&format!("{TRANSCRIPTS}/plain.txt"), text);
    let chat = home.read(&Cursor, "plain");
    assert_eq!((chat.texts(Kind::User), chat.texts(Kind::ToolCall)), (vec!["Ship it"], vec!["ls"]));
    assert_eq!(chat.texts(Kind::Reasoning), ["First\n[Tool call] Nothing", "Second"]);
    assert_eq!(chat.texts(Kind::Assistant), ["On it.", "Shipped."]);
}

#[test]
fn a_moved_chat_shares_a_fork_key_with_its_copy_alone() {
    let home = TestHome::new();
    let input = json!({"server": "app", "toolName": "move_agent_to_root", "arguments": {"rootPath": "/srv/b"}});
    let call = json!({"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "CallMcpTool", "input": input}]}});
    let keys = [("a", "Fix it"), ("b", "Fix it"), ("c", "Test it")].map(|(id, prompt)| {
        let prompt = json!({"role": "user", "message": {"content": prompt}});
        home.write_lines(&format!("{TRANSCRIPTS}/{id}.jsonl"), &[prompt, call.clone()]);
        home.read(&Cursor, id).header.fork_keys
    });
    assert!(keys[0] == keys[1] && keys[0] != keys[2], "{keys:?}");
}
