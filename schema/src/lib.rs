//! The normalized types that every tool's logs are turned into, and the SQL that stores them.
//!
//! Internal to `session-memory`: its interface is not stable.

#[macro_use]
mod named;
mod event;
mod header;
mod ids;
mod message;
mod time;
mod usage;

pub use event::{Author, Detail, Event, EventKind, Origin, Outcome, Status};
pub use header::{Header, Import, Relation, Role, TitleSource};
pub use ids::{GroupId, LogId, MessageId, SessionNumber};
pub use message::{Action, Change, Kind, ParsedMessage, Todo, TodoState};
pub use named::UnknownName;
pub use time::Time;
pub use usage::{Tokens, Usage};

/// Migrations of `archive.db`, in order. A database's `user_version` counts those applied.
pub const ARCHIVE_MIGRATIONS: &[&str] = &[
    include_str!("../migrations/archive/001_initial.sql"),
    include_str!("../migrations/archive/002_observations.sql"),
];

/// Migrations of `recorded.db`, in order.
pub const RECORDED_MIGRATIONS: &[&str] = &[
    include_str!("../migrations/recorded/001_initial.sql"),
    include_str!("../migrations/recorded/002_repository.sql"),
];

/// Migrations of `vectors.db`, in order.
pub const VECTOR_MIGRATIONS: &[&str] = &[include_str!("../migrations/vectors/001_initial.sql")];
