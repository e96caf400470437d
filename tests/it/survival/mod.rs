//! The archive under kills, crowds and storage that fails.
#![cfg_attr(not(unix), allow(dead_code, reason = "the tests that use these helpers need signals"))]

#[cfg(unix)]
mod crowds;
#[cfg(unix)]
mod kills;
#[cfg(unix)]
mod restless;
pub mod server;
#[cfg(target_os = "linux")]
mod storage;

use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::Value;

/// All that an archive keeps and derives, without what depends on when or in which order it was read.
const CONTENTS: [&str; 6] = [
    "SELECT tool, key, name, logs.path, generation, generations.size, number, hex(hash) FROM units
     JOIN logs ON unit = units.id JOIN generations ON log = logs.id JOIN blocks USING (log, generation)",
    "SELECT path, log, token FROM sightings",
    "SELECT id, parent, title, cwd, started_at, updated_at, messages, prompts, calls FROM threads",
    "SELECT threads.id, place % (1 << 26), entries.id, at, digest FROM entries LEFT JOIN threads ON number = place >> 26",
    "SELECT id, position, slot, kind, text, detail FROM facts LEFT JOIN threads ON number = thread",
    "SELECT id, prose_index.rowid % (1 << 26) FROM prose_index ('shelf')
     LEFT JOIN threads ON number = prose_index.rowid >> 26",
];

/// One sorted line for each row.
fn contents(data: &Path) -> Vec<String> {
    let db = Connection::open(data.join("archive.db")).unwrap();
    let mut lines = Vec::new();
    for sql in CONTENTS {
        let mut query = db.prepare(sql).unwrap();
        let columns = query.column_count();
        let rows = query.query_map([], |row| (0..columns).map(|n| row.get(n)).collect::<Result<Vec<Value>, _>>());
        lines.extend(rows.unwrap().map(|row| format!("{:?}", row.unwrap())));
    }
    lines.sort();
    lines
}

/// Syncs the world's logs into a second archive that nothing disturbs, and compares the two.
#[track_caller]
fn assert_undisturbed(world: &crate::support::World, when: &str) {
    undisturbed(world, &["sync"]);
    let (found, expected) = (contents(&world.data), contents(&world.root.join("undisturbed")));
    let only_in = |a: &[String], b: &[String]| -> Vec<String> {
        a.iter().filter(|line| b.binary_search(line).is_err()).take(5).cloned().collect()
    };
    assert!(!expected.is_empty());
    assert!(
        found == expected,
        "{when}: {:#?} in place of {:#?}",
        only_in(&found, &expected),
        only_in(&expected, &found)
    );
}

fn undisturbed(world: &crate::support::World, args: &[&str]) {
    crate::support::stdout(world.command(args).env("SESSION_MEMORY_HOME", world.root.join("undisturbed")));
}

/// Text that compresses poorly.
fn noise(random: &mut fastrand::Rng, length: usize) -> String {
    (0..length).map(|n| if n % 9 == 8 { ' ' } else { random.alphanumeric() }).collect()
}
