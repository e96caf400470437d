//! What the next agent in a project is told.
