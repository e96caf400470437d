use schema::{Action, Change, Kind, Time};
use serde_json::{Value, json};

use super::Codex;
use crate::test_home::TestHome;
use crate::{Parsed, Undone};

type Record = (&'static str, Value);

fn read(records: &[Record]) -> Parsed {
    let header = ("session_meta", json!({"id": "s", "cwd": "/srv/app"}));
    let line = |(n, (stream, payload)): (usize, &Record)| json!({"timestamp": format!("2026-03-02T10:00:{n:02}Z"), "type": stream, "payload": payload});
    let lines: Vec<_> = [&header].into_iter().chain(records).enumerate().map(line).collect();
    let home = TestHome::new();
    home.write_lines(".codex/sessions/rollout-2026-03-02T10-00-00-s.jsonl", &lines);
    home.read(&Codex, "s")
}

fn event(kind: &str, text: &str) -> Record {
    ("event_msg", json!({"type": kind, "message": text}))
}

fn prompt(text: &str) -> Record {
    event("user_message", text)
}

fn reply(text: &str) -> Record {
    event("agent_message", text)
}

fn item(role: &str, text: &str) -> Record {
    ("response_item", json!({"type": "message", "role": role, "content": [{"text": text}]}))
}

#[test]
fn prose_is_read_once_from_whichever_streams_have_it() {
    let (asked, said) = (|text| item("user", text), |text| item("assistant", text));
    let logs = [
        vec![asked("A"), prompt("A"), reply("a"), said("a"), asked("B"), prompt("B"), reply("b"), said("b")],
        vec![prompt("A"), asked("A"), said("a"), reply("a"), prompt("B"), asked("B"), said("b"), reply("b")],
        vec![asked("<new_notice>x</new_notice>"), asked("A"), said("a"), asked("B"), said("b")],
        vec![asked("A"), said("a"), asked("B"), prompt("B"), reply("b"), said("b")],
        vec![asked("A"), prompt("A"), reply("a"), said("a"), asked("B"), said("b")],
        vec![prompt("A"), said("a"), prompt("B"), said("b")],
    ];
    for (n, log) in logs.iter().enumerate() {
        assert_eq!(read(log).lines(), ["user: A", "assistant: a", "user: B", "assistant: b"], "log {n}");
    }
}

#[test]
fn a_goal_is_the_persons_prompt_once_unless_the_agent_set_it() {
    let goal = |objective: &str, status: &str, turn: Option<&str>| {
        let goal = json!({"objective": objective, "status": status});
        ("event_msg", json!({"type": "thread_goal_updated", "turnId": turn, "goal": goal}))
    };
    let session = read(&[
        goal("Port it", "active", None),
        item("user", "<codex_internal_context source=\"goal\">Go on.</codex_internal_context>"),
        reply("Ported."),
        goal("Port it", "paused", None),
        goal("Tidy up", "active", Some("turn")),
        goal("Tidy up", "paused", None),
    ]);
    assert_eq!(session.texts(Kind::User), ["Port it"]);
}

#[test]
fn the_request_follows_either_heading_but_a_persons_own_markdown_stays_whole() {
    let own = "Fix the template, which says\n## My request:\ntwice";
    let session = read(&[
        prompt("# Files mentioned by the user:\n\n## My request:\nCrop it"),
        prompt("# Diff comments:\n## My request for Codex:\nFix these"),
        prompt(own),
    ]);
    assert_eq!(session.texts(Kind::User), ["Crop it", "Fix these", own]);
}

#[test]
fn a_reply_to_a_question_is_an_answer_and_words_beside_it_are_a_prompt() {
    let replies = json!([{"question": "Which port?", "answer": "8080"}]);
    let session = read(&[prompt(&format!(
        "<send_user_message_question_reply>{replies}</send_user_message_question_reply>\nHurry"
    ))]);
    assert_eq!(session.lines(), ["tool_result: Which port? → 8080", "user: Hurry"]);
    assert_eq!(session.actions(), [Action::Answer { question: "Which port?".into(), answer: "8080".into() }]);
}

#[test]
fn a_rollback_counts_the_turns_that_still_stand() {
    let back = |turns: u32| ("event_msg", json!({"type": "thread_rolled_back", "num_turns": turns}));
    let session = read(&[prompt("A"), prompt("B"), prompt("C"), back(1), prompt("D"), back(2)]);
    let undone: Vec<_> = session.rewinds.iter().map(|rewind| rewind.undone.clone()).collect();
    assert_eq!(undone, [2, 1].map(|n| Undone::From(session.messages[n].key.clone())));
}

#[test]
fn imported_turns_get_their_own_time_and_their_calls_back() {
    let begin = |id: &str| ("event_msg", json!({"type": "task_started", "turn_id": id, "started_at": 1_700_000_000}));
    let session = read(&[
        begin("external-import-turn-1"),
        prompt("Add a flag"),
        item("user", "Add a flag"),
        reply("I'll edit it.\n\n[external_agent_tool_call: Edit]\nfile: /srv/app/a.py\n[/external_agent_tool_call]"),
        reply("[external_agent_tool_result: error]\nno match\n[/external_agent_tool_result]"),
        prompt("<task-notification>done</task-notification>"),
        reply("<EXTERNAL SESSION IMPORTED>"),
        begin("own"),
        prompt("Go on"),
    ]);
    assert_eq!(
        (session.texts(Kind::User), session.texts(Kind::Assistant)),
        (vec!["Add a flag", "Go on"], vec!["I'll edit it."])
    );
    assert_eq!(
        session.actions(),
        [Action::Edit { path: "/srv/app/a.py".into(), change: Change::Changed }, Action::Failed]
    );
    assert_eq!(session.messages[2].call, session.messages[3].call);
    assert_eq!(session.messages[0].at, Time::from_seconds(1.7e9));
    assert_eq!(session.messages.last().unwrap().at, Time::parse("2026-03-02T10:00:09Z"));
    assert_eq!(session.header.import.unwrap().prompts.len(), 1);
}

#[test]
fn prose_in_an_unknown_shape_is_counted() {
    let session = read(&[
        ("event_msg", json!({"type": "user_message", "words": "Hi"})),
        ("event_msg", json!({"type": "item_completed", "item": {"type": "Utterance", "text": "Hello"}})),
    ]);
    assert_eq!(Vec::from_iter(session.unknown.keys()), ["item Utterance", "user_message with no text"]);
}
