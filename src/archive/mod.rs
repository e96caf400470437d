//! The archive on disk, and reading from it.
//!
//! `archive.db` holds the logs' bytes, which are kept for good, and what is derived from them, which can be rebuilt.
//! `recorded.db` holds what people and agents recorded. The migrations in `schema/` describe every table.

pub mod catalog;
pub mod database;
pub mod keep;
pub mod kin;
pub mod logs;
pub mod messages;
pub mod packing;
pub mod place;
pub mod raw;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};

use crate::mask::Masker;
use crate::settings::Settings;

/// A change to `archive.db`, prepared on any thread and applied by the one writer, inside its transaction.
pub struct Write {
    /// About how many bytes it writes, so that the writer can bound its transaction.
    pub weight: usize,
    pub apply: Apply,
}

type Apply = Box<dyn FnOnce(&Connection) -> Result<()> + Send>;

impl Write {
    pub fn new(weight: usize, apply: impl FnOnce(&Connection) -> Result<()> + Send + 'static) -> Self {
        Self { weight, apply: Box::new(apply) }
    }
}

/// Takes writes. An error means that the work is to stop.
pub type Sink<'a> = &'a dyn Fn(Write) -> Result<()>;

pub struct Archive {
    pub db: Connection,
    pub recorded: Connection,
    pub settings: Settings,
}

impl Archive {
    /// Opens the archive, which is created or upgraded where need be.
    pub fn open(settings: &Settings) -> Result<Self> {
        let data = &settings.data;
        database::create_private_folder(data).with_context(|| database::unwritable(data))?;
        let db = database::open(&data.join(database::ARCHIVE), schema::ARCHIVE_MIGRATIONS)?;
        let recorded = database::open(&data.join(database::RECORDED), schema::RECORDED_MIGRATIONS)?;
        // A power cut may cost the archive its last commit, which the next sync reads again. Nothing repeats a record.
        db.pragma_update(None, "synchronous", "NORMAL")?;
        recorded.pragma_update(None, "synchronous", "FULL")?;
        Ok(Self { db, recorded, settings: settings.clone() })
    }

    /// Starts a read transaction that lasts until this `Archive` is dropped, and loads the sessions as they are in it.
    /// While it lasts the write-ahead log cannot be emptied, so a server opens the archive anew for each request.
    pub fn snapshot(&self) -> Result<catalog::Catalog> {
        self.db.execute_batch("BEGIN")?;
        catalog::Catalog::load(self)
    }

    pub fn masker(&self) -> Masker {
        Masker::new(&self.settings.config.secret_patterns)
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self.db.query_row("SELECT value FROM settings WHERE key = ?", [key], |row| row.get(0)).optional()?)
    }

    pub fn set_setting(&self, key: &str, value: &str) -> Result<()> {
        self.db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, value])?;
        Ok(())
    }
}
