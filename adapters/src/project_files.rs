//! The files and folders that tools keep in a project's checkout.

/// The instruction file that most tools read.
pub const COMMON_INSTRUCTIONS: &str = "AGENTS.md";

/// Claude Code reads `COMMON_INSTRUCTIONS` only while there is no such file, and its older releases never do.
pub const IMPORTING_INSTRUCTIONS: &str = "CLAUDE.md";

/// Every line of this file is a rule, with or without a heading.
pub const RULES: &str = ".cursorrules";

/// Some tools stop reading these once `COMMON_INSTRUCTIONS` exists.
pub const SHADOWED_BY_COMMON: &[&str] = &[IMPORTING_INSTRUCTIONS, RULES];

/// Where tools put worktrees inside a repository.
pub const WORKTREE_FOLDERS: &[&str] = &["/.claude/worktrees/", "/.worktrees/"];

/// The instruction files that any tool loads from the top of a checkout, the most widely read first.
pub fn instruction_files() -> Vec<&'static str> {
    let mut names = vec![IMPORTING_INSTRUCTIONS, COMMON_INSTRUCTIONS];
    for name in crate::ALL.iter().flat_map(|adapter| adapter.client().instructions) {
        if !name.contains('/') && !names.contains(name) {
            names.push(name);
        }
    }
    names
}
