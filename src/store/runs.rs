//! Small files in the data folder that record when syncs ran and how they ended. They are outside the databases, so
//! that they still work when those are lost, damaged or full.

use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use schema::Time;

use crate::base::error::{Error, Result};
use crate::base::files;

/// This file exists once both databases have been created.
const CREATED: &str = "created";

/// This file's modification time is the last sync's. A sync that finds nothing new thus writes no row.
const SYNCED: &str = "synced";

/// This file's modification time is the last scheduled run's, and its text is that run's error.
const SCHEDULED: &str = "scheduled";

/// `SCHEDULED` is padded to this size and overwritten in place, which needs no free space on a full disk.
const ERROR_ROOM: usize = 2048;

/// This file's modification time is when the schedule was first found overdue.
const OVERDUE: &str = "overdue";

fn modified(data: &Path, name: &str) -> Option<Time> {
    data.join(name).metadata().and_then(|file| file.modified()).ok().map(Time::from)
}

fn touch(data: &Path, name: &str) -> Result<()> {
    Ok(files::private_file(&data.join(name))?.set_modified(SystemTime::now())?)
}

/// Whether the databases were ever created. If so, a missing one was lost.
pub fn has_archive(data: &Path) -> bool {
    [CREATED, SYNCED].iter().any(|name| data.join(name).exists())
}

pub fn note_archive(data: &Path) -> Result<()> {
    if data.join(CREATED).exists() { Ok(()) } else { touch(data, CREATED) }
}

/// When a sync last ran to its end.
pub fn last_sync(data: &Path) -> Option<Time> {
    modified(data, SYNCED)
}

pub fn note_sync(data: &Path) -> Result<()> {
    touch(data, SYNCED)
}

pub struct ScheduledRun {
    pub at: Time,
    pub error: Option<String>,
}

pub fn last_scheduled(data: &Path) -> Option<ScheduledRun> {
    let text = adapters::read_text(data.join(SCHEDULED)).unwrap_or_default();
    let error = Some(text.trim().to_owned()).filter(|error| !error.is_empty());
    Some(ScheduledRun { at: modified(data, SCHEDULED)?, error })
}

pub fn note_scheduled(data: &Path, error: Option<&Error>) -> Result<()> {
    let text = error.map(Error::to_string).unwrap_or_default();
    let mut bytes = text.as_bytes()[..text.floor_char_boundary(ERROR_ROOM)].to_vec();
    bytes.resize(ERROR_ROOM, b' ');
    Ok(files::private_file(&data.join(SCHEDULED))?.write_all(&bytes)?)
}

/// Clears the last scheduled run's error but keeps its time. Called after a manual sync has succeeded.
pub fn clear_scheduled_error(data: &Path) -> Result<()> {
    let Some(run) = last_scheduled(data).filter(|run| run.error.is_some()) else { return Ok(()) };
    note_scheduled(data, None)?;
    Ok(files::private_file(&data.join(SCHEDULED))?
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_millis(run.at.millis().unsigned_abs()))?)
}

/// When the schedule was first found overdue after `last_run`. The first call records the current time.
pub fn overdue_since(data: &Path, last_run: Time) -> Time {
    modified(data, OVERDUE).filter(|noted| *noted > last_run).unwrap_or_else(|| {
        // This fails in a read-only folder. A process that can write will record it later.
        let _ = touch(data, OVERDUE);
        Time::now()
    })
}
