//! Every tool's store changes between syncs, and the archive ends up as if it had been read once, at the end.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::{Batch, Connection};

use super::{assert_same, backdate, fixtures, sources};
use crate::support::{World, files_under, items};

/// Times are left out: where a store has none, they are those of the syncs.
fn conversations(world: &World) -> BTreeSet<String> {
    let lines = |shown: &serde_json::Value| {
        let session = format!("{} {}", shown["session"]["native_id"], shown["session"]["cwd"]);
        let line = |(n, message): (usize, &serde_json::Value)| {
            format!("{session} {n} {} {} {}", message["kind"], message["text"], message["rewound"])
        };
        items(&shown["messages"]).iter().enumerate().map(line).collect::<Vec<_>>()
    };
    world.everything().iter().flat_map(lines).collect()
}

#[test]
fn databases_that_stay_open_and_fill_bit_by_bit_give_the_same() {
    let (world, home) = (fixtures(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/home"));
    let mut databases = Vec::new();
    for script in files_under(&home).iter().filter(|file| file.extension().is_some_and(|it| it == "sql")) {
        let db = Connection::open(world.write(script.strip_prefix(&home).unwrap().with_extension(""), "")).unwrap();
        // All changes stay in the write-ahead log.
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF").unwrap();
        databases.push((db, fs::read_to_string(script).unwrap()));
    }
    let mut scripts: Vec<_> = databases.iter().map(|(db, script)| Batch::new(db, script)).collect();
    while !scripts.is_empty() {
        scripts.retain_mut(|script| script.next().unwrap().map(|mut next| next.execute([]).unwrap()).is_some());
        world.run(&["sync"]);
    }
    let (got, want) = (conversations(&world), conversations(&fixtures()));
    assert!(got == want, "extra {:#?}\nmissing {:#?}", &got - &want, &want - &got);
}

#[test]
fn files_that_were_caught_half_rewritten_give_the_same() {
    let world = fixtures();
    let want = world.everything();
    let mut files = sources(&world);
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    let files: Vec<_> = files.into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    for share in [2, 1] {
        for (bytes, file) in &files {
            fs::write(file, &bytes[..bytes.len() / share]).unwrap();
            backdate(file);
        }
        world.run(&["sync"]);
    }
    assert_same(&world.everything(), &want);
}
