//! Sets up the clients and the schedule, and checks them. What each client needs is declared in its adapter.
//!
//! People's files are edited by adding and removing our own bytes, so that `uninstall` undoes `install` exactly.

pub mod doctor;
mod document;
mod editor;
mod entries;
pub mod hook;
pub mod install;
pub mod instructions;
mod launch;
mod receipt;
mod schedule;

use std::path::Path;

use adapters::Home;

/// A path as people write it, with `~` for the home directory.
fn shown(path: &Path, home: &Home) -> String {
    path.strip_prefix(&home.dir)
        .map_or_else(|_| path.to_owned(), |below| Path::new("~").join(below))
        .display()
        .to_string()
}
