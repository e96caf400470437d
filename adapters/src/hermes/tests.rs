use rusqlite::Connection;
use schema::{Action, Kind, Relation, TodoState};
use serde_json::{Value, json};

use super::Hermes;
use crate::test_home::TestHome;

const TABLES: &str = "
    CREATE TABLE sessions (id, source, parent_session_id, model_config, started_at);
    CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id DEFAULT 's', role, content, tool_calls,
        tool_call_id, tool_name, timestamp, active DEFAULT 1, compacted DEFAULT 0);
    INSERT INTO sessions (id, source) VALUES ('s', 'cli');";

fn home() -> (TestHome, Connection) {
    let home = TestHome::new();
    let db = home.database(".hermes/state.db", TABLES);
    (home, db)
}

fn say(db: &Connection, at: f64, role: &str, content: &str) {
    db.execute("INSERT INTO messages (timestamp, role, content) VALUES (?1, ?2, ?3)", (at, role, content)).unwrap();
}

/// Every call has the same id.
fn use_tool(db: &Connection, at: f64, tool: &str, arguments: Value, result: impl ToString) {
    let calls = json!([{"id": "c", "function": {"name": tool, "arguments": arguments.to_string()}}]).to_string();
    db.execute("INSERT INTO messages (timestamp, role, tool_calls) VALUES (?1, 'assistant', ?2)", (at, calls)).unwrap();
    let sql =
        "INSERT INTO messages (timestamp, role, tool_call_id, tool_name, content) VALUES (?1, 'tool', 'c', ?2, ?3)";
    db.execute(sql, (at + 0.5, tool, result.to_string())).unwrap();
}

#[test]
fn every_platforms_home_and_its_profiles_are_found() {
    let mut home = TestHome::new();
    home.home = home.home.clone().with("HERMES_HOME", home.path("moved"));
    for folder in [".hermes", ".hermes/profiles/work", "AppData/Local/hermes", "moved", ".hermes/backups/old"] {
        home.write(&format!("{folder}/state.db"), "");
    }
    assert_eq!(home.sources(&Hermes).len(), 4);
}

#[test]
fn compactions_copies_are_dropped_and_a_real_repeat_is_not() {
    let (home, db) = home();
    say(&db, 1.0, "user", "Start");
    say(&db, 2.0, "user", "Go on");
    let before = home.kept(&Hermes).unwrap().remove(0).token;
    db.execute("UPDATE messages SET active = 0, compacted = 1", []).unwrap();
    assert_ne!(home.kept(&Hermes).unwrap()[0].token, before);
    say(&db, 1.0, "user", "Start");
    say(&db, 3.0, "assistant", "[CONTEXT COMPACTION] Note:\nHalf done\n\n--- END OF CONTEXT SUMMARY ---");
    say(&db, 3.000_001, "user", "Go on");
    say(&db, 9.0, "user", "Go on");
    let mut lines = home.read(&Hermes, "s").lines();
    lines.retain(|line| !line.starts_with("injected"));
    assert_eq!(lines, ["user: Start", "user: Go on", "summary: Half done", "user: Go on"]);
}

#[test]
fn keys_survive_rows_being_written_again() {
    let (home, db) = home();
    say(&db, 1.0, "user", "\0json:[{\"type\":\"image_url\"},{\"type\":\"text\",\"text\":\"What is this?\"}]");
    let before = home.read(&Hermes, "s");
    db.execute("UPDATE messages SET id = 7, timestamp = 5", []).unwrap();
    assert_eq!(before.lines(), ["user: What is this?"]);
    assert_eq!(home.read(&Hermes, "s").messages[0].key, before.messages[0].key);
}

#[test]
fn results_are_unwrapped_and_a_repeated_call_id_loses_nothing() {
    let (home, db) = home();
    use_tool(&db, 1.0, "terminal", json!({"command": "make"}), json!({"output": "no rule", "exit_code": 2}));
    use_tool(&db, 2.0, "terminal", json!({"command": "make"}), json!({"output": "built", "exit_code": 0}));
    let wrapped = "<untrusted_tool_result source=\"x\">\nBeware.\n\n{\"result\": \"A page\"}\n</untrusted_tool_result>";
    use_tool(&db, 3.0, "mcp__wiki__find", json!({}), wrapped);
    let session = home.read(&Hermes, "s");
    let results: Vec<_> = session.messages.iter().skip(1).step_by(2).map(|message| message.text.as_str()).collect();
    assert_eq!(results, ["no rule", "built", "A page"]);
    assert!(session.messages.chunks(2).all(|pair| pair[0].call == pair[1].call));
    assert_eq!(session.messages[1].actions, [Action::Exit(2)]);
}

