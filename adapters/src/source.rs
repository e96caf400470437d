//! Files on disk, and the logs that they turn out to be.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, ErrorCode, OpenFlags};
use schema::Role;
use url::Url;
use walkdir::{DirEntry, WalkDir};

/// A file that may hold logs.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub size: u64,
    pub modified: SystemTime,
    /// The inode, or what stands in for it: it changes when the file is replaced.
    pub identity: u64,
    /// Set where `path` is a folder that could not be listed, so that any logs in it are missed.
    pub listing_error: Option<String>,
}

impl Source {
    fn new(path: PathBuf, metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let identity = metadata.created().map_or(0, |time| nanoseconds(time) as u64);
        Self {
            path,
            size: metadata.len(),
            modified: metadata.modified().unwrap_or(UNIX_EPOCH),
            identity,
            listing_error: None,
        }
    }

    pub fn file(path: PathBuf) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self::new(path, &metadata))
    }

    /// The files at most `depth` levels below `folder` whose paths are `wanted`. Links are followed, and loops end.
    pub fn under(folder: &Path, depth: usize, wanted: impl Fn(&Path) -> bool) -> Vec<Self> {
        let source = |entry: walkdir::Result<DirEntry>| match entry {
            Ok(entry) if entry.file_type().is_file() && wanted(entry.path()) => Self::file(entry.into_path()),
            Ok(_) => None,
            Err(error) => Self::unlistable(error.path().unwrap_or(folder), error.io_error()?),
        };
        WalkDir::new(folder).max_depth(depth).follow_links(true).into_iter().filter_map(source).collect()
    }

    /// What `find` gives for each entry of `folder`.
    pub fn in_each_child(folder: &Path, find: impl Fn(&Path) -> Vec<Self>) -> Vec<Self> {
        match folder.read_dir() {
            Ok(children) => children.flatten().flat_map(|child| find(&child.path())).collect(),
            Err(error) => Vec::from_iter(Self::unlistable(folder, &error)),
        }
    }

    /// `None` where the error only means that there is no such folder.
    fn unlistable(folder: &Path, error: &io::Error) -> Option<Self> {
        let is_absent = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
            || folder.is_symlink() && !folder.exists();
        let listing_error = Some(error.to_string());
        (!is_absent).then(|| Self {
            path: folder.to_owned(),
            size: 0,
            modified: UNIX_EPOCH,
            identity: 0,
            listing_error,
        })
    }

    /// Makes a change in `other` count as a change in this.
    pub fn including(mut self, other: &Self) -> Self {
        self.size += other.size;
        self.modified = self.modified.max(other.modified);
        self
    }

    /// A SQLite database together with its write-ahead log. An empty log, which a mere reader leaves, is no change.
    pub fn with_wal(self) -> Self {
        match Self::file(wal_of(&self.path)).filter(|wal| wal.size > 0) {
            Some(wal) => self.including(&wal),
            None => self,
        }
    }

    /// Differs whenever the file must be read again. It starts with the identity and a colon.
    pub fn stamp(&self) -> String {
        format!("{:x}:{:x}:{:x}", self.identity, self.size, nanoseconds(self.modified))
    }
}

fn nanoseconds(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
}

pub enum SourceKind {
    /// The file is one log, kept byte for byte. One whose name ends in `.zst` is unpacked first.
    File(Log),
    /// The file is a database or holds several sessions, and is read through `Adapter::read_store`.
    Store,
    /// The file holds history that cannot be read. The text says why, and what to do instead.
    Unreadable(&'static str),
}

/// One part of one session.
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    /// The session's key: the same for all of its logs, wherever they move.
    pub session: String,
    /// Tells the session's logs apart, and orders those of one role. Two copies of a log have the same name.
    pub name: String,
    pub role: Role,
    /// Something seen beside the log that the parser needs, such as the project's folder.
    pub hint: Option<String>,
}

