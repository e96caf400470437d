//! The CLI's `store.db`: one chat, as blobs that refer to each other by hash.
//!
//! It is kept as lines of `message` (a blob), `summary` (of a compaction), `damaged` (a blob that could not be read),
//! `step` (the times of a message or call) and lastly `chat`.

pub mod folder;
mod messages;
mod protobuf;
mod read;
mod results;

pub use messages::parse;
pub use read::{read, with_details};
