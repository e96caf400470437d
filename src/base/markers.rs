//! The markers around whatever this program writes into a person's files or hands to a client. An import recognizes
//! them, so that the archive never quotes itself.

pub const BLOCK_START: &str = "<!-- session-memory:begin";
pub const BLOCK_END: &str = "<!-- session-memory:end -->";

/// How the name of the folder starts in which a client is run to curate. A session that ran there is not archived.
pub const SCRATCH_FOLDER: &str = "session-memory-curator-scratch-";

/// Set for a client that is run to curate, so that our hooks do nothing in it.
pub const CURATING_VARIABLE: &str = "SESSION_MEMORY_CURATING";
