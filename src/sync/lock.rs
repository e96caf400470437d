//! One process at a time writes to `archive.db`. The system frees the lock when its holder dies.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::archive::{Archive, database};

pub struct Lock(#[expect(dead_code, reason = "held until dropped")] File);

impl Lock {
    pub fn wait(archive: &Archive) -> Result<Self> {
        let file = open(archive)?;
        file.lock()?;
        Ok(Self(file))
    }

    /// `None` if another process still has it after `patience`.
    pub fn try_for(archive: &Archive, patience: Duration) -> Result<Option<Self>> {
        let (file, start) = (open(archive)?, Instant::now());
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}

fn open(archive: &Archive) -> Result<File> {
    let data = &archive.settings.data;
    database::private_file(&data.join("sync.lock")).with_context(|| database::unwritable(data))
}
