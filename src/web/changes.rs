//! Tells an open page whether to load again.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rusqlite::Connection;
use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::Archive;
use crate::settings::Settings;
use crate::{ids, sync};

#[derive(Serialize, JsonSchema)]
pub struct Revision {
    /// Differs after any process has changed the archive or `config.toml`.
    revision: String,
    /// Whether the first sync of this run is still going.
    syncing: bool,
    /// Why syncing last failed, until it succeeds again.
    problem: Option<String>,
}

pub struct Changes {
    /// SQLite counts other connections' commits for each connection, so this one stays open, outside any transaction.
    archive: Mutex<Archive>,
    sync: Mutex<SyncState>,
}

#[derive(Clone, Default)]
enum SyncState {
    #[default]
    Settled,
    First,
    Failed(Time, String),
}

impl Changes {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { archive: Mutex::new(Archive::open(settings)?), sync: Mutex::default() })
    }

    pub fn sync_started(&self) {
        *lock(&self.sync) = SyncState::First;
    }

    pub fn sync_ended(&self, problem: Option<String>) {
        *lock(&self.sync) = problem.map_or(SyncState::Settled, |problem| SyncState::Failed(Time::now(), problem));
    }

    pub(super) fn revision(&self) -> Result<Revision> {
        let archive = lock(&self.archive);
        let version = |db: &Connection| db.pragma_query_value(None, "data_version", |row| row.get::<_, i64>(0));
        let configured = archive.settings.data.join("config.toml").metadata().and_then(|file| file.modified()).ok();
        let state = format!("{:?}", (version(&archive.db)?, version(&archive.recorded)?, configured));
        let (syncing, problem) = match lock(&self.sync).clone() {
            SyncState::Settled => (false, None),
            SyncState::First => (true, None),
            // A later sync that found nothing new is not reported, but it leaves its time.
            SyncState::Failed(at, problem) => (false, (sync::last_run(&archive) <= Some(at)).then_some(problem)),
        };
        Ok(Revision { revision: ids::hex(ids::hash(&[&state])), syncing, problem })
    }
}

/// Neither value can be left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
