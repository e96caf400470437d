//! `vectors.db`: a vector for each passage. It is a file of its own, so that a long run of embedding holds up no sync.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use schema::GroupId;

use super::archive::{Archive, database};
use super::catalog::{Catalog, Outline, Session};
use super::model::Model;
use super::passages::{self, Passage};
use super::sessions;
use crate::base::error::{Error, ErrorKind, Result, StorageFault};
use crate::base::{files, ids};

pub const FILE: &str = "vectors.db";

/// A session's id as a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SessionKey(i64);

impl SessionKey {
    pub fn of(session: &Session) -> Self {
        Self(ids::parse_hex(&session.id).unwrap_or_default())
    }
}

/// A session that search covers, and that should therefore have vectors.
pub struct Searched {
    pub outline: Outline,
    pub key: SessionKey,
    pub version: i64,
}

impl Searched {
    /// Newest first, subagents included.
    pub fn all(archive: &Archive, catalog: &Catalog) -> Result<Vec<Self>> {
        let (ids, version) = (sessions::integer_ids(&archive.db)?, passages::versions(archive));
        let of = |outline: Outline| {
            Some(Self { key: SessionKey(*ids.get(&outline.number)?), version: version(&outline), outline })
        };
        Ok(catalog.outlines(archive)?.into_iter().filter_map(of).collect())
    }

    pub fn is_embedded(&self, versions: &Versions) -> bool {
        versions.get(&self.key) == Some(&Some(self.version))
    }
}

/// The sessions that have any vectors, each with the version of it for which it has all.
pub type Versions = HashMap<SessionKey, Option<i64>>;

pub struct Stored<'a> {
    pub session: SessionKey,
    pub hash: i64,
    /// A `PassageKind`'s number.
    pub kind: u8,
    pub vector: &'a [u8],
}

pub struct Vectors {
    db: Connection,
}

impl Vectors {
    /// `None` if there are none.
    pub fn open(archive: &Archive) -> Result<Option<Self>> {
        let path = archive.settings.data.join(FILE);
        match (path.exists(), archive.is_read_only) {
            (false, _) => Ok(None),
            (true, true) => Ok(Some(Self { db: database::open_read_only(&path, schema::VECTOR_MIGRATIONS)? })),
            (true, false) => Self::create(&archive.settings.data).map(Some),
        }
    }

    fn create(data: &Path) -> Result<Self> {
        let db = database::open(&data.join(FILE), schema::VECTOR_MIGRATIONS, false)?;
        db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
        Ok(Self { db })
    }

    /// Opens them for writing, without any that another model made.
    pub fn of_model(data: &Path, model: &Model) -> Result<Self> {
        let vectors = Self::create(data)?;
        if !vectors.are_of(model)? {
            vectors.writing(|| {
                vectors.db.execute_batch("DELETE FROM passages; DELETE FROM sessions; DELETE FROM model")?;
                Ok(vectors.db.execute("INSERT INTO model VALUES (?, ?)", [model.name(), model.fingerprint()])?)
            })?;
        }
        Ok(vectors)
    }

    pub fn are_of(&self, model: &Model) -> Result<bool> {
        Ok(self.db.prepare("SELECT 1 FROM model WHERE fingerprint = ?")?.exists([model.fingerprint()])?)
    }

    pub fn is_sound(&self) -> Result<bool> {
        Ok(self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? == "ok")
    }

    pub fn remove_all(data: &Path) -> Result<()> {
        let remove = |suffix| files::unless_missing(std::fs::remove_file(data.join(format!("{FILE}{suffix}"))));
        ["-wal", "-shm", ""].into_iter().try_for_each(remove)
    }

    /// Runs `change` in one transaction, which no other writer can overlap.
    pub fn writing<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let changed = change()?;
        transaction.commit()?;
        Ok(changed)
    }

    pub fn versions(&self) -> Result<Versions> {
        let mut query = self.db.prepare("SELECT id, version FROM sessions")?;
        Ok(query.query_map([], |row| Ok((SessionKey(row.get(0)?), row.get(1)?)))?.collect::<Result<_, _>>()?)
    }

    pub fn sessions_in(&self, groups: &HashSet<GroupId>) -> Result<Vec<SessionKey>> {
        let mut query = self.db.prepare("SELECT id, log_group FROM sessions")?;
        let all = query.query_map([], |row| Ok((SessionKey(row.get(0)?), row.get(1)?)))?;
        let all = all.collect::<Result<Vec<_>, _>>()?;
        Ok(all.into_iter().filter(|(_, group)| groups.contains(group)).map(|(session, _)| session).collect())
    }

    pub fn count(&self) -> Result<u64> {
        Ok(self.db.query_row("SELECT count(*) FROM passages", [], |row| row.get(0))?)
    }

    /// The hashes of a session's passages that have a vector.
    pub fn hashes(&self, session: SessionKey) -> Result<HashSet<i64>> {
        let mut query = self.db.prepare_cached("SELECT hash FROM passages WHERE session = ?")?;
        Ok(query.query_map([session.0], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The vector that an equal passage of any session has.
    pub fn find(&self, hash: i64) -> Result<Option<Vec<u8>>> {
        let mut query = self.db.prepare_cached("SELECT vector FROM passages WHERE hash = ?")?;
        Ok(query.query_row([hash], |row| row.get(0)).optional()?)
    }

    pub fn insert(&self, session: &Session, passage: &Passage, vector: &[u8]) -> Result<()> {
        self.set_version(session, None)?;
        let mut insert = self.db.prepare_cached("INSERT OR REPLACE INTO passages VALUES (?, ?, ?, ?)")?;
        insert.execute((SessionKey::of(session).0, passage.hash, passage.kind as u8, vector))?;
        Ok(())
    }

    /// Notes that all passages of this version of the session have vectors, and removes those of `former` passages.
    pub fn complete(&self, session: &Session, version: i64, former: &HashSet<i64>) -> Result<()> {
        let mut delete = self.db.prepare_cached("DELETE FROM passages WHERE session = ? AND hash = ?")?;
        former.iter().try_for_each(|hash| delete.execute([SessionKey::of(session).0, *hash]).map(drop))?;
        self.set_version(session, Some(version))
    }

    fn set_version(&self, session: &Session, version: Option<i64>) -> Result<()> {
        let mut insert = self.db.prepare_cached("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)")?;
        insert.execute((SessionKey::of(session).0, session.group, version))?;
        Ok(())
    }

    pub fn remove(&self, sessions: &[SessionKey]) -> Result<()> {
        sessions.iter().try_for_each(|session| {
            self.db.prepare_cached("DELETE FROM passages WHERE session = ?")?.execute([session.0])?;
            self.db.prepare_cached("DELETE FROM sessions WHERE id = ?")?.execute([session.0])?;
            Ok(())
        })
    }

    /// Visits every vector. Those of one session mostly follow each other.
    pub fn scan(&self, mut visit: impl FnMut(Stored)) -> Result<()> {
        let mut query = self.db.prepare("SELECT session, hash, kind, vector FROM passages")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let (session, vector) = (SessionKey(row.get(0)?), row.get_ref(3)?.as_blob()?);
            visit(Stored { session, hash: row.get(1)?, kind: row.get(2)?, vector });
        }
        Ok(())
    }
}

pub fn is_damage(error: &Error) -> bool {
    error.kind() == ErrorKind::Storage(StorageFault::Damaged)
}

/// The usual advice for a damaged database is about kept data, which this file does not hold.
pub fn advised(error: Error) -> Error {
    if is_damage(&error) { error.with_hint(format!("`session-memory embed` makes {FILE} again")) } else { error }
}
