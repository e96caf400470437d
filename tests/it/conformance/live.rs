//! Syncs run as other processes while this one plays Cursor's editor.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{World, field, items};

const SYNCS: usize = 12;
const CHATS: usize = 3;

struct Editor {
    db: Connection,
    /// The texts of each chat's messages.
    written: [Vec<String>; CHATS],
}

impl Editor {
    /// It never waits for a lock, so any that a sync took would be an error.
    fn open(world: &World) -> Self {
        let db = Connection::open(world.write(".config/Cursor/User/globalStorage/state.vscdb", "")).unwrap();
        db.busy_timeout(Duration::ZERO).unwrap();
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 50;
             CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)",
        )
        .unwrap();
        Self { db, written: Default::default() }
    }

    /// A reply is first written in part, and then completed in place. The chat's row lists it only after that.
    fn add_message(&mut self, chat: usize) {
        let number = self.written[chat].len();
        let (key, text) = (format!("bubbleId:chat-{chat}:{number}"), format!("Message {number} of chat {chat}"));
        let (kind, is_reply) = (1 + number % 2, number % 2 == 1);
        if is_reply {
            self.put(&key, json!({"type": kind, "text": "Mess"}));
        }
        self.put(&key, json!({"type": kind, "text": text}));
        let headers: Vec<_> = (0..=number).map(|bubble| json!({"bubbleId": bubble.to_string()})).collect();
        self.put(&format!("composerData:chat-{chat}"), json!({"fullConversationHeadersOnly": headers}));
        self.written[chat].push(text);
    }

    fn put(&self, key: &str, value: Value) {
        let upsert = "INSERT INTO cursorDiskKV VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2";
        self.db.execute(upsert, (key, value.to_string())).expect("the editor must never meet a lock");
    }
}

#[test]
fn an_editor_that_writes_throughout_meets_no_lock_and_every_message_arrives_once() {
    let world = World::new();
    let (mut editor, syncing) = (Editor::open(&world), AtomicBool::new(true));
    let reports = std::thread::scope(|scope| {
        scope.spawn(|| {
            while syncing.load(Ordering::Relaxed) {
                (0..CHATS).for_each(|chat| editor.add_message(chat));
                std::thread::sleep(Duration::from_millis(20));
            }
        });
        let reports: Vec<_> = (0..SYNCS).map(|_| world.output(&["sync", "--json"])).collect();
        syncing.store(false, Ordering::Relaxed);
        reports
    });
    // The database stays open, so the last rows are only in its write-ahead log.
    editor.db.execute_batch("PRAGMA wal_autocheckpoint = 0").unwrap();
    (0..CHATS).for_each(|chat| editor.add_message(chat));
    let mut added = 0;
    for done in reports.into_iter().chain([world.output(&["sync", "--json"])]) {
        let report: Value = serde_json::from_slice(&done.stdout).unwrap_or_else(|_| panic!("{done:?}"));
        assert!(items(&report["warnings"]).is_empty(), "{report}");
        added += report["messages_added"].as_u64().unwrap();
    }
    assert_eq!(added, editor.written.iter().flatten().count() as u64);
    for (chat, written) in editor.written.iter().enumerate() {
        assert_eq!(field(&world.json(&["show", &format!("chat-{chat}")])["messages"], "text"), *written);
    }
}
