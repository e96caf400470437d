use schema::{Action, Kind, Relation};
use serde_json::{Value, json};

use super::Cline;
use crate::Parsed;
use crate::test_home::TestHome;

const FOLDER: &str = ".cline/data/sessions/s";

fn read(messages: Value) -> Parsed {
    let home = TestHome::new();
    home.write(&format!("{FOLDER}/s.messages.json"), json!({"messages": messages}));
    home.read(&Cline, "s")
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": [{"type": "text", "text": text}]})
}

fn exchange(tool: &str, input: Value, content: Value, is_error: bool) -> Parsed {
    read(json!([
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": tool, "input": input}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": content, "is_error": is_error}]},
    ]))
}

#[test]
fn reminders_and_notices_are_not_the_persons() {
    let mut hook = user("<hook_context>Go on</hook_context>");
    hook["metadata"] = json!({"userRunSpan": 0});
    let typed = user("<user_input mode=\"act\"><mode_notice>Switched</mode_notice>Fix <b>it</b></user_input>");
    let session = read(json!([typed, user("[SYSTEM] Not complete"), hook]));
    assert_eq!(session.texts(Kind::User), ["Fix <b>it</b>"]);
    assert_eq!(session.texts(Kind::Injected).len(), 3);
}

#[test]
fn each_command_of_a_call_has_its_own_outcome() {
    let input = json!({"commands": ["make", {"command": "echo", "args": ["hi"]}, "sleep 99"]});
    let results = json!([
        {"result": "no rule", "error": "Command exited with code 2", "success": false},
        {"result": "hi", "success": true},
        {"result": "", "error": "Command timed out", "success": false},
    ]);
    let session = exchange("run_commands", input.clone(), results, false);
    assert_eq!(session.texts(Kind::ToolCall), ["make", "echo hi", "sleep 99"]);
    assert_eq!(session.outcomes(), [Action::Exit(2), Action::Exit(0), Action::Failed]);
    let refused = exchange("run_commands", input, json!({"error": "Tool \"run_commands\" was denied by user"}), true);
    assert_eq!(refused.outcomes(), vec![Action::Rejected(None); 3]);
}

#[test]
fn a_failed_edit_tells_so_only_inside_a_string() {
    let result = json!({"result": "", "error": "text not found", "success": false}).to_string();
    let session = exchange("editor", json!({"path": "a", "old_text": "x", "new_text": "y"}), result.into(), false);
    assert_eq!((session.outcomes(), session.texts(Kind::ToolResult)), (vec![Action::Failed], vec!["text not found"]));
}

#[test]
fn a_servers_answer_is_its_text() {
    let answer = json!({"content": [{"type": "text", "text": "Found"}]}).to_string();
    assert_eq!(exchange("wiki__find", json!({}), answer.into(), false).texts(Kind::ToolResult), ["Found"]);
}

#[test]
fn the_final_answer_is_a_reply() {
    let session = exchange("submit_and_exit", json!({"summary": "All done"}), "Recorded: All done".into(), false);
    assert_eq!(session.lines(), ["assistant: All done"]);
}

#[test]
fn the_folder_also_holds_subagents_a_summary_and_the_parent() {
    let home = TestHome::new();
    home.write(&format!("{FOLDER}/agent_1.messages.json"), json!({"messages": [user("Count")]}));
    let summary = json!({"metadata": {"kind": "compaction_summary", "summary": "So far"}});
    home.write(&format!("{FOLDER}/s.compaction.json"), json!({"messages": [summary, user("A copy")]}));
    home.write(&format!("{FOLDER}/s.json"), json!({"metadata": {"fork": {"forkedFromSessionId": "p"}}}));
    let session = home.read(&Cline, "s");
    assert_eq!(session.lines(), ["injected: Count", "summary: So far"]);
    assert_eq!(session.messages[0].subagent.as_deref(), Some("agent_1"));
    assert_eq!((session.header.relation, session.header.parent.as_deref()), (Some(Relation::Fork), Some("p")));
}

#[test]
fn the_extensions_earlier_tasks_are_read() {
    let home = TestHome::new();
    let task = ".vscode-server/data/User/globalStorage/saoudrizwan.claude-dev/tasks/t/api_conversation_history.json";
    home.write(task, json!([user("<task>\nAdd paging\n</task>")]));
    assert_eq!(home.read(&Cline, "t").lines(), ["user: Add paging"]);
}
