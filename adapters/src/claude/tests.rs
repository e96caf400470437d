use schema::{Action, Kind};
use serde_json::{Value, json};

use super::ClaudeCode;
use crate::test_home::TestHome;
use crate::{Parsed, Undone};

const FOLDER: &str = ".claude/projects/-srv-app";

/// Record `n` has the id `r<n>`, follows the one before it and comes a second later, unless it says otherwise.
fn chained(records: &[Value]) -> Vec<Value> {
    let complete = |(n, record): (usize, &Value)| {
        let parent = n.checked_sub(1).map(|before| format!("r{before}"));
        let at = format!("2026-03-02T10:00:{n:02}Z");
        let mut whole = json!({"uuid": format!("r{n}"), "parentUuid": parent, "cwd": "/srv/app", "timestamp": at});
        whole.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
        whole
    };
    records.iter().enumerate().map(complete).collect()
}

fn read(records: &[Value]) -> Parsed {
    let home = TestHome::new();
    home.write_lines(&format!("{FOLDER}/s.jsonl"), &chained(records));
    home.read(&ClaudeCode, "s")
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn assistant(block: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [block]}})
}

fn reply() -> Value {
    assistant(json!({"type": "text", "text": "Done."}))
}

fn call(id: &str, name: &str, input: Value) -> Value {
    assistant(json!({"type": "tool_use", "id": id, "name": name, "input": input}))
}

fn result(id: &str, text: &str) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": text}]))
}

fn with(mut record: Value, field: &str, value: impl Into<Value>) -> Value {
    record[field] = value.into();
    record
}

fn relocated(folder: &str) -> Value {
    json!({"type": "relocated", "relocatedCwd": folder})
}

#[test]
fn a_command_that_goes_to_the_background_has_no_exit_code() {
    for opening in [
        "Command running in background with ID: k7. Output is being written to: /tmp/tasks/k7.output",
        "Command did not complete within its 120s timeout and was moved to the background (ID: k7).",
        "Command was manually backgrounded by user with ID: k7.",
        "Command was moved to the background (ID: k7).",
    ] {
        let session = read(&[call("a", "Bash", json!({"command": "make"})), result("a", opening)]);
        assert_eq!(session.outcomes(), [Action::Running("k7".into())], "{opening}");
    }
}

#[test]
fn a_tasks_notice_counts_once_and_its_output_is_followed() {
    let notice = "<task-notification>\n<task-id>k7</task-id>\n<status>failed</status>\n\
                  <summary>Background command \"echo exit code 9\" failed with exit code 2</summary>\n</task-notification>";
    let attachment = json!({"type": "queued_command", "commandMode": "task-notification", "prompt": notice});
    let session = read(&[
        call("a", "Bash", json!({"command": "make"})),
        result("a", "Command running in background with ID: k7."),
        json!({"type": "queue-operation", "operation": "remove", "content": notice}),
        json!({"type": "attachment", "attachment": attachment}),
        call("b", "Read", json!({"file_path": "/tmp/x/tasks/k7.output"})),
        result("b", "1\tno rule\n2\t[exited with code 2]\n"),
        call("c", "Bash", json!({"command": "tail /tmp/x/tasks/k7.output"})),
        result("c", "no rule"),
        user(notice.replace("k7", "a-subagent")),
    ]);
    let (poll, running) = (Action::Poll("k7".into()), Action::Running("k7".into()));
    let actions: Vec<_> = session.messages[2..].iter().map(|message| &message.actions[..]).collect();
    assert_eq!(actions[0], [poll.clone(), Action::Exit(2), running.clone()]);
    assert_eq!((actions[1], actions[2]), (&[poll.clone()][..], &[Action::Exit(2), running][..]));
    assert_eq!((actions[3].last(), actions[4]), (Some(&poll), &[][..]));
    assert_eq!(session.messages[4].text, "no rule\n[exited with code 2]\n");
    assert_eq!(session.messages[7].kind, Kind::Injected);
}

#[test]
fn an_input_with_an_earlier_prompts_parent_is_a_rewind() {
    let undone = |last: Value| {
        let session = read(&[user("One"), reply(), user("Two"), reply(), user("Three"), reply(), last]);
        session.rewinds.into_iter().map(|rewind| rewind.undone).collect::<Vec<_>>()
    };
    let from = |key: &str| [Undone::From(key.into())];
    assert_eq!(undone(with(user("Again"), "parentUuid", "r1")), from("r2"));
    assert_eq!(undone(with(user("<bash-input>ls</bash-input>"), "parentUuid", "r3")), from("r4"));
    assert_eq!(undone(with(user("Again"), "parentUuid", Value::Null)), from("r0"));
    // A late result, an editor's replay of the history, and `/clear` in version 1.
    assert_eq!(undone(with(result("a", "late"), "parentUuid", "r1")), []);
    assert_eq!(undone(with(with(user("Two"), "parentUuid", "r1"), "timestamp", "2026-03-02T10:00:02Z")), []);
    assert_eq!(undone(with(with(user("Anew"), "parentUuid", Value::Null), "version", "1.0.50")), []);
}

#[test]
fn cd_moves_the_work_and_a_worktree_does_not() {
    let moved_to = |records: &[Value]| read(&[&[user("Start")], records].concat()).header.moved_to;
    assert_eq!(moved_to(&[relocated("/srv/site")]).as_deref(), Some("/srv/site"));
    assert_eq!(moved_to(&[relocated("/srv/site"), relocated("/srv/app")]), None);
    assert_eq!(moved_to(&[relocated("/srv/app/.claude/worktrees/fix")]), None);
    let entry =
        [call("a", "EnterWorktree", json!({})), relocated("/srv/fix"), result("a", "In"), relocated("/srv/fix")];
    assert_eq!(moved_to(&entry), None);
    assert_eq!(read(&entry).header.later_folders, ["/srv/fix"]);
    let at_once = read(&[json!({"type": "attachment"}), relocated("/srv/site"), user("Start")]).header;
    assert_eq!((at_once.cwd.as_deref(), at_once.moved_to), (Some("/srv/site"), None));
    let typed = user("<command-name>/cd</command-name><command-args>/srv/site</command-args>");
    assert!(read(&[typed]).texts(Kind::User).is_empty());
}

#[test]
fn set_aside_transcripts_come_before_the_live_one() {
    let home = TestHome::new();
    for name in ["s.jsonl", "s.jsonl.superseded-17", "s.orphaned-18-ab.jsonl"] {
        home.write_lines(&format!("{FOLDER}/{name}"), &[with(user(name), "uuid", name)]);
    }
    assert_eq!(
        home.read(&ClaudeCode, "s").texts(Kind::User),
        ["s.jsonl.superseded-17", "s.orphaned-18-ab.jsonl", "s.jsonl"]
    );
}

#[test]
fn coworks_transcripts_are_read_and_its_other_files_are_not() {
    let home = TestHome::new();
    let session = "Library/Application Support/Claude/local-agent-mode-sessions/account/organization/local_1";
    home.write_lines(&format!("{session}/{FOLDER}/s.jsonl"), &chained(&[user("Sort the receipts")]));
    home.write(&format!("{session}/outputs/projects/data/rows.jsonl"), "{}");
    assert_eq!(home.sources(&ClaudeCode).len(), 1);
    assert_eq!(home.read(&ClaudeCode, "s").lines(), ["user: Sort the receipts"]);
}
