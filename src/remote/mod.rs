//! Shares kept data between a person's machines, through a folder or an S3 bucket.
//! `docs/internals/push-format.md` has the format.
//!
//! - A machine writes only under its own prefix, and never changes an object.
//! - What a target lacks is worked out from its listing, so a lost object is simply sent again.
//! - Merging only adds, and can be repeated. Whatever the order of pulls, all machines end with the same generations,
//!   and `archive::logs` puts them in the same order.

mod connection;
mod coverage;
mod format;
mod identity;
mod key;
mod manifest;
mod merge;
mod outgoing;
mod pack;
mod pull;
mod push;
mod recover;
mod rows;
mod s3;
mod state;
mod store;
mod survey;
mod takeover;
mod tombstones;

use indicatif::ProgressBar;
use serde::Serialize;
use state::Direction;
pub use state::{State, state};
pub use store::Target;

use self::connection::TargetConnection;
use crate::base::error::{Result, ensure};
use crate::store::archive::Archive;

pub struct Options<'a> {
    /// Shows the person a notice at once, so that it is not lost if the run then fails.
    pub tell: &'a dyn Fn(&str),
    pub progress: ProgressBar,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub target: String,
    /// The folder of the target that this machine writes in.
    pub prefix: String,
    /// How many packs went either way.
    pub packs: u64,
    /// The size of all objects that went either way, indexes included.
    pub bytes_sent: u64,
    pub bytes_received: u64,
    pub sessions_added: u64,
    pub messages_added: u64,
    /// Recorded events and resolutions.
    pub records_added: u64,
    pub forgotten: Vec<tombstones::Forgotten>,
    /// What kept a part of the work from being done.
    pub problems: Vec<String>,
}

/// A push that a person runs: the only thing that creates a key or a target's folder. With `anew`, it fills a target
/// that has lost all it held. The caller must hold no lock or transaction, here or in `pull` and `exchange`.
pub fn push(
    archive: &Archive,
    target: &Target,
    take_over: Option<&str>,
    anew: bool,
    options: &Options,
) -> Result<Report> {
    let _lock = connection::wait_for_lock(archive)?;
    let outcome = TargetConnection::start(archive, target, anew, options).and_then(|connection| match take_over {
        Some(machine) => takeover::run(connection, machine),
        None => push::run(connection),
    });
    state::note(archive, target, Direction::Push, outcome)
}

pub fn pull(archive: &Archive, target: &Target, options: &Options) -> Result<Report> {
    let _lock = connection::wait_for_lock(archive)?;
    state::note(archive, target, Direction::Pull, TargetConnection::join(archive, target, options).and_then(pull::run))
}

/// The scheduled push and pull. It does nothing with no target in `config.toml`, or while another is under way.
pub fn exchange(archive: &Archive, tell: &dyn Fn(&str)) -> Result<()> {
    let Some(target) = Target::configured(&archive.settings)? else { return Ok(()) };
    let Some(_lock) = connection::try_lock(archive)? else { return Ok(()) };
    let options = Options { tell, progress: ProgressBar::hidden() };
    let mut problems = Vec::new();
    for direction in [Direction::Push, Direction::Pull] {
        let outcome = TargetConnection::join(archive, &target, &options).and_then(|connection| match direction {
            Direction::Push => push::run(connection),
            Direction::Pull => pull::run(connection),
        });
        match state::note(archive, &target, direction, outcome) {
            Ok(report) => problems.extend(report.problems),
            Err(error) => problems.push(format!("{error}")),
        }
    }
    problems.dedup();
    ensure!(problems.is_empty(), problems.join("\n"));
    Ok(())
}
