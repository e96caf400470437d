//! The archive on disk, and reading from it.
//!
//! `archive.db` holds the logs' bytes, which are kept for good, and what is derived from them, which can be rebuilt.
//! `recorded.db` holds what people and agents recorded. The migrations in `schema/` describe every table.

pub mod database;
pub mod groups;
pub mod log_writer;
pub mod logs;
pub mod packing;
pub mod pulled;
pub mod raw;
pub mod row_id;
pub mod rules;

use std::cell::OnceCell;
use std::io;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};

use crate::base::error::{Context, Result, failure};
use crate::base::files;
use crate::base::mask::{Masker, RowMasker};
use crate::store::runs;
use crate::store::settings::Settings;

/// A change to `archive.db`. Any thread can prepare one; the writer thread applies it inside its transaction.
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

/// Hands a write to the writer thread. An error tells the caller to stop.
pub type Sink<'a> = &'a dyn Fn(Write) -> Result<()>;

pub struct Archive {
    pub db: Connection,
    pub recorded: Connection,
    pub settings: Settings,
    /// Whether the data folder cannot be written, so that the archive can only be read.
    pub is_read_only: bool,
    row_masker: OnceCell<RowMasker>,
}

impl Archive {
    /// Opens the archive, which is created or upgraded where need be.
    pub fn open(settings: &Settings) -> Result<Self> {
        let data = &settings.data;
        files::create_private_folder(data).with_context(|| database::unwritable(data))?;
        let (archive_path, recorded_path) = (data.join(database::ARCHIVE), data.join(database::RECORDED));
        if is_read_only(data) && archive_path.exists() {
            let db = database::open_read_only(&archive_path, schema::ARCHIVE_MIGRATIONS)?;
            let recorded = database::open_read_only(&recorded_path, schema::RECORDED_MIGRATIONS)?;
            return Ok(Self { is_read_only: true, ..Self::of(db, recorded, settings) });
        }
        if database::is_on_network(data) {
            let error = failure!("{} is on a network file system, where SQLite can corrupt it", data.display());
            return Err(error.with_hint(
                "move it to a local disk and set SESSION_MEMORY_HOME to it; `push` can keep a copy on the network",
            ));
        }
        let has_existed = runs::has_archive(data);
        let db = database::open(&archive_path, schema::ARCHIVE_MIGRATIONS, has_existed)?;
        let recorded = database::open(&recorded_path, schema::RECORDED_MIGRATIONS, has_existed)?;
        runs::note_archive(data)?;
        // A power cut may lose the archive's last commit, which the next sync reads again from the logs. A recorded
        // event has no such source, so `recorded.db` is flushed on every commit.
        db.pragma_update(None, "synchronous", "NORMAL")?;
        recorded.pragma_update(None, "synchronous", "FULL")?;
        Ok(Self::of(db, recorded, settings))
    }

    pub fn of(db: Connection, recorded: Connection, settings: &Settings) -> Self {
        Self { db, recorded, settings: settings.clone(), is_read_only: false, row_masker: OnceCell::new() }
    }

    /// Starts a read transaction that lasts until this `Archive` is dropped. While it lasts the write-ahead log cannot
    /// be emptied, so a server opens the archive anew for each request.
    pub fn hold_still(&self) -> Result<()> {
        Ok(self.db.execute_batch("BEGIN")?)
    }

    /// Runs `change` in one transaction of `recorded.db`.
    pub fn recording<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        // Immediate, since a transaction that has read cannot wait for another writer.
        let transaction = Transaction::new_unchecked(&self.recorded, TransactionBehavior::Immediate)?;
        let changed = change()?;
        transaction.commit()?;
        Ok(changed)
    }

    /// Runs `change` in a savepoint of `archive.db`, and rolls it back if it fails. The inner result is `change`'s.
    pub fn attempt<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
        self.db.execute_batch("SAVEPOINT attempt")?;
        let outcome = change();
        self.db.execute_batch(if outcome.is_ok() {
            "RELEASE attempt"
        } else {
            "ROLLBACK TO attempt; RELEASE attempt"
        })?;
        Ok(outcome)
    }

    /// Values that change whenever another connection commits to either database.
    pub fn data_versions(&self) -> Result<[i64; 2]> {
        let version = |db: &Connection| db.pragma_query_value(None, "data_version", |row| row.get(0));
        Ok([version(&self.db)?, version(&self.recorded)?])
    }

    /// The names of the databases that were lost and recreated. They are reported until `accept_losses` is called.
    pub fn lost_files(&self) -> Result<Vec<&'static str>> {
        let mut lost = Vec::new();
        for (name, db) in [(database::ARCHIVE, &self.db), (database::RECORDED, &self.recorded)] {
            lost.extend(database::is_replacement(db)?.then_some(name));
        }
        Ok(lost)
    }

    pub fn accept_losses(&self) -> Result<()> {
        [&self.db, &self.recorded].into_iter().try_for_each(database::accept_replacement)
    }

    pub fn masker(&self) -> Masker {
        Masker::new(&self.settings.config.secret_patterns)
    }

    /// The masker that all text read from derived rows must pass through.
    pub fn row_masker(&self) -> Result<&RowMasker> {
        if let Some(known) = self.row_masker.get() {
            return Ok(known);
        }
        let newer_rules = rules::has_outdated_rows(self)?.then(|| self.masker());
        Ok(self.row_masker.get_or_init(|| RowMasker::new(newer_rules)))
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self.db.query_row("SELECT value FROM settings WHERE key = ?", [key], |row| row.get("value")).optional()?)
    }

    pub fn set_setting(&self, key: &str, value: &str) -> Result<()> {
        self.db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, value])?;
        Ok(())
    }

    pub fn remove_setting(&self, key: &str) -> Result<()> {
        self.db.execute("DELETE FROM settings WHERE key = ?", [key])?;
        Ok(())
    }
}

/// Tries a write, because a sandbox can deny writes that the folder's mode allows.
fn is_read_only(data: &Path) -> bool {
    let refusal = files::private_file(&data.join(database::SYNC_LOCK)).map_err(|error| error.kind());
    matches!(refusal, Err(io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem))
}
