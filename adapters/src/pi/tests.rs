use schema::{Action, Kind, Relation};
use serde_json::{Value, json};

use super::Pi;
use crate::Parsed;
use crate::test_home::TestHome;

fn read(entries: &[Value]) -> Parsed {
    let home = TestHome::new();
    home.write_lines(".pi/agent/sessions/--srv-app--/2026-03-02T10-00-00-000Z_s.jsonl", entries);
    home.read(&Pi, "s")
}

fn entry(id: &str, parent: Option<&str>, message: Value) -> Value {
    json!({"type": "message", "id": id, "parentId": parent, "timestamp": "2026-03-02T10:00:00Z", "message": message})
}

fn prompt(id: &str, parent: Option<&str>) -> Value {
    entry(id, parent, json!({"role": "user", "content": id}))
}

/// As the first version of the format has them.
fn unlinked(messages: &[Value]) -> Vec<Value> {
    messages
        .iter()
        .map(|message| json!({"type": "message", "timestamp": "2026-03-02T10:00:00Z", "message": message}))
        .collect()
}

#[test]
fn only_the_branch_of_the_last_entry_stands() {
    let mut entries = vec![prompt("a", None), prompt("b", Some("a")), prompt("c", Some("a"))];
    assert_eq!(read(&entries).rewound(), ["b"]);
    entries.push(json!({"type": "branch_summary", "id": "d", "parentId": "b", "summary": "Tried c"}));
    assert_eq!(read(&entries).rewound(), ["c", "Tried c"]);
}

#[test]
fn a_lost_line_or_a_loop_rewinds_nothing() {
    assert_eq!(read(&[prompt("a", None), prompt("c", Some("lost"))]).rewound(), [""; 0]);
    assert_eq!(read(&[prompt("a", Some("b")), prompt("b", Some("a"))]).rewound(), [""; 0]);
}

#[test]
fn migrating_a_file_keeps_its_keys() {
    let keys = |entries: &[Value]| Vec::from_iter(read(entries).messages.into_iter().map(|message| message.key));
    let before = unlinked(&[json!({"role": "user", "content": "a"}), json!({"role": "user", "content": "b"})]);
    assert_eq!(keys(&before), keys(&[prompt("a", None), prompt("b", Some("a"))]));
}

#[test]
fn files_and_skills_are_not_typed() {
    let texts = [
        "<file name=\"/srv/a\">\nx\n</file>\nFix it",
        "<skill name=\"s\" location=\"l\">\ny\n</skill>\n\nGo",
        "See <file >z</file>",
    ];
    let session = read(&unlinked(&texts.map(|text| json!({"role": "user", "content": text}))));
    assert_eq!(session.texts(Kind::User), ["Fix it", "Go", "See <file >z</file>"]);
    assert_eq!(session.texts(Kind::Injected).len(), 2);
}

#[test]
fn reasoning_in_tags_is_no_reply() {
    let reply = json!({"role": "assistant", "content": [{"type": "text", "text": "<think>Hm</think>Done"}]});
    assert_eq!(read(&unlinked(&[reply])).lines(), ["reasoning: Hm", "assistant: Done"]);
}

#[test]
fn only_a_command_that_ended_has_an_exit_code() {
    let failed =
        |text| json!({"role": "toolResult", "toolCallId": text, "toolName": "bash", "content": text, "isError": true});
    let unrun = json!({"type": "toolCall", "id": "w", "name": "write", "arguments": {"path": "a"}});
    let session = read(&unlinked(&[
        failed("no rule\n\nCommand exited with code 2"),
        failed("Command exited with code 0\n\nCommand timed out after 1 seconds"),
        json!({"role": "bashExecution", "command": "ls", "output": "", "cancelled": true}),
        json!({"role": "assistant", "content": [unrun], "stopReason": "aborted"}),
    ]));
    assert_eq!(session.actions(), [Action::Exit(2), Action::Failed, Action::Run("ls".into()), Action::Failed]);
}

#[test]
fn a_fork_names_its_parent_by_a_path() {
    let header =
        read(&[json!({"type": "session", "id": "s", "parentSession": r"C:\my_logs\2026-03-01T10-00-00-000Z_p.jsonl"})])
            .header;
    assert_eq!((header.relation, header.parent.as_deref()), (Some(Relation::Fork), Some("p")));
}
