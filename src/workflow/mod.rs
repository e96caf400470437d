//! Tasks that reach beyond the archive: resuming, handing off, checkpoints, setting up clients and status.

pub mod checkpoint;
pub mod curate;
pub mod doctor;
pub mod handoff;
pub mod health;
pub mod report;
pub mod resume;
pub mod setup;
pub mod status;
