//! Writes archived logs back where their tools look for them.
