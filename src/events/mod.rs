//! Events: the facts worth showing and what was recorded, each with the status that later events give it.
//!
//! Nothing here is stored. `session` chooses among one session's facts, and `fold` works out statuses over a project.

mod claim;
mod find;
mod fold;
mod history;
mod item;
mod select;
mod session;
mod suite;
mod terms;

pub use claim::Claim;
pub use find::find;
pub use history::{History, Part};
pub use item::{Item, Role, first_status};
pub use select::{Request, of_project, select};
pub use suite::test_command;
pub use terms::Terms;
