//! Edits people's text files without disturbing what is theirs, and creates our own private ones.

mod checkout;
mod marked;
mod private;
mod text;

pub use checkout::Checkout;
pub use marked::{Block, block, blocks, with_block, without_block};
pub use private::{create_private_folder, private_file, unless_missing};
pub use text::{TextFile, plain};
