//! Syncs whenever a log changes.
