//! Edits people's text files without disturbing what is theirs.

pub mod checkout;
mod marked;
mod text;

pub use marked::{Block, block, blocks, with_block, without_block};
pub use text::{TextFile, plain};