#[test]
fn todos_come_from_the_result() {
    let (home, db) = home();
    let list = json!({"todos": [{"content": "Pack", "status": "completed"}, {"content": "Ship", "status": "pending"}]});
    use_tool(&db, 1.0, "todo", json!({"merge": true, "todos": [{"id": "1", "status": "completed"}]}), list);
    let [Action::SetTodos(todos)] = &home.read(&Hermes, "s").actions()[..] else { panic!("no single todo list") };
    assert_eq!(todos.iter().map(|todo| todo.state).collect::<Vec<_>>(), [TodoState::Done, TodoState::Pending]);
}

#[test]
fn a_parent_makes_a_subagent_or_a_fork_and_settings_are_not_kept() {
    let (home, db) = home();
    db.execute_batch(
        r#"INSERT INTO sessions VALUES ('child', 'cli', 's', '{"_delegate_from": "s", "api_key": "hunter2"}', 2);
           INSERT INTO sessions VALUES ('next', 'cli', 's', NULL, 3);"#,
    )
    .unwrap();
    assert_eq!(home.read(&Hermes, "child").header.relation, Some(Relation::Subagent));
    assert_eq!(home.read(&Hermes, "next").header.relation, Some(Relation::Fork));
    assert!(home.kept(&Hermes).unwrap().iter().all(|kept| !kept.text.contains("hunter2")));
}

#[test]
fn unknown_tables_are_an_error() {
    let (home, db) = home();
    db.execute("ALTER TABLE messages RENAME COLUMN content TO body", []).unwrap();
    assert!(home.kept(&Hermes).is_err());
}

#[test]
fn nudges_and_skills_are_not_the_person_but_the_words_beside_them_are() {
    let (home, db) = home();
    let texts = [
        "You've reached the maximum number of tool-calling iterations allowed. Please provide a final response.",
        "[IMPORTANT: The user has invoked the \"a\" skill.]\n\nBody\n\nThe user has provided the following instruction \
         alongside the skill invocation: one\n\n[Runtime note: x]",
        "[IMPORTANT: The user has invoked the \"b\" skill bundle, loading 2.]\nUser instruction: two\n\n[Loaded as part of the b",
        "[IMPORTANT: The user has invoked the \"c\" skill.]\n\nBody",
        "[System note: The previous turn was interrupted.]\n\nthree",
    ];
    texts.iter().for_each(|text| say(&db, 1.0, "user", text));
    say(&db, 2.0, "assistant", "(empty)");
    use_tool(&db, 3.0, "x", json!({}), "ok\n\n[OUT-OF-BAND USER MESSAGE — direct]\nfour\n[/OUT-OF-BAND USER MESSAGE]");
    say(&db, 4.0, "assistant", "<think>Hm.</think>Done.");
    let session = home.read(&Hermes, "s");
    assert_eq!(session.texts(Kind::User), ["one", "two", "three", "four"]);
    assert_eq!((session.texts(Kind::Assistant), session.texts(Kind::ToolResult)), (vec!["Done."], vec!["ok"]));
}

#[test]
fn undone_rows_are_rewound_and_compacted_ones_are_not() {
    let (home, db) = home();
    ["Old", "Wrong", "Right"].iter().for_each(|text| say(&db, 1.0, "user", text));
    db.execute("UPDATE messages SET active = content = 'Right', compacted = content = 'Old'", []).unwrap();
    assert_eq!(home.read(&Hermes, "s").messages.iter().map(|it| it.rewound).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn a_background_commands_notice_is_its_result() {
    let (home, db) = home();
    say(&db, 1.0, "user", "[IMPORTANT: Background process p1 exited (exit code 3).\nCommand: make\nOutput:\nno rule]");
    let session = home.read(&Hermes, "s");
    assert_eq!(session.lines(), ["tool_result: no rule"]);
    assert_eq!(session.actions(), [Action::Poll("p1".into()), Action::Exit(3)]);
}

#[test]
fn session_files_are_read_and_request_dumps_are_not() {
    let home = TestHome::new();
    let messages = json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": [{"text": "Hello"}]}]);
    home.write(
        ".hermes/sessions/session_a.json",
        json!({"session_start": "2026-03-02T10:00:00.5", "messages": messages}),
    );
    home.write_lines(".hermes/profiles/work/sessions/b.jsonl", messages.as_array().unwrap());
    ["request_dump_a.json", "sessions.json"]
        .iter()
        .for_each(|name| home.write(&format!(".hermes/sessions/{name}"), "{}"));
    assert_eq!(home.sources(&Hermes).len(), 2);
    for id in ["a", "b"] {
        assert_eq!(home.read(&Hermes, id).lines(), ["user: Hi", "assistant: Hello"]);
    }
    assert_eq!(home.read(&Hermes, "a").header.started_at, schema::Time::parse("2026-03-02T10:00:00.5Z"));
}
