//! An archive of every released format opens whole. `fixtures/archives/N` holds the one of format N, and never changes.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{World, field, items};

const DATABASES: [&str; 2] = ["archive.db", "recorded.db"];

fn frozen(format: usize) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/archives/{format}"))
}

/// It goes up with a migration of either database.
fn current_format() -> usize {
    schema::ARCHIVE_MIGRATIONS.len() + schema::RECORDED_MIGRATIONS.len() - 1
}

/// What no release may lose. One with a better parser or extractor may well find more.
fn holdings(world: &World) -> Vec<Value> {
    let mut held = Vec::new();
    for shown in world.everything() {
        let id = shown["session"]["id"].as_str().unwrap();
        let raw = blake3::hash(world.run(&["show", "--raw", id]).as_bytes());
        held.push(json!({"session": id, "native_id": shown["session"]["native_id"], "raw": raw.to_hex().as_str()}));
        let prompts = items(&shown["messages"]).iter().filter(|message| message["kind"] == "user");
        held.extend(prompts.map(|prompt| json!({"prompt": prompt["id"], "text": prompt["text"]})));
    }
    for event in items(&world.json(&["events", "--limit", "0"])["events"]) {
        if event["origin"] == "recorded" || event["text"] == RESOLVED {
            held.push(json!({"event": event["text"], "status": event["status"]}));
        }
    }
    held
}

const RESOLVED: &str = "Document the expected columns";

fn tables(world: &World) -> Vec<String> {
    let of = |name| {
        let db = Connection::open(world.data.join(name)).unwrap();
        db.query_row("SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema", [], |row| row.get(0)).unwrap()
    };
    DATABASES.map(of).into()
}

#[test]
fn every_released_format_opens_whole() {
    let fresh = World::new();
    fresh.run(&["sync"]);
    for format in 1..=current_format() {
        let (world, read) = (World::new(), |name: &str| fs::read(frozen(format).join(name)).unwrap());
        for name in DATABASES {
            world.write(world.data.join(name), zstd::decode_all(&read(&format!("{name}.zst"))[..]).unwrap());
        }
        let expected: Vec<Value> =
            serde_json::Deserializer::from_slice(&read("holdings.jsonl")).into_iter().map(Result::unwrap).collect();
        for step in ["sync", "reindex"] {
            world.run(&[step]);
            let held = holdings(&world);
            let lost: Vec<_> = expected.iter().filter(|item| !held.contains(item)).collect();
            assert!(lost.is_empty(), "format {format} after {step}: {lost:#?}");
            assert_eq!(items(&world.json(&["search", "Moonfall"])["results"]).len(), 1);
        }
        assert_eq!(tables(&world), tables(&fresh), "a released migration was edited; add a new one");
    }
}

#[test]
#[ignore = "writes the fixture of a new format"]
fn freeze_the_current_format() {
    let (world, folder) = (World::with_fixtures(), frozen(current_format()));
    fs::create_dir_all(folder.parent().unwrap()).unwrap();
    fs::create_dir(&folder).expect("the format is not frozen yet");
    world.configure("machine = 'laptop'");
    let todos = world.json(&["events", "--kind", "todo", "--status", "open"])["events"].take();
    let resolved = field(&todos, "text").iter().position(|text| *text == RESOLVED).unwrap();
    world.run(&["resolve", field(&todos, "id")[resolved]]);
    world.run(&["record", "rule", "Keep covers under 50 kB", "--project", "/home/dev/projects/bookshelf"]);
    world.lose_logs();
    let holdings: String = holdings(&world).iter().flat_map(|item| [item.to_string(), "\n".to_owned()]).collect();
    fs::write(folder.join("holdings.jsonl"), holdings).unwrap();
    for name in DATABASES {
        let path = world.data.join(name);
        Connection::open(&path).unwrap().execute_batch("VACUUM").unwrap();
        fs::write(folder.join(format!("{name}.zst")), zstd::encode_all(&fs::read(path).unwrap()[..], 19).unwrap())
            .unwrap();
    }
}
