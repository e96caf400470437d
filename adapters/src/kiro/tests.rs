use schema::{Action, Relation};
use serde_json::{Value, json};

use super::Kiro;
use crate::test_home::TestHome;
use crate::{Adapter, Rewind, SourceKind, Undone};

const FOLDER: &str = ".kiro/sessions/1f2e/sess_s";

fn event(id: &str, payload: Value) -> Value {
    json!({"id": id, "payload": payload})
}

#[test]
fn a_flat_transcript_tells_outcomes_inside_its_results() {
    let home = TestHome::new();
    let result = |id, status, data| json!({"kind": "toolResult", "data": {"toolUseId": id, "status": status, "content": [{"data": data}]}});
    let content = [
        result("a", "success", json!({"exit_status": "exit status: 1", "stderr": "no rule"})),
        result("b", "error", json!("")),
        result("c", "error", json!("")),
    ];
    let record =
        json!({"kind": "ToolResults", "data": {"content": content, "results": {"c": {"result": "Cancelled"}}}});
    home.write_lines(".kiro/sessions/cli/s.jsonl", &[record]);
    home.write(".kiro/sessions/cli/s.json", json!({"session_created_reason": "rewind", "parent_session_id": "p"}));
    let session = home.read(&Kiro, "s");
    assert_eq!(session.outcomes(), [Action::Exit(1), Action::Failed, Action::Rejected(None)]);
    assert_eq!((session.messages[0].text.as_str(), session.header.relation), ("no rule", Some(Relation::Fork)));
}

#[test]
fn a_sessions_folder_gives_its_events_and_its_subagents() {
    let home = TestHome::new();
    home.write(&format!("{FOLDER}/session.json"), json!({"workspacePaths": ["/srv/app"]}));
    home.write_lines(
        &format!("{FOLDER}/sub-executions/x.jsonl"),
        &[event("x1", json!({"type": "user", "content": "Count"}))],
    );
    let events = [
        event("u", json!({"type": "user", "content": "Build"})),
        event("h", json!({"type": "user", "content": "git: clean", "source": "hook"})),
        event("a", json!({"type": "assistant", "content": "Try", "_meta": {"kiro": {"streaming": true}}})),
        event("a", json!({"type": "assistant", "content": "Trying", "operationType": "Say"})),
        event(
            "c",
            json!({"type": "tool_call", "toolCallId": "1", "toolName": "execute_bash", "args": {"command": "make"}}),
        ),
        event(
            "r",
            json!({"type": "tool_result", "toolCallId": "1", "content": "Output:\nExit Code: 2", "success": true}),
        ),
        event("t", json!({"type": "tombstone", "kind": "checkpoint_revert", "effectiveFromMessageId": "u"})),
    ];
    home.write_lines(&format!("{FOLDER}/messages.jsonl"), &events);
    let session = home.read(&Kiro, "sess_s");
    let result = "tool_result: Output:\nExit Code: 2";
    assert_eq!(
        session.lines(),
        ["user: Build", "injected: git: clean", "assistant: Trying", "tool_call: make", result, "injected: Count"]
    );
    assert_eq!(session.messages[5].subagent.as_deref(), Some("x"));
    assert_eq!((session.outcomes(), session.header.cwd.as_deref()), (vec![Action::Exit(2)], Some("/srv/app")));
    assert_eq!(session.rewinds, [Rewind { key: "t".into(), undone: Undone::From("u".into()) }]);
}

#[test]
fn the_first_database_is_reported_only_if_it_holds_chats() {
    let home = TestHome::new();
    let db = home.database(".local/share/kiro-cli/data.sqlite3", "CREATE TABLE conversations_v2 (conversation_id)");
    let identify = || Kiro.identify(&home.sources(&Kiro)[0].path).unwrap();
    assert!(identify().is_none());
    db.execute_batch("INSERT INTO conversations_v2 VALUES ('c')").unwrap();
    assert!(matches!(identify(), Some(SourceKind::Unreadable(_))));
}
