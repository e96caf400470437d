//! Events: the facts worth showing and what was recorded, each with the status that later events give it.
//!
//! `session` cuts one session into pieces of work and chooses among its facts, and `fold` works out statuses over a
//! project. Only a large project's rollup stores any of that.

mod candidates;
mod claim;
mod curated;
mod find;
mod fold;
mod history;
mod item;
mod select;
mod session;
mod suite;

pub use candidates::UNLISTED;
pub use claim::Claim;
pub use find::{find, ids_in};
pub use history::{History, Part};
pub use item::{Item, REPORTED_DONE, Role, first_status};
pub use select::{Request, of_project, select};
pub use suite::test_command;

pub use crate::extract::terms::{Terms, is_same_wording};
