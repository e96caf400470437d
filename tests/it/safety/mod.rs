//! Under default settings nothing leaks, nothing lands in the wrong project, and nothing is lost in silence.

mod alerts;
mod cancelling;
mod exclusions;
mod identity;
mod masking;
#[cfg(unix)]
mod odd_files;
mod rules;

use std::fs::File;

use serde_json::json;

use crate::support::{World, stdout};

/// What Claude Code's session-start hook prints in a folder.
fn hook(world: &World, folder: &str) -> String {
    let input = world.write(world.root.join("hook-input"), json!({"cwd": folder}).to_string());
    let mut hook = world.command(&["hook", "claude-code", "session-start", "--within=120000"]);
    stdout(hook.stdin(File::open(input).unwrap()))
}

/// Keeps other processes from syncing while the file is held.
fn hold_sync_lock(world: &World) -> File {
    let lock = File::open(world.data.join("sync.lock")).unwrap();
    lock.lock().unwrap();
    lock
}
