//! What people wrote in a project's memory files.
