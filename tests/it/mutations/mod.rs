//! Mutated logs and queries, under caps on memory and on processor time.
#![cfg(unix)]

mod mutate;

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use rusqlite::Connection;
use rusqlite::types::Value;
use serde_json::json;

use crate::support::{BINARY, Log, World, files_under, rounds};
use crate::survival::server::Server;

/// 512 MiB of data and 60 s of processor time, which unlike time on the clock does not depend on the machine's load.
const CAPPED: &str = r#"ulimit -d 524288; ulimit -t 60; exec "$@""#;

/// How many mutated copies follow each line of a log.
const COPIES: usize = 6;

fn capped(world: &World, args: &[&str]) -> Command {
    let mut command = world.program("sh");
    command.args(["-c", CAPPED, "sh", BINARY]).args(args);
    command
}

/// A panic in a worker is caught and becomes a warning, so the exit status alone would not show it.
#[track_caller]
fn survives(world: &World, args: &[&str], seed: u64) -> String {
    let done = capped(world, args).output().unwrap();
    let said = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.success() && !said.contains("panicked"), "seed {seed}, {args:?}: {}: {said}", done.status);
    String::from_utf8(done.stdout).unwrap()
}

/// Returns how many records it mutated.
fn mutate_file(random: &mut Rng, path: &Path) -> usize {
    let bytes = fs::read(path).unwrap();
    if bytes.starts_with(b"SQLite format") && random.u8(..8) > 0 {
        return mutate_cells(random, path);
    }
    if path.extension().is_none_or(|extension| extension != "jsonl") {
        fs::write(path, mutate::record(random, &bytes)).unwrap();
        return 1;
    }
    let mut lines = Vec::new();
    for line in bytes.split(|&byte| byte == b'\n') {
        let mut copies: Vec<_> = (0..COPIES).map(|_| mutate::record(random, line)).collect();
        copies.insert(random.usize(..=COPIES), line.to_vec());
        lines.extend(copies);
    }
    fs::write(path, lines.join(&b'\n')).unwrap();
    lines.len() / (COPIES + 1) * COPIES
}

fn mutate_cells(random: &mut Rng, path: &Path) -> usize {
    let db = Connection::open(path).unwrap();
    db.execute_batch("PRAGMA foreign_keys = OFF; BEGIN").unwrap();
    let sql =
        "SELECT tables.name, columns.name FROM pragma_table_list AS tables, pragma_table_info(tables.name) AS columns
               WHERE tables.type = 'table' AND NOT wr AND tables.name NOT LIKE 'sqlite%' ORDER BY 1, 2";
    let columns: Vec<(String, String)> =
        db.prepare(sql).unwrap().query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    let mut mutated = 0;
    for (table, column) in columns {
        let mut query = db.prepare(&format!("SELECT rowid, \"{column}\" FROM {table}")).unwrap();
        let cells: Vec<(i64, Value)> = query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
        for (row, cell) in cells {
            let cell = match (cell, random.u8(..30)) {
                (Value::Text(text), 0..15) if text.starts_with(['{', '[']) => {
                    Value::Text(String::from_utf8_lossy(&mutate::record(random, text.as_bytes())).into())
                }
                (Value::Blob(bytes), 0..10) => Value::Blob(mutate::record(random, &bytes)),
                (_, 0) => {
                    let wrong =
                        [Value::Null, i64::MAX.into(), 1.into(), (-0.5).into(), vec![255].into(), String::new().into()];
                    random.choice(wrong).unwrap()
                }
                _ => continue,
            };
            // The table's constraints may refuse it.
            mutated +=
                db.execute(&format!("UPDATE {table} SET \"{column}\" = ? WHERE rowid = ?"), (cell, row)).unwrap_or(0);
        }
    }
    db.execute_batch("COMMIT").unwrap();
    mutated
}

fn assert_all_bytes_are_kept(world: &World, seed: u64) {
    survives(world, &["restore", "--all", "--to", "back"], seed);
    let back = world.root.join("back");
    for file in files_under(&back) {
        let original = world.home.join(file.strip_prefix(&back).unwrap());
        assert!(fs::read(&file).unwrap() == fs::read(original).unwrap(), "seed {seed}: {file:?}");
    }
}

#[test]
fn every_adapter_takes_mutated_logs() {
    let mut mutated = 0;
    for seed in 0..rounds(3) {
        let (world, mut random) = (World::with_fixtures(), Rng::with_seed(seed));
        let is_rewrite = seed % 3 == 2;
        if is_rewrite {
            world.run(&["sync"]);
        }
        mutated += files_under(&world.home).iter().map(|file| mutate_file(&mut random, file)).sum::<usize>();
        let bystander = Log::claude(1, "/work/shop").prompt("Price the marmalade");
        world.save(&bystander);

        survives(&world, &["sync"], seed);
        assert!(survives(&world, &["search", "marmalade"], seed).contains("Price the marmalade"), "seed {seed}");
        for listing in ["list", "events"] {
            survives(&world, &[listing, "--limit", "0"], seed);
        }
        survives(&world, &["context", "--project", "/home/dev/projects/bookshelf"], seed);
        if !is_rewrite {
            assert_all_bytes_are_kept(&world, seed);
        }
    }
    println!("mutated records, cells and files: {mutated}");
}

#[test]
fn text_that_is_made_to_be_slow_is_imported_within_the_caps() {
    let world = World::new();
    let units = [
        "sk-",
        "eyJ-",
        "token=",
        "PASSWORD=${;",
        "://",
        "aB",
        "<system-reminder>",
        "<!-- session-memory:begin",
        "- a\n",
    ];
    for (number, unit) in (1..).zip(units) {
        let text = unit.repeat(150_000 / unit.len());
        world.save(&Log::claude(number, "/work/shop").prompt(&text).reply("No."));
    }
    survives(&world, &["sync"], 0);
    assert!(world.sessions().len() == units.len());
}

#[test]
fn the_query_parser_takes_mutated_queries() {
    let queries = [
        r#"retry "token expired" -flaky auth* OR cache"#,
        r#"src/main.rs:12 getUser() it's NEAR(a b) AND NOT ^col:{x y} -"a b""#,
        "修复缓存bug déjà\u{301} 🚀 ﷺ İ ß",
    ];
    let (world, mut random) = (World::new(), Rng::with_seed(1));
    world.save(&queries.iter().fold(Log::claude(1, "/work/shop"), |log, query| log.prompt(query)));
    world.run(&["sync"]);
    let mut server = None;
    for round in 0..rounds(60) {
        let mut query = random.choice(queries).unwrap().as_bytes().to_vec();
        (0..random.u8(1..4)).for_each(|_| query = mutate::bytes(&mut random, &query));
        let query = String::from_utf8_lossy(&query);
        // The cap on time is for each process.
        server.take_if(|_| round % 200 == 0);
        let server = server.get_or_insert_with(|| Server::start(&mut capped(&world, &["mcp"])));
        server.ask("search_history", json!({"query": query, "all_projects": true}));
        let result = server.answer();
        let is_beyond_limits = query.len() > 1000 || !query.contains(char::is_alphanumeric);
        assert!(result["isError"] != true || is_beyond_limits, "{query:?}: {result}");
    }
}
