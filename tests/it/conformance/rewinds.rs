//! Tools that change a session in place between two syncs, deleting the turns that the person took back.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{fixtures, sources};
use crate::support::{World, items};

/// Each prompt of the tool's session, and whether it is rewound.
fn prompts(world: &World, tool: &str) -> Vec<(String, bool)> {
    let listed = world.json(&["list", "--tool", tool]);
    let shown = world.json(&["show", listed["sessions"][0]["id"].as_str().unwrap()]);
    let prompts = items(&shown["messages"]).iter().filter(|message| message["kind"] == "user");
    prompts.map(|prompt| (prompt["text"].as_str().unwrap().to_owned(), prompt["rewound"] == true)).collect()
}

/// `set_second` makes its text the session's second prompt, in place of any that it made before.
fn assert_replaced_prompt_is_rewound(world: &World, tool: &str, mut set_second: impl FnMut(&str)) {
    let first = prompts(world, tool).remove(0);
    for text in ["Never use tabs in this project.", "List the files."] {
        set_second(text);
        world.run(&["sync"]);
    }
    let want = [first, ("Never use tabs in this project.".into(), true), ("List the files.".into(), false)];
    assert_eq!(prompts(world, tool), want);
    assert_eq!(world.json(&["events", "--tool", tool, "--kind", "rule"])["events"], json!([]));
    world.run(&["reindex"]);
    assert_eq!(prompts(world, tool), want);
}

/// It stays open, so that its changes are only in the write-ahead log.
fn live_database(world: &World, path: &str) -> Connection {
    let db = Connection::open(world.home.join(path)).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0").unwrap();
    db
}

#[test]
fn rows_that_kilo_deleted_are_rewound() {
    let world = fixtures();
    let (db, mut at) = (live_database(&world, ".local/share/kilo/kilo.db"), 1_770_030_000_000_i64);
    assert_replaced_prompt_is_rewound(&world, "kilo", |text| {
        db.execute("DELETE FROM message WHERE time_created = ?", [at]).unwrap();
        at += 1;
        let (message, part) = (json!({"role": "user"}).to_string(), json!({"type": "text", "text": text}).to_string());
        db.execute("INSERT INTO message SELECT ?1, id, ?2, ?2, ?3 FROM session", (text, at, message)).unwrap();
        db.execute("INSERT INTO part SELECT ?1, ?1, id, ?2, ?3 FROM session", (text, at, part)).unwrap();
    });
}

#[test]
fn the_end_that_zed_cut_from_a_thread_is_rewound() {
    let world = fixtures();
    let db = live_database(&world, ".local/share/zed/threads/threads.db");
    assert_replaced_prompt_is_rewound(&world, "zed", |text| {
        let prompt = json!({"User": {"content": [{"Text": text}]}}).to_string();
        let save = "UPDATE threads SET data = json_set(data, '$.messages[3]', json(?)),
            updated_at = strftime('%FT%TZ', updated_at, '+1 second')";
        db.execute(save, [prompt]).unwrap();
    });
}

#[test]
fn only_the_end_that_roo_cut_from_a_task_is_rewound() {
    let world = fixtures();
    let file = sources(&world).into_iter().find(|file| file.ends_with("api_conversation_history.json")).unwrap();
    let mut history: Vec<Value> = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    assert_replaced_prompt_is_rewound(&world, "roo", |text| {
        history.truncate(6);
        history.push(json!({"role": "user", "content": format!("<user_message>{text}</user_message>")}));
        fs::write(&file, json!(history).to_string()).unwrap();
    });
    // A long task loses its middle, to fit the model's window.
    history.drain(1..5);
    fs::write(&file, json!(history).to_string()).unwrap();
    assert_eq!(items(&world.json(&["events", "--tool", "roo", "--kind", "test_result"])["events"]).len(), 1);
}
