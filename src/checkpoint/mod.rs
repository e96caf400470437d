//! Saves a repository's uncommitted work before a destructive step.
