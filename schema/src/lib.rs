//! The normalized types that every tool's logs are turned into, and the SQL that stores them.
//!
//! Internal to `session-memory`: its interface is not stable.

#[macro_use]
mod named;
mod entry;
mod event;
mod header;
mod time;

pub use entry::{Action, Change, Entry, Kind, Todo, TodoState};
pub use event::{Author, Detail, Event, EventKind, Origin, Outcome, Status};
pub use header::{Header, Relation, Role, TitleSource};
pub use named::UnknownName;
pub use time::Time;

/// Migrations of `archive.db`, in order. A database's `user_version` counts those applied.
pub const ARCHIVE_MIGRATIONS: &[&str] = &[include_str!("../migrations/archive/001_initial.sql")];

/// Migrations of `recorded.db`, in order.
pub const RECORDED_MIGRATIONS: &[&str] = &[include_str!("../migrations/recorded/001_initial.sql")];
