use schema::{Action, Kind, Relation};
use serde_json::{Value, json};

use super::Qwen;
use crate::test_home::TestHome;
use crate::{Parsed, Rewind, Undone};

fn read(records: &[Value]) -> Parsed {
    let home = TestHome::new();
    home.write_lines(".qwen/projects/-srv-app/chats/archive/s.jsonl", records);
    home.read(&Qwen, "s")
}

fn user(uuid: &str, provenance: &str, texts: &[&str]) -> Value {
    let parts: Vec<_> = texts.iter().map(|text| json!({"text": text})).collect();
    json!({"type": "user", "uuid": uuid, "cwd": "/srv/app", "provenance": provenance, "message": {"parts": parts}})
}

fn system(subtype: &str, payload: Value) -> Value {
    json!({"type": "system", "uuid": subtype, "subtype": subtype, "systemPayload": payload})
}

fn shell_result(id: &str, response: Value, details: Value) -> Value {
    let part = json!({"functionResponse": {"id": id, "name": "run_shell_command", "response": response}});
    json!({"type": "tool_result", "message": {"parts": [part]}, "toolCallResult": details})
}

#[test]
fn only_prompts_and_goals_are_the_persons() {
    let goal =
        |cause| system("goal_state", json!({"cause": cause, "snapshot": {"goal": {"objective": "Pass the tests"}}}));
    let session = read(&[
        user("a", "real_user", &["Read @a.md", "\n--- Content from referenced files ---", "Never use tabs"]),
        goal("create"),
        user("b", "goal_runtime", &["Continue working"]),
        goal("turn_finished"),
    ]);
    assert_eq!(session.texts(Kind::User), ["Read @a.md", "Pass the tests"]);
    assert_eq!(session.texts(Kind::Injected).len(), 2);
}

#[test]
fn a_rewind_begins_at_the_prompt_that_has_its_parent() {
    let mut records = [user("a", "real_user", &["One"]), user("b", "real_user", &["Two"]), system("rewind", json!({}))];
    records[1..].iter_mut().for_each(|record| record["parentUuid"] = "reply".into());
    assert_eq!(read(&records).rewinds, [Rewind { key: "rewind".into(), undone: Undone::From("b".into()) }]);
}

#[test]
fn commands_end_as_the_log_tells() {
    let notice = "<task-notification>\n<task-id>bg_1</task-id>\n<kind>shell</kind>\n<result>exited with code 1</result>\n\
        <output-tail truncated=\"false\">1 &lt; 2</output-tail>\n</task-notification>";
    let session = read(&[
        shell_result("a", json!({"error": "Output: Exit Code: 0\nExit Code: 2\nSignal: (none)"}), json!({})),
        shell_result("b", json!({"error": "Command timed out"}), json!({"resultDisplay": {"exitCode": null}})),
        shell_result("c", json!({"error": "[Operation Cancelled]"}), json!({"status": "cancelled"})),
        shell_result("d", json!({"output": "Background shell started.\nid: bg_1\npid: 7"}), json!({})),
        user("e", "system", &[notice]),
    ]);
    let handle = || "bg_1".to_owned();
    let ended = [Action::Exit(2), Action::Failed, Action::Rejected(None)];
    assert_eq!(
        session.outcomes(),
        [ended, [Action::Running(handle()), Action::Poll(handle()), Action::Exit(1)]].concat()
    );
    assert_eq!(session.messages[4].text, "1 < 2");
}

#[test]
fn a_call_through_the_bridge_has_its_own_name() {
    let call = json!({"id": "c", "name": "tool_call", "args": {"name": "mcp__wiki__find", "arguments": {}}});
    let session = read(&[json!({"type": "assistant", "message": {"parts": [{"functionCall": call}]}})]);
    assert_eq!(session.messages[0].tool.as_deref(), Some("mcp__wiki__find"));
}

#[test]
fn cd_moves_the_later_work() {
    let mut moved = system("slash_command", json!({"rawCommand": "/cd ../site"}));
    moved["cwd"] = "/srv/site".into();
    let header = read(&[user("a", "real_user", &["One"]), moved]).header;
    assert_eq!((header.cwd.as_deref(), header.moved_to.as_deref()), (Some("/srv/app"), Some("/srv/site")));
}

#[test]
fn a_subagent_has_a_parent_and_no_person() {
    let home = TestHome::new();
    let record =
        json!({"type": "user", "sessionId": "s", "isSidechain": true, "message": {"parts": [{"text": "Count"}]}});
    home.write_lines(".qwen/projects/-srv-app/subagents/s/agent-a.jsonl", &[record]);
    let subagent = home.read(&Qwen, "s/agent-a");
    assert_eq!(subagent.lines(), ["injected: Count"]);
    assert_eq!((subagent.header.relation, subagent.header.parent.as_deref()), (Some(Relation::Subagent), Some("s")));
}
