//! A message's row id, which packs its session's number, its position and its kind. A hit in the index thus tells all
//! three without a lookup.

use std::ops::RangeInclusive;

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use schema::{Kind, SessionNumber};

const SESSION_SHIFT: u32 = 26;
const KIND_BITS: u32 = 3;

/// The last position that a message can have. The first is 1; a session's title is indexed at 0.
pub const LAST_POSITION: u32 = (1 << (SESSION_SHIFT - KIND_BITS)) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MessageRowId(pub i64);

impl MessageRowId {
    pub fn new(session: SessionNumber, position: u32, kind: Kind) -> Self {
        Self(session.0 << SESSION_SHIFT | i64::from(position) << KIND_BITS | kind as i64)
    }

    pub fn of_title(session: SessionNumber) -> Self {
        Self(session.0 << SESSION_SHIFT | ((1 << KIND_BITS) - 1))
    }

    /// The row ids of a session's messages from `position` on.
    pub fn span(session: SessionNumber, position: u32) -> RangeInclusive<i64> {
        Self::new(session, position, Kind::User).0..=((session.0 + 1) << SESSION_SHIFT) - 1
    }

    pub fn session(self) -> SessionNumber {
        SessionNumber(self.0 >> SESSION_SHIFT)
    }

    pub fn position(self) -> u32 {
        (self.0 >> KIND_BITS) as u32 & LAST_POSITION
    }

    /// `None` for a title.
    pub fn kind(self) -> Option<Kind> {
        Kind::ALL.get((self.0 & ((1 << KIND_BITS) - 1)) as usize).copied()
    }
}

impl ToSql for MessageRowId {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(target)
    }
}

impl FromSql for MessageRowId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}
