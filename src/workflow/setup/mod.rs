//! Sets up the clients and the schedule. What each client needs is declared in its adapter.
//!
//! People's files are edited by adding and removing our own bytes, so that `uninstall` undoes `install` exactly.

mod curation;
mod document;
pub mod editor;
pub mod entries;
pub mod install;
pub mod instructions;
pub mod launch;
pub mod receipt;
pub mod rules;
pub mod schedule;

use std::path::Path;

use adapters::Home;

/// A path as people write it, with `~` for the home directory.
pub fn shown(path: &Path, home: &Home) -> String {
    path.strip_prefix(&home.dir)
        .map_or_else(|_| path.to_owned(), |below| Path::new("~").join(below))
        .display()
        .to_string()
}
