//! What has reached the commit that is checked out.

use std::collections::HashSet;
use std::path::Path;

use schema::Time;

use super::ask;

pub struct Commit {
    pub hash: String,
    pub short_hash: String,
    pub at: Time,
    pub message: String,
    /// Relative to the top of the working tree. Empty unless asked for.
    pub files: Vec<String>,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

/// Git counts in seconds, and a commit of the same second may have come first.
fn after(time: Time) -> String {
    format!("--since=@{} +0000", time.millis() / 1000 + 1)
}

/// At most `most` of the commits of `HEAD` that were made after a time, newest first.
pub fn commits_after(checkout: &Path, time: Time, most: usize, with_files: bool) -> Vec<Commit> {
    let (most, files) = (format!("--max-count={most}"), if with_files { "--name-only" } else { "--no-patch" });
    let format = "--format=%x00%H%x1f%h%x1f%ct%x1f%B%x1f";
    let args = ["-c", "core.quotePath=false", "log", "--no-show-signature", "--no-renames", format, files, &most];
    let log = ask(checkout, &[&args[..], &[&after(time), "HEAD", "--"]].concat()).unwrap_or_default();
    let commit = |record: &str| {
        let mut fields = record.split('\x1f');
        Some(Commit {
            hash: fields.next()?.to_owned(),
            short_hash: fields.next()?.to_owned(),
            at: Time::from_seconds(fields.next()?.parse().ok()?)?,
            message: fields.next()?.trim().to_owned(),
            files: fields.next()?.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect(),
        })
    };
    log.split('\0').filter_map(commit).collect()
}

pub fn count_after(checkout: &Path, time: Time) -> Option<usize> {
    ask(checkout, &["rev-list", "--count", &after(time), "HEAD", "--"])?.parse().ok()
}

/// Whether `HEAD` has all the changes of a branch that was committed to after a time. It may have them by a merge, a
/// rebase or a squash.
pub fn has_changes_of(checkout: &Path, branch: &str, time: Time) -> bool {
    let branch = format!("refs/heads/{branch}");
    let changed =
        |range: &str| ask(checkout, &["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", range, "--"]);
    let compare = || {
        ask(checkout, &["rev-list", "--max-count=1", &after(time), &branch, "--"]).filter(|tip| !tip.is_empty())?;
        let (own, differing) = (changed(&format!("HEAD...{branch}"))?, changed(&format!("HEAD..{branch}"))?);
        // A branch without commits of its own has no changes either, while its work may be uncommitted.
        if own.is_empty() {
            let log = ask(checkout, &["log", "--walk-reflogs", "--format=%gs", &branch, "--"])?;
            return Some(log.lines().any(|entry| entry.starts_with("commit")));
        }
        let differing: HashSet<_> = differing.split_terminator('\0').collect();
        Some(own.split_terminator('\0').all(|file| !differing.contains(file)))
    };
    compare().unwrap_or(false)
}

/// Whether the latest commit after a time that changed how often a word occurs removed it, and added it nowhere.
pub fn was_removed(checkout: &Path, word: &str, time: Time) -> bool {
    let args = ["log", "--max-count=1", "--format=", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv"];
    let patch = ask(checkout, &[&args[..], &[&format!("-S{word}"), &after(time), "HEAD", "--"]].concat());
    let patch = patch.unwrap_or_default();
    let has = |sign: char| patch.lines().any(|line| line.starts_with(sign) && line.contains(word));
    has('-') && !has('+')
}
