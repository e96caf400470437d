//! The editor's `state.vscdb`, in which a chat is a "composer" and a message a "bubble".
//!
//! A chat of any layout is kept as the same lines: each `bubble` in order, after any file `content` that it refers to,
//! then `damaged` for each row that could not be read, and lastly the `chat` with its `folder`.

mod bubbles;
mod calls;
mod chats;
mod lines;
mod workspaces;

pub use bubbles::parse;
pub use chats::read_chats;
use rusqlite::{Connection, OptionalExtension};
pub use workspaces::{folder_of, read_tabs};

/// One row of a key-value table, in a transaction of its own so that the editor never waits long. An absent row reads
/// as empty, like the nulls that Cursor leaves behind.
fn value(db: &Connection, table: &str, key: &str) -> rusqlite::Result<Vec<u8>> {
    let mut select = db.prepare_cached(&format!("SELECT CAST(value AS BLOB) FROM {table} WHERE key = ?"))?;
    Ok(select.query_row([key], |row| row.get::<_, Option<_>>(0)).optional()?.flatten().unwrap_or_default())
}

fn has_table(db: &Connection, table: &str) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM sqlite_master WHERE name = ?")?.exists([table])
}
