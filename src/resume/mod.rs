//! Picks a session to continue, and the command that opens it.
