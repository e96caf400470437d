//! What every released format stored opens whole. `fixtures/archives/N` holds an archive of format N and the target
//! that it pushed, with a key made for this test. It never changes.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{World, field, items};

const DATABASES: [&str; 2] = ["archive.db", "recorded.db"];

fn frozen(format: usize) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/archives/{format}"))
}

/// For each format, how many migrations `archive.db` and `recorded.db` have had.
const FORMATS: &[(usize, usize)] = &[(1, 1), (2, 2)];

fn current_format() -> usize {
    let migrations = (schema::ARCHIVE_MIGRATIONS.len(), schema::RECORDED_MIGRATIONS.len());
    assert_eq!(FORMATS.last(), Some(&migrations), "a new migration makes a new format; list it and freeze it");
    FORMATS.len()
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

/// A world whose data folder holds the archive of a format.
fn thawed(format: usize) -> World {
    let world = World::new();
    for name in DATABASES {
        let packed = fs::read(frozen(format).join(format!("{name}.zst"))).unwrap();
        world.write(world.data.join(name), zstd::decode_all(&packed[..]).unwrap());
    }
    world
}

#[track_caller]
fn assert_holds_all(world: &World, format: usize) {
    let (held, expected) = (holdings(world), fs::read(frozen(format).join("holdings.jsonl")).unwrap());
    let expected = serde_json::Deserializer::from_slice(&expected).into_iter::<Value>().map(Result::unwrap);
    let lost: Vec<_> = expected.filter(|item| !held.contains(item)).collect();
    assert!(lost.is_empty(), "format {format}: {lost:#?}");
    assert_eq!(items(&world.json(&["search", "Moonfall"])["results"]).len(), 1);
}

#[test]
fn every_released_format_opens_whole() {
    let fresh = World::new();
    fresh.run(&["sync"]);
    for format in 1..=current_format() {
        let world = thawed(format);
        for step in ["sync", "reindex"] {
            world.run(&[step]);
            assert_holds_all(&world, format);
        }
        assert_eq!(tables(&world), tables(&fresh), "a released migration was edited; add a new one");
    }
}

#[test]
fn what_every_released_format_pushed_is_pulled_whole() {
    for format in 1..=current_format() {
        let world = World::new();
        world.write(world.data.join("remote.key"), fs::read(frozen(format).join("remote.key")).unwrap());
        world.run(&["pull", frozen(format).join("target").to_str().unwrap()]);
        assert_holds_all(&world, format);
    }
}

/// Archives derive their sessions again only when `rules::VERSION` rises. So the rows that each version derives from
/// the frozen logs are listed in `fixtures/archives/derived.txt`.
#[test]
fn derived_rows_change_only_with_the_version_of_the_rules() {
    let world = thawed(current_format());
    world.run(&["reindex"]);
    let db = Connection::open(world.data.join("archive.db")).unwrap();
    db.execute_batch(
        "CREATE VIRTUAL TABLE temp.prose USING fts5vocab(main, prose_index, row);
         CREATE VIRTUAL TABLE temp.tools USING fts5vocab(main, tool_index, row)",
    )
    .unwrap();
    let text_of = |query: &str| db.query_row(query, [], |row| row.get::<_, String>(0)).unwrap();
    let mut rows = [
        "json_array(id, parent, relation, cwd, branch, remote, title, started_at, updated_at, partial) FROM threads",
        "json_array(message, position, slot, kind, at, author, text, detail, evidence) FROM facts",
        "json_array(term, cnt) FROM prose",
        "json_array(term, cnt) FROM tools",
    ]
    .map(|query| {
        text_of(&format!("WITH rows(row) AS (SELECT {query}) SELECT group_concat(row ORDER BY row) FROM rows"))
    })
    .to_vec();
    rows.extend(world.everything().iter().map(|shown| shown["messages"].to_string()));
    rows.sort();
    let version = text_of("SELECT value FROM settings WHERE key = 'rules'");
    let line = format!("{} {}", version.split(' ').next().unwrap(), blake3::hash(rows.concat().as_bytes()));
    assert_eq!(
        include_str!("../../fixtures/archives/derived.txt").lines().last(),
        Some(&*line),
        "derived rows have changed. Raise `rules::VERSION` unless it has risen since the last release, and end derived.txt with its line"
    );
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
    world.run(&["push", folder.join("target").to_str().unwrap()]);
    fs::copy(world.data.join("remote.key"), folder.join("remote.key")).unwrap();
}
