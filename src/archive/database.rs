//! Creates, opens and migrates the files of the data folder, all of which only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub const ARCHIVE: &str = "archive.db";
pub const RECORDED: &str = "recorded.db";

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file for writing, leaving its content as it is.
pub fn private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}

pub fn unwritable(data: &Path) -> String {
    format!("cannot write to {} (make it writable, or set SESSION_MEMORY_HOME to another folder)", data.display())
}

/// Opens a database that is known to be of the current format.
pub fn connect(path: &Path) -> Result<Connection> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(Duration::from_secs(30))?;
    db.set_prepared_statement_cache_capacity(64);
    Ok(db)
}

pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    // The write-ahead log is set up while a database is still empty, and one process at a time may do that.
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        let db = connect(path)?;
        if version(&db, path, migrations)? == migrations.len() {
            return Ok(db);
        }
    }
    let folder = path.parent().unwrap_or(path);
    let lock = private_file(&folder.join("migrate.lock")).with_context(|| unwritable(folder))?;
    lock.lock()?;
    // Closing a file drops this process's locks on it, so one that SQLite may have open is left alone.
    if !path.exists() {
        private_file(path).with_context(|| unwritable(folder))?;
    }
    let mut db = connect(path)?;
    let applied = version(&db, path, migrations)?;
    if applied == 0 {
        db.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")?;
    }
    let transaction = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    migrations[applied..].iter().try_for_each(|migration| transaction.execute_batch(migration))?;
    transaction.pragma_update(None, "user_version", migrations.len())?;
    transaction.commit()?;
    Ok(db)
}

fn version(db: &Connection, path: &Path, migrations: &[&str]) -> Result<usize> {
    let version: usize = db
        .pragma_query_value(None, "user_version", |row| row.get(0))
        .with_context(|| format!("cannot open {}", path.display()))?;
    ensure!(
        version <= migrations.len(),
        "{} was written by a newer session-memory (format {version}; this one reads up to {}). Nothing was changed; \
         upgrade session-memory to open it",
        path.display(),
        migrations.len()
    );
    Ok(version)
}

/// What a person can do about a failure of the storage, if this is one.
pub fn remedy(error: &anyhow::Error) -> Option<&'static str> {
    let code = error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())?;
    match code {
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => {
            Some("Free some space on the data folder's disk and try again; nothing archived is lost")
        }
        ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied => {
            Some("Make the data folder and its files writable, or set SESSION_MEMORY_HOME to another folder")
        }
        ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => Some(
            "The archive is damaged and was left as it is; copy the data folder, then run `session-memory doctor --deep`",
        ),
        _ => None,
    }
}
