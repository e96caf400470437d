//! What a sync stores so that an answer need not read all sessions.

mod catalog;
#[cfg(unix)]
mod hook;
mod rollups;

use rusqlite::Connection;

use crate::support::World;

fn archive(world: &World) -> Connection {
    Connection::open(world.data.join("archive.db")).unwrap()
}

fn count(world: &World, table: &str) -> u64 {
    archive(world).query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}
