//! Looks for a word in the data folder as someone with the disk would.

use std::fs;

use aho_corasick::AhoCorasick;
use memchr::memmem;
use rusqlite::Connection;

use crate::support::{World, files_under};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub fn of(world: &World, word: &str) -> Vec<String> {
    // The index stores a word without the start that it shares with its neighbour, and without its ending.
    of_any(world, &AhoCorasick::new([&word[3..word.len() - 2]]).unwrap())
}

/// Where a word is found: in a file's bytes, in a zstd frame among them, or in a stored value once it is unpacked.
pub fn of_any(world: &World, words: &AhoCorasick) -> Vec<String> {
    let mut found = Vec::new();
    for file in files_under(&world.data) {
        if holds(&fs::read(&file).unwrap(), words) {
            found.push(file.display().to_string());
        }
    }
    for name in ["archive.db", "recorded.db"] {
        let db = Connection::open(world.data.join(name)).unwrap();
        let mut tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage").unwrap();
        for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
            if table_holds(&db, &table, words) {
                found.push(format!("table {table}"));
            }
        }
        // A frame that lies across free pages cannot be unpacked here, so there must be none.
        let free: u32 = db.pragma_query_value(None, "freelist_count", |row| row.get(0)).unwrap();
        found.extend((free > 0).then(|| format!("perhaps the free pages of {name}")));
    }
    found
}

fn table_holds(db: &Connection, table: &str, words: &AhoCorasick) -> bool {
    let mut query = db.prepare(&format!("SELECT * FROM {table}")).unwrap();
    let columns = query.column_count();
    let in_row = |row: &rusqlite::Row| {
        Ok((0..columns).any(|column| row.get_ref_unwrap(column).as_bytes().is_ok_and(|bytes| holds(bytes, words))))
    };
    query.query_map([], in_row).unwrap().any(Result::unwrap)
}

fn holds(bytes: &[u8], words: &AhoCorasick) -> bool {
    let unpacked = |start: usize| {
        let mut plain = Vec::new();
        let _ = zstd::stream::copy_decode(&bytes[start..], &mut plain);
        plain
    };
    words.is_match(bytes) || memmem::find_iter(bytes, &ZSTD_MAGIC).any(|start| words.is_match(&unpacked(start)))
}