impl Log {
    pub fn new(session: impl Into<String>, name: impl Into<String>, role: Role) -> Self {
        Self { session: session.into(), name: name.into(), role, hint: None }
    }
}

/// Receives the sessions of a database, each as JSON lines. A `token` is any text that changes when its session does.
pub trait Store {
    /// Notes that the log is still there, and tells whether `token` differs from the one that it was last kept with.
    fn wants(&mut self, log: &Log, token: &str) -> bool;

    /// Keeps the log's current content. Rows in a stable order, with new ones last, take the least room.
    fn keep(&mut self, log: &Log, token: &str, lines: &[u8]) -> anyhow::Result<()>;
}

/// Opens another program's live database: read-only, and seeing its write-ahead log.
pub(crate) fn open_foreign(path: &Path) -> rusqlite::Result<Connection> {
    // SQLite would wait for ever to open a FIFO.
    if !path.is_file() {
        return Err(rusqlite::Error::InvalidPath(path.to_owned()));
    }
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(Duration::from_secs(2))?;
    match db.execute_batch("PRAGMA schema_version").map_err(|error| error.sqlite_error_code()) {
        Err(Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) => open_without_side_files(path),
        _ => Ok(db),
    }
}

/// Opens a database in a folder that cannot be written, where SQLite cannot create the side files that it needs to
/// share a write-ahead log. No lock is taken, so this is for a database that no other program has open.
pub fn open_without_side_files(path: &Path) -> rusqlite::Result<Connection> {
    let invalid = || rusqlite::Error::InvalidPath(path.to_owned());
    let mut uri = Url::from_file_path(std::path::absolute(path).map_err(|_| invalid())?).map_err(|()| invalid())?;
    let has_wal = Source::file(wal_of(path)).is_some_and(|wal| wal.size > 0);
    let without_locks = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
    uri.set_query(Some(if has_wal { without_locks } else { "immutable=1" }));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(uri.as_str(), flags)?;
    // In this mode SQLite keeps the index of the write-ahead log in memory.
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(db)
}

fn wal_of(database: &Path) -> PathBuf {
    let mut wal = database.as_os_str().to_owned();
    wal.push("-wal");
    wal.into()
}

/// Opens a regular file. Opening a FIFO or a device in its place could block for ever.
pub fn open_file(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// The content of a regular file. See `open_file`.
pub(crate) fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_file(path.as_ref())?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a regular file. See `open_file`.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    io::read_to_string(open_file(path.as_ref())?)
}

/// The name of the file or folder `levels` above `path`; 0 is the file's own.
pub(crate) fn name_at(path: &Path, levels: usize) -> &str {
    // Every sync asks this several times of every file, and `Path::ancestors` would take a tenth of an idle sync's
    // time.
    let mut names = path.as_os_str().as_encoded_bytes().rsplit(|&byte| std::path::is_separator(byte.into()));
    names.nth(levels).and_then(|name| std::str::from_utf8(name).ok()).unwrap_or_default()
}

/// Hands over a JSON-lines file that many sessions share, one log for each value of `field`.
pub(crate) fn share_out(path: &Path, field: &str, role: Role, store: &mut dyn Store) -> anyhow::Result<()> {
    let bytes = read_file(path)?;
    let mut sessions = std::collections::BTreeMap::<String, Vec<u8>>::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let mut session = None;
        let whole = crate::jsonl::records(line, |record| {
            session = crate::json::parse(record)?[field].as_str().map(str::to_owned);
            Ok(())
        });
        // Lines that name no session are kept together, under an empty key.
        if whole.is_ok() || line.ends_with(b"\n") {
            sessions.entry(session.unwrap_or_default()).or_default().extend_from_slice(line);
        }
    }
    for (session, lines) in sessions {
        let (log, token) = (Log::new(session, name_at(path, 0), role), crate::text::hash(&lines));
        if store.wants(&log, &token) {
            store.keep(&log, &token, &lines)?;
        }
    }
    Ok(())
}
