//! The databases and the configuration. Each module owns some tables and holds the SQL for them; the migrations in
//! `schema/` describe every table. Some tables have older names than their types:
//!
//! | Table | Type |
//! |---|---|
//! | `units` | `LogGroup` |
//! | `threads` | `Session` |
//! | `entries` | `Message` |

pub mod actions;
pub mod archive;
pub mod catalog;
pub mod catalog_due;
pub mod checkout;
pub mod config;
pub mod facts;
pub mod forks;
pub mod index;
pub mod lock;
pub mod messages;
pub mod model;
pub mod passages;
pub mod progress;
pub mod project;
pub mod recorded;
pub mod rollups;
pub mod runs;
pub mod scrub;
pub mod seen;
pub mod sessions;
pub mod settings;
pub mod tombstones;
pub mod usage;
pub mod vectors;
