use std::fs;

use serde_json::json;

use crate::forget::traces;
use crate::support::{Log, World};

const WORD: &str = "zucchiniwhistle";
const NOWHERE: [&str; 0] = [];

fn excluding(folder: &str) -> World {
    let world = World::new();
    world.configure(&format!("exclude = ['{folder}']"));
    world
}

#[test]
fn the_folder_counts_however_late_a_log_names_it() {
    let world = excluding("/work/private");
    let padding = json!({"type": "progress", "data": "x".repeat(3 << 20)});
    world.save(&Log::claude(1, "/work/private/docs").record(padding.clone()).record(padding).prompt(WORD));
    assert!(world.sessions().is_empty());
    assert_eq!(traces::of(&world, WORD), NOWHERE);
}

#[test]
fn a_session_that_moves_into_an_excluded_folder_is_not_archived_from_there_on() {
    let world = excluding("/work/private");
    let log = Log::claude(1, "/work/shop").prompt("Add coupons");
    world.save(&log);
    assert_eq!(world.sessions().len(), 1);
    let moved = log.record(json!({"type": "relocated", "relocatedCwd": "/work/private/notes"})).prompt(WORD);
    for log in [moved.clone(), moved.reply(WORD)] {
        world.save(&log);
        world.run(&["sync"]);
        assert_eq!(traces::of(&world, WORD), NOWHERE);
    }
}

#[test]
fn cursors_slug_is_compared_with_an_excluded_folder_that_is_gone() {
    let world = excluding("/work/my.private");
    for (slug, text) in [("work-my-private", WORD), ("work-my-private-docs", WORD), ("work-shop", "Add coupons")] {
        let prompt = json!({"role": "user", "message": {"content": [{"type": "text", "text": text}]}});
        world.write(format!(".cursor/projects/{slug}/agent-transcripts/{slug}/{slug}.jsonl"), format!("{prompt}\n"));
    }
    assert_eq!(world.sessions().len(), 1);
    assert_eq!(traces::of(&world, WORD), NOWHERE);
}

#[test]
fn cursors_hash_is_compared_with_an_excluded_folder_that_is_gone() {
    const MD5_OF_THE_FOLDER: &str = "b346deac583ab3673bb9784c7aaf9c01";
    let has_chat = |config: &str| {
        let world = World::with_fixtures();
        let chats = world.home.join(".cursor/chats");
        fs::remove_file(chats.join("tides/cli-metres/meta.json")).unwrap();
        fs::rename(chats.join("tides"), chats.join(MD5_OF_THE_FOLDER)).unwrap();
        world.configure(config);
        world.sessions().iter().any(|session| session["native_id"] == "cli-metres")
    };
    assert!(has_chat("exclude = ['/work/other']"));
    assert!(!has_chat("exclude = ['/work/private']"));
}
