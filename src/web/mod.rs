//! The web UI and its REST API.

pub mod export;
mod prose;
