//! Asks git which commit each line of a file comes from, and which lines a commit added.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use schema::Time;

use super::{ask, command, output};
use crate::base::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    /// A rebase, an amend and a cherry-pick keep this time.
    pub authored_at: Time,
    pub committed_at: Time,
}

#[derive(Default)]
pub struct Origins {
    /// By line number, the hash of the line's commit. Uncommitted lines are absent.
    pub lines: HashMap<usize, String>,
    pub commits: HashMap<String, Commit>,
    /// The paths that the file had in those commits and just before them.
    pub paths: Vec<String>,
}

/// Follows renames. `path` is relative to `top`.
pub fn origins(top: &Path, path: &str, lines: &RangeInclusive<usize>) -> Result<Origins> {
    let range = format!("{},{}", lines.start(), lines.end());
    let blame = ["-c", "core.quotePath=false", "blame", "--porcelain", "--no-textconv", "-L", &range, "--", path];
    match output(command(top).args(blame)) {
        Ok(porcelain) => Ok(parse_porcelain(&porcelain)),
        // Git refuses a file that no commit holds yet.
        Err(_)
            if ask(top, &["cat-file", "-e", &format!("HEAD:{path}")]).is_none() && ask(top, &["version"]).is_some() =>
        {
            Ok(Origins::default())
        }
        Err(error) => Err(error),
    }
}

fn parse_porcelain(porcelain: &str) -> Origins {
    let (mut origins, mut hash) = (Origins::default(), "");
    for (name, value) in
        porcelain.split('\n').filter(|line| !line.starts_with('\t')).filter_map(|line| line.split_once(' '))
    {
        let path = match name {
            "filename" => Some(value),
            "previous" => value.split_once(' ').map(|(_, path)| path),
            _ => None,
        };
        origins.paths.extend(path.filter(|path| origins.paths.iter().all(|known| known != path)).map(str::to_owned));
        if name.len() >= 40 {
            hash = name;
            let is_committed = hash.bytes().any(|digit| digit != b'0');
            if let Some(line) = value.split(' ').nth(1).and_then(|line| line.parse().ok()).filter(|_| is_committed) {
                origins.lines.insert(line, hash.to_owned());
                origins
                    .commits
                    .entry(hash.to_owned())
                    .or_insert_with(|| Commit { hash: hash.to_owned(), ..Commit::default() });
            }
        } else if let Some(commit) = origins.commits.get_mut(hash) {
            match name {
                "author-time" => commit.authored_at = seconds(value),
                "committer-time" => commit.committed_at = seconds(value),
                "summary" => commit.subject = value.to_owned(),
                _ => {}
            }
        }
    }
    origins
}

fn seconds(text: &str) -> Time {
    text.parse().ok().and_then(Time::from_seconds).unwrap_or_default()
}

/// `None` if `revision` names no commit of the repository.
pub fn commit(top: &Path, revision: &str) -> Option<Commit> {
    let hash = ask(top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])?;
    let shown = ask(top, &["show", "--no-patch", "--no-show-signature", "--format=%at%n%ct%n%s", &hash, "--"])?;
    let mut fields = shown.split('\n');
    let (authored_at, committed_at) = (seconds(fields.next()?), seconds(fields.next()?));
    Some(Commit { hash, subject: fields.next().unwrap_or_default().to_owned(), authored_at, committed_at })
}

/// A text file as a commit left it.
pub struct ChangedFile {
    /// Its path, and then its former one if the commit renamed it.
    pub paths: Vec<String>,
    pub lines: Vec<String>,
    /// The numbers of the lines that the commit added.
    pub added: Vec<usize>,
}

/// The files to which a commit added lines. A merge is compared with its first parent.
pub fn changed_files(top: &Path, hash: &str) -> Result<Vec<ChangedFile>> {
    let whole_files = format!("--unified={}", i32::MAX / 2);
    let options = ["--root", "--no-commit-id", "--diff-merges=first-parent", "--no-prefix", "-M", "-p", &whole_files];
    let patch = output(command(top).args(["-c", "core.quotePath=false", "diff-tree"]).args(options).arg(hash))?;
    Ok(format!("\n{patch}").split("\ndiff --git ").filter_map(changed_file).collect())
}

fn changed_file(patch: &str) -> Option<ChangedFile> {
    let (head, hunk) = patch.split_once("\n@@ ")?;
    let named = |prefix: &str| {
        head.lines().find_map(|line| line.strip_prefix(prefix)).map(|path| path.trim_end_matches('\t').to_owned())
    };
    let paths = [named("+++ ")?].into_iter().chain(named("rename from ")).collect();
    let mut file = ChangedFile { paths, lines: Vec::new(), added: Vec::new() };
    for line in hunk.split('\n').skip(1).filter(|line| !line.starts_with(['-', '\\'])) {
        file.lines.push(line.get(1..).unwrap_or_default().to_owned());
        file.added.extend(line.starts_with('+').then_some(file.lines.len()));
    }
    (!file.added.is_empty()).then_some(file)
}
