use rusqlite::Connection;
use schema::{Action, Relation};
use serde_json::{Value, json};

use super::OpenCode;
use crate::test_home::TestHome;

const DATABASE: &str = ".local/share/opencode/opencode.db";
const STORAGE: &str = ".local/share/opencode/storage";

const V1: &str = "
    CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, time_updated, data);
    CREATE TABLE part (id, message_id, session_id, time_updated, data);
    INSERT INTO session VALUES ('s', NULL, '/srv/app', 'New session - 2026-03-02', 1, 1);";

const V2: &str = "
    CREATE TABLE session_v2 (id, fork_session_id, directory, title, time_created);
    CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
    INSERT INTO session_v2 VALUES ('s', NULL, '/srv/app', NULL, 1);";

fn add_v1(db: &Connection, session: &str, (id, at): (&str, i64), data: Value, parts: &[Value]) {
    db.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", (id, session, at, data.to_string())).unwrap();
    for (n, part) in parts.iter().enumerate() {
        let row = (format!("{id}-{n}"), id, session, at, part.to_string());
        db.execute("INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?5)", row).unwrap();
    }
}

fn add_v2(db: &Connection, (id, seq): (&str, i64), kind: &str, data: Value) {
    let row = (id, kind, seq, data.to_string());
    db.execute("INSERT INTO session_message VALUES (?1, 's', ?2, ?3, ?3, ?3, ?4)", row).unwrap();
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

#[test]
fn databases_are_found_by_channel_and_by_variable() {
    let mut home = TestHome::new();
    home.home = home.home.clone().with("XDG_DATA_HOME", home.path("data")).with("OPENCODE_DB", "work.sqlite");
    let wanted = [DATABASE, ".local/share/opencode/opencode-beta.db", "data/opencode/work.sqlite"];
    for path in wanted.into_iter().chain([".local/share/opencode/auth.json", "data/opencode/other.db"]) {
        home.write(path, "");
    }
    let mut found: Vec<_> = home.sources(&OpenCode).into_iter().map(|source| source.path).collect();
    found.sort();
    assert_eq!(found, [wanted[1], wanted[0], wanted[2]].map(|path| home.path(path)));
}

#[test]
fn a_session_in_all_three_stores_has_each_message_once() {
    let home = TestHome::new();
    home.write(&format!("{STORAGE}/session/p/s.json"), json!({"directory": "/srv/app"}));
    home.write(&format!("{STORAGE}/message/s/m1.json"), json!({"role": "user", "time": {"created": 1}}));
    home.write(&format!("{STORAGE}/part/m1/p1.json"), text("Build it"));
    home.write(&format!("{STORAGE}/part/reverted/p2.json"), text("Left behind"));
    assert_eq!(home.read(&OpenCode, "s").lines(), ["user: Build it"]);

    let db = home.database(DATABASE, &format!("{V1}{V2}"));
    let state =
        json!({"status": "completed", "input": {"command": "make"}, "output": "no rule", "metadata": {"exit": 2}});
    let tool = json!({"type": "tool", "tool": "bash", "callID": "c", "state": state});
    add_v1(&db, "s", ("m1", 1), json!({"role": "user"}), &[text("Build it")]);
    add_v1(&db, "s", ("m2", 2), json!({"role": "assistant"}), &[json!({"type": "step-start"}), text("Trying"), tool]);
    add_v2(&db, ("m1", 1), "user", json!({"text": "Build it"}));
    let tool = json!({"type": "tool", "name": "bash", "id": "c", "state": state});
    add_v2(&db, ("m2", 2), "assistant", json!({"content": [text("Trying"), tool]}));
    add_v2(&db, ("m3", 3), "user", json!({"text": r#""Add an \"all\" rule""#}));
    let session = home.read(&OpenCode, "s");
    assert_eq!(
        session.lines(),
        ["user: Build it", "assistant: Trying", "tool_call: make", "tool_result: no rule", "user: Add an \"all\" rule"]
    );
    assert_eq!(session.actions(), [Action::Run("make".into()), Action::Exit(2)]);
    assert_eq!(session.header.title, None);
}

#[test]
fn a_change_shows_though_the_sessions_own_record_is_untouched() {
    let home = TestHome::new();
    home.write(&format!("{STORAGE}/session/p/s.json"), json!({}));
    home.write(&format!("{STORAGE}/message/s/m1.json"), json!({"role": "user"}));
    let before = home.sources(&OpenCode)[0].stamp();
    home.write(&format!("{STORAGE}/part/m1/p1.json"), text("Hello"));
    assert_ne!(home.sources(&OpenCode)[0].stamp(), before);

    let home = TestHome::new();
    let db = home.database(DATABASE, &format!("PRAGMA journal_mode = WAL; {V1}"));
    add_v1(&db, "s", ("m1", 1), json!({"role": "assistant"}), &[text("Hel")]);
    let before = home.kept(&OpenCode).unwrap().remove(0).token;
    db.execute("UPDATE part SET time_updated = 2, data = ?1", [text("Hello").to_string()]).unwrap();
    assert_ne!(home.kept(&OpenCode).unwrap()[0].token, before);
}

#[test]
fn messages_are_ordered_by_time_and_a_fork_shares_a_mark() {
    let home = TestHome::new();
    let db = home.database(DATABASE, &format!("{V1} INSERT INTO session VALUES ('f', NULL, '', 'A (fork #1)', 9, 9)"));
    add_v1(&db, "s", ("msg_fff", 1), json!({"role": "user"}), &[text("First")]);
    add_v1(&db, "s", ("msg_000", 2), json!({"role": "user"}), &[text("Second")]);
    add_v1(&db, "f", ("msg_001", 1), json!({"role": "user"}), &[text("First")]);
    let (origin, fork) = (home.read(&OpenCode, "s"), home.read(&OpenCode, "f"));
    assert_eq!(origin.lines(), ["user: First", "user: Second"]);
    assert_eq!((fork.header.relation, fork.header.fork_keys.len()), (Some(Relation::Fork), 1));
    assert_eq!(fork.header.fork_keys, origin.header.fork_keys);
}

#[test]
fn nothing_of_a_providers_response_is_kept_but_its_message() {
    let home = TestHome::new();
    let db = home.database(DATABASE, &format!("{V1} CREATE TABLE account AS SELECT 'hunter2' AS access_token"));
    let error =
        json!({"name": "APIError", "data": {"message": "Refused", "responseHeaders": {"set-cookie": "hunter2"}}});
    let retry = json!({"type": "retry", "error": error, "metadata": {"apiKey": "hunter2"}});
    add_v1(&db, "s", ("m1", 1), json!({"role": "assistant", "error": error}), &[retry]);
    assert!(!home.kept(&OpenCode).unwrap()[0].text.contains("hunter2"));
    assert_eq!(home.read(&OpenCode, "s").lines(), ["injected: Refused"]);
}

#[test]
fn a_script_is_named_after_the_mcp_tool_that_it_calls() {
    let home = TestHome::new();
    let state = json!({"status": "completed", "metadata": {"toolCalls": [{"tool": "wiki.find_page"}]}});
    let reply = json!({"content": [{"type": "tool", "id": "c", "name": "execute", "state": state}]});
    add_v2(&home.database(DATABASE, V2), ("m1", 1), "assistant", reply);
    assert_eq!(home.read(&OpenCode, "s").messages[0].tool.as_deref(), Some("mcp__wiki__find_page"));
}

#[test]
fn data_in_an_unknown_shape_is_reported() {
    let home = TestHome::new();
    let db = home.database(DATABASE, "CREATE TABLE session_v3 (id)");
    assert!(home.kept(&OpenCode).is_err());
    db.execute_batch(V2).unwrap();
    add_v2(&db, ("m1", 1), "assistant", json!({"time": {"completed": 2}, "blocks": [text("Hello")]}));
    assert_eq!(home.read(&OpenCode, "s").problems.len(), 1);
}

#[test]
fn a_plugins_notice_is_not_the_persons() {
    let home = TestHome::new();
    let notice = json!({"type": "text", "text": "Context trimmed", "ignored": true});
    add_v1(&home.database(DATABASE, V1), "s", ("m1", 1), json!({"role": "user"}), &[text("Go on"), notice]);
    assert_eq!(home.read(&OpenCode, "s").lines(), ["user: Go on", "injected: Context trimmed"]);
}

#[test]
fn a_session_without_a_folder_has_its_projects() {
    let home = TestHome::new();
    home.write(&format!("{STORAGE}/project/p.json"), json!({"worktree": "/srv/app"}));
    home.write(&format!("{STORAGE}/session/p/old.json"), json!({}));
    let projects = "ALTER TABLE session ADD project_id; CREATE TABLE project (id, worktree);
        INSERT INTO project VALUES ('p', '/srv/site'), ('global', '/');
        INSERT INTO session (id, directory, project_id) VALUES ('new', '', 'p'), ('loose', '', 'global')";
    home.database(DATABASE, &format!("{V1} {projects}"));
    let folders = ["old", "new", "loose"].map(|session| home.read(&OpenCode, session).header.cwd);
    assert_eq!(folders, [Some("/srv/app".into()), Some("/srv/site".into()), None]);
}

#[test]
fn a_revert_marks_all_from_its_message_or_part() {
    let home = TestHome::new();
    let db = home.database(DATABASE, &format!("{V1} ALTER TABLE session ADD revert"));
    add_v1(&db, "s", ("m1", 1), json!({"role": "assistant"}), &[text("One"), text("Two")]);
    add_v1(&db, "s", ("m2", 2), json!({"role": "user"}), &[text("Three")]);
    let rewound = |revert: Value| {
        db.execute("UPDATE session SET revert = ?", [revert.to_string()]).unwrap();
        home.read(&OpenCode, "s").rewound().join(" ")
    };
    assert_eq!(rewound(json!({"messageID": "m2", "diff": "bulky"})), "Three");
    assert!(!home.log(&OpenCode, "s").text.contains("bulky"));
    assert_eq!(rewound(json!({"messageID": "m1", "partID": "m1-1"})), "Two Three");
}

#[test]
fn a_command_that_timed_out_has_no_exit_code() {
    let home = TestHome::new();
    let state = json!({"status": "completed", "input": {"command": "make"}, "output": "", "metadata": {"exit": null}});
    let tool = json!({"type": "tool", "tool": "bash", "callID": "c", "state": state});
    add_v1(&home.database(DATABASE, V1), "s", ("m1", 1), json!({"role": "assistant"}), &[tool]);
    assert_eq!(home.read(&OpenCode, "s").outcomes(), [Action::Failed]);
}
