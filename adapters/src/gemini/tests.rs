use schema::{Action, Kind, Relation, Role};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Gemini;
use crate::Parsed;
use crate::test_home::TestHome;

const CHATS: &str = ".gemini/tmp/app/chats";

fn message(id: &str, kind: &str, text: &str) -> Value {
    json!({"id": id, "type": kind, "content": [{"text": text}]})
}

fn shell(status: &str, output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let call = json!({"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": status, "result": result});
    json!({"id": "run", "type": "gemini", "content": "", "toolCalls": [call]})
}

fn read(records: &[Value]) -> Parsed {
    let home = TestHome::new();
    home.write_lines(&format!("{CHATS}/session-1.jsonl"), &[&[json!({"sessionId": "s"})], records].concat());
    home.read(&Gemini, "s")
}

#[test]
fn chats_are_found_at_home_in_the_sandbox_and_by_variable() {
    let mut home = TestHome::new();
    home.home = home.home.clone().with("GEMINI_CLI_HOME", home.path("moved"));
    for folder in [".gemini", ".cache/.gemini", "moved/.gemini"] {
        home.write(&format!("{folder}/tmp/app/chats/session-1.json"), "");
        home.write(&format!("{folder}/tmp/app/checkpoint-saved.json"), "");
    }
    assert_eq!(home.sources(&Gemini).len(), 3);
}

#[test]
fn what_the_cli_removes_from_its_context_stays() {
    let result_again = json!({"id": "run_response", "type": "user", "content": [{"functionResponse": {}}]});
    let session = read(&[
        message("a", "user", "<hook_context>Hint</hook_context>\n\nBuild it"),
        shell("scheduled", ""),
        shell("success", "Output: built"),
        json!({"$set": {"messages": [message("run", "gemini", ""), result_again]}}),
        json!({"$set": {"messages": [message("b", "user", "<state_snapshot>Built</state_snapshot>")]}}),
        json!({"$patch": {"removeIds": ["a"]}}),
        json!({"$rewindTo": "run"}),
    ]);
    let hint = "injected: <hook_context>Hint</hook_context>";
    assert_eq!(session.lines(), [hint, "user: Build it", "tool_call: make", "tool_result: built", "summary: Built"]);
    assert!(session.unknown.is_empty());
}

#[test]
fn a_commands_output_and_code_are_read_in_every_dialect() {
    let cases = [
        (
            "Command: make\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 2\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 9",
            Action::Exit(2),
        ),
        ("<untrusted_context>\nOutput: a\nExit Code: 2\nProcess Group PGID: 9\n</untrusted_context>", Action::Exit(2)),
        ("Output: a\nProcess Group PGID: 9", Action::Exit(0)),
        ("Output: a\nSignal: 15\nProcess Group PGID: 9", Action::Failed),
    ];
    for (report, outcome) in cases {
        let result = read(&[shell("success", report)]).messages.remove(1);
        assert_eq!((result.text.as_str(), result.actions), ("a", vec![outcome]), "{report}");
    }
}

#[test]
fn files_with_one_id_are_one_session_and_a_subagents_is_another() {
    let home = TestHome::new();
    let (first, second) = (message("a", "user", "First"), message("b", "user", "Second"));
    home.write(".gemini/tmp/app/.project_root", "/srv/app");
    home.write(&format!("{CHATS}/session-1.json"), json!({"sessionId": "s", "messages": [first]}));
    home.write_lines(&format!("{CHATS}/session-1.jsonl"), &[json!({"sessionId": "s"}), first.clone(), second]);
    home.write_lines(&format!("{CHATS}/session-2.jsonl"), &[json!({"sessionId": "s"})]);
    home.write_lines(&format!("{CHATS}/s/child.jsonl"), &[json!({"sessionId": "child"}), first]);
    let (session, child) = (home.read(&Gemini, "s"), home.read(&Gemini, "child"));
    assert_eq!(session.lines(), ["user: First", "user: Second"]);
    assert_eq!(session.header.cwd.as_deref(), Some("/srv/app"));
    assert_eq!(child.lines(), ["injected: First"]);
    assert_eq!((child.header.relation, child.header.parent.as_deref()), (Some(Relation::Subagent), Some("s")));
}

#[test]
fn the_folder_is_recovered_from_its_hash() {
    for (folder, file) in [("/srv/my café.d", "/src/a.rs"), (r"C:\code\app", r"\a.rs"), ("/srv/app", ".")] {
        let hash = json!({"$set": {"projectHash": hex::encode(Sha256::digest(folder))}});
        let session = read(&[hash, message("a", "gemini", &format!("Not /etc/hosts but {folder}{file}"))]);
        assert_eq!(session.header.cwd.as_deref(), Some(folder));
    }
}

#[test]
fn a_cut_file_is_reported() {
    let home = TestHome::new();
    home.write(&format!("{CHATS}/session-1.json"), r#"{"sessionId": "s", "messages": [{"id""#);
    assert_eq!(home.read(&Gemini, "s").problems.len(), 1);
}

#[test]
fn a_rewind_marks_its_target_and_what_followed() {
    let said = |id: &str| message(id, "user", id);
    let session = read(&[said("a"), said("b"), said("c"), json!({"$rewindTo": "b"}), said("d")]);
    assert_eq!(session.messages.iter().map(|it| it.rewound).collect::<Vec<_>>(), [false, true, true, false]);
}

#[test]
fn only_the_clis_own_system_lines_are_hidden() {
    let session = read(&[message("a", "user", "System: Please continue."), message("b", "user", "System: Debian 13")]);
    assert_eq!(session.texts(Kind::User), ["System: Debian 13"]);
}

#[test]
fn a_cut_output_is_whole_and_keeps_its_exit_code() {
    let told = "Output too large. Showing first 1 and last 1 characters. For full output see: /x/run_1.txt\n\
                Output: a\n...\nc\nExit Code: 4\nProcess Group PGID: 9";
    let mut record = shell("success", told);
    record["toolCalls"][0]["resultDisplay"] = "a\nb\nc".into();
    let result = read(&[record]).messages.remove(1);
    assert_eq!((result.text.as_str(), result.actions), ("a\nb\nc", vec![Action::Exit(4)]));
    let home = TestHome::new();
    home.write(".gemini/tmp/app/tool-outputs/session-s/run_1.txt", "");
    let log = home.log(&Gemini, "s").log;
    assert_eq!((Some(log.name), log.role), (result.side_file, Role::Attachment));
}

#[test]
fn the_list_of_inputs_gives_each_session_its_prompts() {
    let home = TestHome::new();
    let entry = |session: &str, text: &str| json!({"sessionId": session, "type": "user", "message": text});
    home.write(".gemini/tmp/app/.project_root", "/srv/app");
    home.write(
        ".gemini/tmp/app/logs.json",
        json!([entry("s", "Tune it"), entry("s", "/chat save x"), entry("t", "/quit")]),
    );
    let session = home.read(&Gemini, "s");
    assert_eq!((session.lines(), session.header.cwd.as_deref()), (vec!["user: Tune it".to_owned()], Some("/srv/app")));
    assert_eq!(home.kept(&Gemini).unwrap().len(), 1);
}
