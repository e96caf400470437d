//! Creates, opens and migrates the files of the data folder, all of which only their owner can read.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::base::error::{Context, Error, ErrorKind, Result, StorageFault};
use crate::base::files::private_file;

pub const ARCHIVE: &str = "archive.db";
pub const RECORDED: &str = "recorded.db";
pub const SYNC_LOCK: &str = "sync.lock";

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

/// Gives an import a larger cache and a higher size limit for the write-ahead log, which would otherwise be truncated
/// and grown again for each transaction.
pub fn tune_for_import(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 48000000")?)
}

/// Opens a database, creating or migrating it if needed. If it `has_existed` but is now missing or empty, the new one
/// is marked as a `REPLACEMENT`.
pub fn open(path: &Path, migrations: &[&str], has_existed: bool) -> Result<Connection> {
    // An empty file is opened only under the lock below, because two processes cannot enable WAL mode at once.
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        let db = connect(path)?;
        if version(&db, path, migrations)? == migrations.len() {
            return Ok(db);
        }
    }
    let folder = path.parent().unwrap_or(path);
    let lock = private_file(&folder.join("migrate.lock")).with_context(|| unwritable(folder))?;
    lock.lock()?;
    // Closing any handle to a file drops this process's locks on it, SQLite's included. So an existing file is not
    // opened.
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
    if applied == 0 && has_existed {
        transaction.pragma_update(None, "application_id", REPLACEMENT)?;
    }
    transaction.commit()?;
    Ok(db)
}

fn version(db: &Connection, path: &Path, migrations: &[&str]) -> Result<usize> {
    let version: usize =
        db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(|error| unopened(path, error.into()))?;
    if version > migrations.len() {
        let message = format!(
            "{} was written by a newer session-memory (format {version}; this one reads up to {})",
            path.display(),
            migrations.len()
        );
        return Err(Error::new(ErrorKind::NewerFormat, message)
            .with_hint("nothing was changed; upgrade session-memory to open it"));
    }
    Ok(version)
}

/// Describes a failure to open. The hint names the damaged file, so that nobody discards the other database too.
fn unopened(path: &Path, error: Error) -> Error {
    let error = error.context(format!("cannot open {}", path.display()));
    match error.kind() {
        ErrorKind::Storage(StorageFault::Damaged) => {
            error.with_hint(format!("it is damaged and was left as it is; {}", replacing(path)))
        }
        _ => error,
    }
}

/// Advice on what to do when this database is beyond repair.
pub fn replacing(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().display();
    format!(
        "put back a copy of {name}, or move that one file out of the data folder and run `session-memory sync`, and `pull` if you push; keep the other files"
    )
}

/// The `PRAGMA application_id` of a database that was created in place of a lost one. Restoring a backup thus clears
/// the mark.
const REPLACEMENT: i32 = i32::from_be_bytes(*b"lost");

pub fn is_replacement(db: &Connection) -> Result<bool> {
    Ok(db.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))? == REPLACEMENT)
}

/// Clears the `REPLACEMENT` mark, once the loss has been dealt with.
pub fn accept_replacement(db: &Connection) -> Result<()> {
    if is_replacement(db)? {
        db.pragma_update(None, "application_id", 0)?;
    }
    Ok(())
}

/// Opens a database in a folder that cannot be written, such as from inside an agent's sandbox.
pub fn open_read_only(path: &Path, migrations: &[&str]) -> Result<Connection> {
    // If another process has the database open, its `-wal` and `-shm` files exist and can be shared as usual.
    let shared = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX);
    let shared = shared.and_then(|db| db.execute_batch("PRAGMA schema_version").map(|()| db));
    let db = shared
        .or_else(|_| adapters::open_without_side_files(path))
        .with_context(|| format!("cannot open {}", path.display()))?;
    if version(&db, path, migrations)? < migrations.len() {
        let error = Error::storage(
            StorageFault::ReadOnly,
            format!("{} needs an upgrade, but its folder is read-only", path.display()),
        );
        return Err(error.with_hint("run `session-memory sync` where that folder can be written"));
    }
    Ok(db)
}

/// Whether the folder is on a network file system, where the locks and shared memory of SQLite's write-ahead log do
/// not work.
#[cfg(target_os = "linux")]
pub fn is_on_network(folder: &Path) -> bool {
    rustix::fs::statfs(folder).is_ok_and(|found| is_network_type(found.f_type as u32))
}

/// Takes the `f_type` of `statfs`. These are NFS, SMB (three), AFS (two), Coda, Ceph, Lustre, GPFS and BeeGFS.
#[cfg(target_os = "linux")]
fn is_network_type(magic: u32) -> bool {
    matches!(
        magic,
        0x6969
            | 0x517b
            | 0xff53_4d42
            | 0xfe53_4d42
            | 0x5346_414f
            | 0x6b41_4653
            | 0x7375_7245
            | 0x00c3_6400
            | 0x0bd0_0bd0
            | 0x4750_4653
            | 0x1983_0326
    )
}

#[cfg(target_os = "macos")]
pub fn is_on_network(folder: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(folder).is_ok_and(|found| found.f_flags & MNT_LOCAL == 0)
}

/// On Windows, a mapped drive resolves to its share's path.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_on_network(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|real| real.to_string_lossy().starts_with(r"\\?\UNC\"))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn nfs_is_a_network_and_a_local_disk_is_not() {
        assert!(is_network_type(rustix::fs::NFS_SUPER_MAGIC as u32));
        assert!(!is_on_network(tempfile::tempdir().unwrap().path()));
    }
}
