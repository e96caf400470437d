//! Looks after archived data: plans what `forget` removes, verifies the archive and restores logs.

pub mod forget;
pub mod restore;
pub mod verify;
