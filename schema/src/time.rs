//! An instant: milliseconds since 1970 in SQL, RFC 3339 in UTC in JSON.

use std::borrow::Cow;
use std::fmt;
use std::time::SystemTime;

use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// The start of the year 9000, which leaves room for date arithmetic in any zone.
const LATEST: i64 = 221_845_392_000_000;

impl Time {
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// The latest time that a right clock can have given so far. Two machines' clocks may differ by ten minutes.
    pub fn latest_credible() -> Self {
        Self(Self::now().0 + 10 * 60 * 1000)
    }

    /// `None` for an instant that no log can mean.
    pub fn from_millis(millis: i64) -> Option<Self> {
        (0..LATEST).contains(&millis).then_some(Self(millis))
    }

    pub fn from_seconds(seconds: f64) -> Option<Self> {
        Self::from_millis((seconds * 1000.0) as i64)
    }

    /// Reads RFC 3339.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_millis(text.parse::<Timestamp>().ok()?.as_millisecond())
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }
}

impl From<Timestamp> for Time {
    fn from(time: Timestamp) -> Self {
        Self(time.as_millisecond().clamp(0, LATEST - 1))
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Timestamp::try_from(time).map(Self::from).unwrap_or_default()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not an RFC 3339 time"))
    }
}

impl schemars::JsonSchema for Time {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "format": "date-time"})
    }
}

impl ToSql for Time {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(target)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let millis = value.as_i64()?;
        Self::from_millis(millis).ok_or(FromSqlError::OutOfRange(millis))
    }
}
