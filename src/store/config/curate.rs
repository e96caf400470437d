//! The `[curate]` table of `config.toml`.

use std::num::NonZeroU64;

use serde::Deserialize;

pub const KEYS: &[&str] = &["with", "path", "daily_bytes", "request_bytes", "timeout_seconds"];

/// The instructions take a third of a request of this size.
const SMALLEST_REQUEST: usize = 12_000;

#[derive(Clone, Deserialize)]
#[serde(default)]
pub struct Curate {
    /// The tool or the command with which the scheduled sync curates. Without one, it does not.
    pub with: Option<String>,
    /// The `PATH` with which the schedule runs it.
    pub path: Option<String>,
    /// The most that the schedule sends in 24 hours.
    pub daily_bytes: Size,
    pub request_bytes: Size,
    pub timeout_seconds: NonZeroU64,
}

impl Default for Curate {
    fn default() -> Self {
        let timeout_seconds = const { NonZeroU64::new(600).unwrap() };
        Self { with: None, path: None, daily_bytes: Size(300_000), request_bytes: Size(120_000), timeout_seconds }
    }
}

/// A number of bytes that a request fits in.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
pub struct Size(pub usize);

impl TryFrom<usize> for Size {
    type Error = String;

    fn try_from(bytes: usize) -> Result<Self, String> {
        (bytes >= SMALLEST_REQUEST).then_some(Self(bytes)).ok_or(format!("a request needs {SMALLEST_REQUEST} bytes"))
    }
}
