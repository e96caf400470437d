//! Erases deleted rows from the database files. SQLite leaves them in FTS5 segments, free pages, the unused parts of
//! pages and the write-ahead log. `secure_delete` would miss copies left by earlier updates, so the database is
//! rewritten.

use std::time::Duration;

use rusqlite::Connection;

use crate::base::error::{Context, Result, ensure};
use crate::store::archive::{Archive, database};
use crate::store::index::{PROSE_INDEX, TOOL_INDEX};
use crate::store::vectors;

/// The values of a database's `scrub` setting, which names the next step: rewrite the pages, or empty the write-ahead
/// log.
const PAGES: &str = "pages";
const LOG: &str = "log";

/// How long to wait for readers that still see the old pages.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Database {
    Archive,
    Recorded,
    Vectors,
}

impl Database {
    fn file(self) -> &'static str {
        match self {
            Self::Archive => database::ARCHIVE,
            Self::Recorded => database::RECORDED,
            Self::Vectors => vectors::FILE,
        }
    }

    fn setting(self) -> String {
        format!("scrub {}", self.file())
    }
}

/// Records that a database needs scrubbing. Call it before the deletion or in the same transaction.
pub fn schedule(archive: &Archive, which: Database) -> Result<()> {
    archive.set_setting(&which.setting(), PAGES)
}

pub fn run(archive: &Archive) -> Result<()> {
    for which in [Database::Recorded, Database::Archive, Database::Vectors] {
        let Some(left) = archive.setting(&which.setting())? else { continue };
        let path = archive.settings.data.join(which.file());
        // `embed --off` may have removed the vectors since.
        if !path.exists() {
            archive.remove_setting(&which.setting())?;
            continue;
        }
        let db = database::connect(&path)?;
        let unfinished =
            || format!("forgotten sessions are gone, but {} holds traces until a later sync", which.file());
        if left == PAGES {
            rewrite(&db, which).with_context(unfinished)?;
            archive.set_setting(&which.setting(), LOG)?;
        }
        empty_log(&db).with_context(unfinished)?;
        archive.remove_setting(&which.setting())?;
    }
    Ok(())
}

fn rewrite(db: &Connection, which: Database) -> Result<()> {
    if which == Database::Archive {
        for index in [PROSE_INDEX, TOOL_INDEX] {
            db.execute(&format!("INSERT INTO {index} ({index}) VALUES ('optimize')"), [])?;
        }
    }
    Ok(db.execute_batch("VACUUM")?)
}

fn empty_log(db: &Connection) -> Result<()> {
    db.busy_timeout(PATIENCE)?;
    let blocked: bool = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get("busy"))?;
    ensure!(!blocked, "another program is still reading it; close that, then run `session-memory sync`");
    Ok(())
}
