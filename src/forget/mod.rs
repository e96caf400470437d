//! Removes sessions for good.
