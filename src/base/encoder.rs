//! The model that turns texts into vectors. A build without the `meaning` feature has the same names, and refuses.

#[cfg(not(feature = "meaning"))]
pub use absent::{Encoder, similarity};
#[cfg(feature = "meaning")]
pub use encoder::{Encoder, similarity};

use super::error::{Result, failure};

/// Fails, saying how to get it, if this build cannot run a model.
pub fn require() -> Result<()> {
    if cfg!(feature = "meaning") {
        return Ok(());
    }
    let hint = "use a released binary, or install again with `--features meaning`";
    Err(failure!("this build cannot search by meaning").with_hint(hint))
}

#[cfg(not(feature = "meaning"))]
mod absent {
    use std::path::Path;

    use crate::base::error::Result;

    pub enum Encoder {}

    impl Encoder {
        pub fn open(_: &Path, _: Option<&str>) -> Result<Self> {
            Err(crate::base::error::failure!("this build lacks the `meaning` feature"))
        }

        pub fn embed(&self, _: &[&str]) -> Result<Vec<Vec<u8>>> {
            match *self {}
        }
    }

    pub fn similarity(_: &[u8], _: &[u8]) -> Option<f32> {
        None
    }
}
