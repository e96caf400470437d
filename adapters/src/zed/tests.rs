use schema::{Action, Change};
use serde_json::{Value, json};

use super::Zed;
use crate::Parsed;
use crate::test_home::TestHome;

/// From a table that has only its first columns.
fn read_data(data: &[u8]) -> Parsed {
    let home = TestHome::new();
    let db = home.database(
        "AppData/Local/Zed/threads/threads.db",
        "CREATE TABLE threads (id, summary, updated_at, data_type, data)",
    );
    db.execute("INSERT INTO threads VALUES ('s', 'New Thread', '2026-03-02T10:00:00+00:00', 'zstd', ?)", [data])
        .unwrap();
    home.read(&Zed, "s")
}

fn read(messages: Value) -> Parsed {
    let snapshot = json!({"worktree_snapshots": [{"worktree_path": "/srv/app"}]});
    let thread = json!({"messages": messages, "initial_project_snapshot": snapshot});
    read_data(&zstd::encode_all(thread.to_string().as_bytes(), 3).unwrap())
}

fn actions(tool: &str, input: Value, result: Value) -> Vec<Action> {
    let call = json!({"ToolUse": {"id": "c", "name": tool, "input": {"type": "json", "value": input}}});
    read(json!([{"Agent": {"content": [call], "tool_results": {"c": result}}}])).actions()
}

#[test]
fn both_formats_give_the_same_keys() {
    let first = read(json!([
        {"role": "user", "segments": [{"type": "text", "text": "Fix it"}]},
        {"role": "assistant", "segments": [{"type": "thinking", "text": "Hm"}, {"type": "text", "text": "Done"}]},
    ]));
    let second = read(json!([
        {"User": {"id": "new", "content": [{"Text": "Fix it"}]}},
        "Resume",
        {"Agent": {"content": [{"Thinking": {"text": "Hm"}}, {"Text": "Done"}]}},
    ]));
    assert_eq!(first.lines(), ["user: Fix it", "reasoning: Hm", "assistant: Done"]);
    assert_eq!((first.messages, second.header.title), (second.messages, None));
}

#[test]
fn a_mention_is_named_in_the_prompt_and_its_text_is_not_typed() {
    let mention = json!({"Mention": {"uri": {"File": {"abs_path": "/srv/app/a.md"}}, "content": "Never use tabs"}});
    let session = read(json!([{"User": {"content": [{"Text": "Read "}, mention]}}]));
    assert_eq!(session.lines(), ["user: Read @/srv/app/a.md", "injected: Never use tabs"]);
}

#[test]
fn commands_end_as_their_results_tell() {
    let end = |text| actions("terminal", json!({"command": "make"}), json!({"content": {"Text": text}})).pop().unwrap();
    assert_eq!(end("```\nCommand \"make\" failed with exit code 9.\n```"), Action::Exit(0));
    assert_eq!(end("Command \"make\" failed with exit code 2.\n\n```\nno rule\n```"), Action::Exit(2));
    assert_eq!(end("Command \"make\" timed out. No output was captured."), Action::Failed);
}

#[test]
fn an_edits_path_starts_with_its_folders_name() {
    let edited =
        actions("edit_file", json!({"path": "app/a.py"}), json!({"output": {"old_text": "a", "new_text": "b"}}));
    assert_eq!(edited, [Action::Edit { path: "/srv/app/a.py".into(), change: Change::Changed }]);
}

#[test]
fn data_that_cannot_be_unpacked_is_reported() {
    assert_eq!(read_data(b"not zstd").problems.len(), 1);
}
