//! One process at a time writes to `archive.db`, and one embeds. The system frees a lock when its holder dies.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use crate::base::error::{Context, Result};
use crate::base::files;
use crate::store::archive::{Archive, database};

const EMBED_LOCK: &str = "embed.lock";

/// Held until it is dropped.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn wait(archive: &Archive) -> Result<Self> {
        Self::wait_on(open(archive, database::SYNC_LOCK)?)
    }

    pub fn wait_for_embedding(archive: &Archive) -> Result<Self> {
        Self::wait_on(open(archive, EMBED_LOCK)?)
    }

    /// Takes the lock. `None` if another process still holds it after `patience`.
    pub fn try_for(archive: &Archive, patience: Duration) -> Result<Option<Self>> {
        Self::try_on(open(archive, database::SYNC_LOCK)?, patience)
    }

    pub fn try_for_embedding(archive: &Archive) -> Result<Option<Self>> {
        Self::try_on(open(archive, EMBED_LOCK)?, Duration::ZERO)
    }

    fn wait_on(file: File) -> Result<Self> {
        file.lock()?;
        Ok(Self { _file: file })
    }

    fn try_on(file: File, patience: Duration) -> Result<Option<Self>> {
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { _file: file })),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}

fn open(archive: &Archive, name: &str) -> Result<File> {
    let data = &archive.settings.data;
    files::private_file(&data.join(name)).with_context(|| database::unwritable(data))
}
