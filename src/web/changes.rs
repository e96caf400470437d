//! Tells an open page whether to load again.

use std::sync::{Mutex, MutexGuard, PoisonError};

use schema::Time;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::{App, ChangeCounter};
use crate::base::error::Result;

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
    app: App,
    counter: Mutex<ChangeCounter>,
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
    pub(super) fn new(app: &App) -> Result<Self> {
        Ok(Self { app: app.clone(), counter: Mutex::new(app.change_counter()?), sync: Mutex::default() })
    }

    pub fn sync_started(&self) {
        *lock(&self.sync) = SyncState::First;
    }

    pub fn sync_ended(&self, problem: Option<String>) {
        *lock(&self.sync) = problem.map_or(SyncState::Settled, |problem| SyncState::Failed(Time::now(), problem));
    }

    pub(super) fn revision(&self) -> Result<Revision> {
        let (syncing, problem) = match lock(&self.sync).clone() {
            SyncState::Settled => (false, None),
            SyncState::First => (true, None),
            // A later sync that found nothing new is not reported, but it leaves its time.
            SyncState::Failed(at, problem) => (false, (self.app.last_sync() <= Some(at)).then_some(problem)),
        };
        Ok(Revision { revision: lock(&self.counter).revision()?, syncing, problem })
    }
}

/// Ignores poisoning, since a panic cannot leave either locked value half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
