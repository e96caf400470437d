//! The archive's numeric ids. Each has its own type, so that one cannot be passed for another.

use std::fmt;

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub i64);

        /// Sixteen hexadecimal digits.
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:016x}", self.0)
            }
        }

        impl ToSql for $name {
            fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(target)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    };
}

id! {
    /// A log group: all logs that one tool filed under one session key. As text, it is the id of that session.
    GroupId
}

id! {
    /// One log of a log group.
    LogId
}

id! {
    /// A message. It is the same after a reindex and on another machine.
    MessageId
}

id! {
    /// A session's row number. Unlike the session's id, it holds only in this archive and until the next reindex.
    SessionNumber
}
