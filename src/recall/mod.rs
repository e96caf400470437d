//! Answers from the archive: searches, events with their status, SQL views and a project's context.

pub mod activity;
pub mod blame;
mod changed_files;
pub mod context;
mod diff;
pub mod event_projects;
pub mod events;
pub mod filter;
pub mod fix;
pub mod markdown;
pub mod notes;
pub mod request;
pub mod rollup;
pub mod search;
pub mod sql;
pub mod usage;
