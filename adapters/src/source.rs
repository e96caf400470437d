//! Files on disk, and the logs that they turn out to be.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, OpenFlags};
use schema::Role;
use walkdir::WalkDir;

/// A file that may hold logs.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub size: u64,
    pub modified: SystemTime,
    /// The inode, or what stands in for it: it changes when the file is replaced.
    pub identity: u64,
}

impl Source {
    fn new(path: PathBuf, metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let identity = metadata.created().map_or(0, |time| nanoseconds(time) as u64);
        Self { path, size: metadata.len(), modified: metadata.modified().unwrap_or(UNIX_EPOCH), identity }
    }

    pub fn file(path: PathBuf) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self::new(path, &metadata))
    }

    /// The files at most `depth` levels below `folder` whose paths are `wanted`. Links are followed, and loops end.
    pub fn under(folder: &Path, depth: usize, wanted: impl Fn(&Path) -> bool) -> Vec<Self> {
        let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file() && wanted(entry.path()));
        files.filter_map(|entry| Self::file(entry.into_path())).collect()
    }

    /// Makes a change in `other` count as a change in this.
    pub fn including(mut self, other: &Self) -> Self {
        self.size += other.size;
        self.modified = self.modified.max(other.modified);
        self
    }

    /// A SQLite database together with its write-ahead log. An empty log, which a mere reader leaves, is no change.
    pub fn with_wal(self) -> Self {
        let mut wal = self.path.clone().into_os_string();
        wal.push("-wal");
        match Self::file(wal.into()).filter(|wal| wal.size > 0) {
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

pub enum Reading {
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

/// Receives the sessions of a database, each as JSON lines.
pub trait Store {
    /// Notes that the log is still there, and tells whether `token` differs from the one that it was last kept with.
    fn wants(&mut self, log: &Log, token: &str) -> bool;

    /// Keeps the log's current content. Rows in a stable order, with new ones last, take the least room.
    fn keep(&mut self, log: &Log, token: &str, lines: &[u8]) -> anyhow::Result<()>;
}

/// Opens another program's live database: read-only, and seeing its write-ahead log.
pub(crate) fn open_foreign(path: &Path) -> rusqlite::Result<Connection> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(Duration::from_secs(2))?;
    Ok(db)
}

/// The name of the file or folder `levels` above `path`; 0 is the file's own.
pub(crate) fn name_at(path: &Path, levels: usize) -> &str {
    // Every sync asks this several times of every file, and `Path::ancestors` is a tenth of an idle one.
    let mut names = path.as_os_str().as_encoded_bytes().rsplit(|&byte| std::path::is_separator(byte.into()));
    names.nth(levels).and_then(|name| std::str::from_utf8(name).ok()).unwrap_or_default()
}

/// Hands over a JSON-lines file that many sessions share, one log for each value of `field`.
pub(crate) fn share_out(path: &Path, field: &str, role: Role, store: &mut dyn Store) -> anyhow::Result<()> {
    let bytes = std::fs::read(path)?;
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
