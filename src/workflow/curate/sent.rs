//! The log of what was sent to a model from this machine. It holds sizes, and no text of any session.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use schema::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Context, Result};
use crate::base::files::{self, TextFile};

pub const DAY: i64 = 24 * 60 * 60 * 1000;

/// For how many days a request stays in the log.
const KEPT_DAYS: i64 = 30;

/// One request.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    pub at: Time,
    /// The tool or the command.
    pub to: String,
    pub bytes: usize,
    pub sessions: usize,
    pub scheduled: bool,
    /// Whether its answer was stored. If not, and with no error, it is under way or was killed.
    pub applied: bool,
    pub error: Option<String>,
}

/// The right to send, which one process has at a time. The system frees it when that dies.
pub struct SendLog {
    path: PathBuf,
    /// Oldest first.
    pub entries: Vec<Sent>,
    _lock: File,
}

fn path(data: &Path) -> PathBuf {
    data.join("curate").join("sent.json")
}

/// Oldest first. A log that cannot be read is as good as none.
pub fn read(data: &Path) -> Vec<Sent> {
    serde_json::from_str(&adapters::read_text(path(data)).unwrap_or_default()).unwrap_or_default()
}

/// The requests of the last 24 hours.
pub fn of_last_day(entries: &[Sent]) -> impl Iterator<Item = &Sent> {
    entries.iter().filter(|sent| Time::now().millis() - sent.at.millis() < DAY)
}

impl SendLog {
    /// `None` while another process has it.
    pub fn lock(data: &Path) -> Result<Option<Self>> {
        let folder = data.join("curate");
        let opened = files::create_private_folder(&folder).and_then(|()| files::private_file(&folder.join("lock")));
        let lock = opened.with_context(|| format!("cannot write to {}", folder.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { path: path(data), entries: read(data), _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Notes a request before it is sent, so that it counts even if this process is killed, and then how it ended.
    pub fn send<T>(&mut self, sent: Sent, exchange: impl FnOnce() -> Result<T>) -> Result<T> {
        self.entries.retain(|old| sent.at.millis() - old.at.millis() < KEPT_DAYS * DAY);
        let index = self.entries.len();
        self.entries.push(sent);
        self.save()?;
        let outcome = exchange();
        self.entries[index].applied = outcome.is_ok();
        self.entries[index].error = outcome.as_ref().err().map(|error| match error.field() {
            // Such an error quotes the model, and so perhaps a session that is later forgotten.
            Some("answer") => "its answer was of no use".to_owned(),
            _ => error.to_string(),
        });
        self.save().and(outcome)
    }

    fn save(&self) -> Result<()> {
        TextFile::read(&self.path)?.save(&serde_json::to_string_pretty(&self.entries)?).map(drop)
    }
}
