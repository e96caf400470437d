//! A message's row number, which also says whose it is and of what kind.

use std::ops::RangeInclusive;

use schema::Kind;

const THREAD_SHIFT: u32 = 26;
const KIND_BITS: u32 = 3;

/// The last position that a message can have. The first is 1; a session's title is indexed at 0.
pub const LAST_POSITION: u32 = (1 << (THREAD_SHIFT - KIND_BITS)) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub i64);

impl Place {
    pub fn new(thread: i64, position: u32, kind: Kind) -> Self {
        Self(thread << THREAD_SHIFT | i64::from(position) << KIND_BITS | kind as i64)
    }

    pub fn of_title(thread: i64) -> Self {
        Self(thread << THREAD_SHIFT | ((1 << KIND_BITS) - 1))
    }

    /// The places of a thread's messages from `position` on.
    pub fn span(thread: i64, position: u32) -> RangeInclusive<i64> {
        Self::new(thread, position, Kind::User).0..=((thread + 1) << THREAD_SHIFT) - 1
    }

    pub fn thread(self) -> i64 {
        self.0 >> THREAD_SHIFT
    }

    pub fn position(self) -> u32 {
        (self.0 >> KIND_BITS) as u32 & LAST_POSITION
    }

    /// `None` for a title.
    pub fn kind(self) -> Option<Kind> {
        Kind::ALL.get((self.0 & ((1 << KIND_BITS) - 1)) as usize).copied()
    }
}

/// The full-text table that holds messages of this kind.
pub fn index_of(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Injected => None,
        Kind::ToolCall | Kind::ToolResult => Some(TOOL_INDEX),
        _ => Some(PROSE_INDEX),
    }
}

pub const PROSE_INDEX: &str = "prose_index";
pub const TOOL_INDEX: &str = "tool_index";
