//! Writes to the archive: reads the logs, derives sessions from them, and removes what was forgotten.

pub mod derive;
pub mod embed;
pub mod purge;
pub mod sync;
pub mod watch;
