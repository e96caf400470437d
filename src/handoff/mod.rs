//! Summaries of where work stands, for people and for their memory files.
