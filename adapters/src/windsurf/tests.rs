use std::path::Path;

use schema::{Action, Kind};

use super::Windsurf;
use crate::test_home::TestHome;
use crate::{Adapter, SourceKind};

const DEVIN: &str = ".local/share/devin/cli/sessions.db";
const CASCADE: &str = ".windsurf/transcripts/cascade-frost.jsonl";

fn with_fixture(fixture: &str) -> TestHome {
    let home = TestHome::new();
    home.fixture(fixture);
    assert_eq!(home.kept(&Windsurf).unwrap().len(), 1);
    home
}

#[test]
fn every_platform_and_channel_is_searched() {
    let mut home = TestHome::new();
    let files = [
        "data/devin/cli/sessions.db",
        DEVIN,
        "AppData/Roaming/devin/cli/sessions.db",
        ".local/share/cognition/cli/cli_sessions.db",
        CASCADE,
        ".codeium/windsurf-next/cascade/id.pb",
    ];
    files.iter().chain(&[".local/share/devin/credentials.toml"]).for_each(|file| home.write(file, ""));
    home.home = home.home.clone().with("XDG_DATA_HOME", home.path("data"));
    let found: Vec<_> = home.sources(&Windsurf).into_iter().map(|source| source.path).collect();
    assert_eq!(found, files.map(|file| home.path(file)));
}

#[test]
fn encrypted_history_is_reported_with_a_way_out() {
    let reading = Windsurf.identify(Path::new("cascade/id.pb")).unwrap();
    assert!(matches!(reading, Some(SourceKind::Unreadable(why)) if why.contains("session-memory install")));
}

#[test]
fn the_forest_gives_each_message_once_across_a_compaction() {
    let home = with_fixture(DEVIN);
    let session = home.read(&Windsurf, "mossy-trowel");
    assert_eq!(session.texts(Kind::User), ["A bed fits one row too few. Fix the spacing."]);
    assert_eq!(session.texts(Kind::Assistant)[0], "I will find where rows are counted.");
    assert_eq!(session.texts(Kind::Summary), ["rows_in is corrected."]);
    assert_eq!(session.texts(Kind::Injected), ["Find the row count."]);
    assert_eq!(session.messages.iter().filter(|message| message.subagent.as_deref() == Some("scout")).count(), 2);
    assert_eq!((session.outcomes(), session.header.fork_keys), (vec![Action::Exit(101)], vec!["prompt".to_owned()]));
    assert_eq!(home.log(&Windsurf, "mossy-trowel").text.matches("one row too few").count(), 1);
    assert!(!home.log(&Windsurf, "mossy-trowel").text.contains("never-archived"));
}

#[test]
fn a_write_in_the_same_second_is_noticed_and_a_cycle_ends() {
    let home = with_fixture(DEVIN);
    let before = home.log(&Windsurf, "mossy-trowel").token;
    home.database(
        DEVIN,
        r#"INSERT INTO message_nodes (node_id, parent_node_id, chat_message) VALUES (16, 15, '{"cut');
           UPDATE message_nodes SET parent_node_id = 16 WHERE node_id = 10"#,
    );
    assert_ne!(home.log(&Windsurf, "mossy-trowel").token, before);
    let session = home.read(&Windsurf, "mossy-trowel");
    assert_eq!((session.texts(Kind::User).len(), session.problems.len()), (1, 1));
}

#[test]
fn messages_in_an_unknown_place_are_an_error() {
    let home = with_fixture(DEVIN);
    home.database(DEVIN, "DELETE FROM message_nodes");
    assert!(home.kept(&Windsurf).is_err());
}

#[test]
fn cascade_steps_become_calls() {
    let session = with_fixture(CASCADE).read(&Windsurf, "cascade-frost");
    assert_eq!(session.header.cwd.as_deref(), Some("/home/dev/projects/seed-planner"));
    let edit = "/home/dev/projects/seed-planner/src/sowing.rs\n+    warn_if(date < last_frost());";
    assert_eq!(session.texts(Kind::ToolCall)[2..], [edit, "cargo clean", "cargo test"]);
    assert_eq!(session.outcomes(), [Action::Rejected(None), Action::Exit(0)]);
}

#[test]
fn a_growing_reply_keeps_its_key_and_another_reply_does_not_take_it() {
    let home = with_fixture(CASCADE);
    let original = home.log(&Windsurf, "cascade-frost").text;
    let key_after = |from: &str, to: &str| {
        home.write(CASCADE, original.replace(from, to));
        home.read(&Windsurf, "cascade-frost").messages.pop().unwrap().key
    };
    assert_eq!(key_after("gives a warning.", "gi"), key_after("gives a warning.", "gives two warnings."));
    assert_ne!(key_after("Sowing before", "Sowing before"), key_after("Sowing before", "Planting before"));
}
