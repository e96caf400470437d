//! Claude Code logs `relocated` both for `/cd` and for entering a worktree. Only `/cd` can lead to another project.

use schema::Header;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Moves {
    /// The last folder moved to. Its record is written again whenever the session closes.
    last: Option<String>,
}

impl Moves {
    /// Handles a `relocated` record. `by_worktree_tool` says that a call which enters or leaves a worktree awaits its
    /// result.
    pub fn relocate(&mut self, folder: &str, by_worktree_tool: bool, header: &mut Header) {
        if self.last.replace(folder.to_owned()).as_deref() == Some(folder) {
            return;
        }
        let current = header.moved_to.as_deref().or(header.cwd.as_deref()).unwrap_or(folder);
        if by_worktree_tool || main_checkout(current) == main_checkout(folder) {
            header.move_to(folder);
        } else if header.first_prompt.is_none() {
            // Nothing was asked in the first folder, so the whole session belongs to this one.
            header.cwd = Some(folder.to_owned());
            header.move_to(folder);
        } else {
            header.continue_in(folder);
        }
    }
}

/// The checkout above a worktree that Claude Code made. Any other folder is returned as it is.
fn main_checkout(folder: &str) -> &str {
    let above = |worktrees| folder.split_once(worktrees).map(|(above, _)| above);
    above("/.claude/worktrees/").or_else(|| above(r"\.claude\worktrees\")).unwrap_or(folder)
}
