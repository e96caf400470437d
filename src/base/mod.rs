//! Helpers that know nothing of the archive: errors, ids, text, dates, masking, files and git.

pub mod dates;
pub mod encoder;
pub mod error;
pub mod files;
pub mod git;
pub mod ids;
pub mod interrupt;
pub mod markers;
pub mod mask;
pub mod normalize;
pub mod quotation;
pub mod shell;
pub mod text;
#[cfg(any(feature = "meaning", feature = "remote"))]
pub mod tls;
pub mod words;
