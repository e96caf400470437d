//! One process at a time writes to `archive.db`. The system frees the lock when its holder dies.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use crate::base::error::{Context, Result};
use crate::base::files;
use crate::store::archive::{Archive, database};

/// Held until it is dropped.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn wait(archive: &Archive) -> Result<Self> {
        let file = open(archive)?;
        file.lock()?;
        Ok(Self { _file: file })
    }

    /// Takes the lock. `None` if another process still holds it after `patience`.
    pub fn try_for(archive: &Archive, patience: Duration) -> Result<Option<Self>> {
        let (file, start) = (open(archive)?, Instant::now());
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

fn open(archive: &Archive) -> Result<File> {
    let data = &archive.settings.data;
    files::private_file(&data.join(database::SYNC_LOCK)).with_context(|| database::unwritable(data))
}
