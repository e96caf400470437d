//! Reads what is to be blamed, `FILE[:FROM[-TO]]` or a commit, from the disk and from git.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::error::{Context, Error, Result, ensure};
use crate::base::git::blame::{self, Commit};
use crate::base::{git, normalize};
use crate::store::checkout;
use crate::store::settings::Settings;

/// In bytes. No agent wrote a larger file, and matching it would take long.
const LARGEST_FILE: u64 = 16 << 20;

pub struct Target {
    /// The top of the working tree.
    pub top: PathBuf,
    pub files: Vec<File>,
    /// By hash.
    pub commits: HashMap<String, Commit>,
    /// The hash of the commit that was named in place of a file.
    pub named_commit: Option<String>,
}

pub struct File {
    /// Its path from the top of the working tree, and then its former ones.
    pub paths: Vec<String>,
    pub lines: Vec<String>,
    /// The numbers of the lines in question, in order, each with the hash of its commit.
    pub asked: Vec<(usize, Option<String>)>,
}

impl Target {
    /// A relative path is taken from `folder`. If a file and a commit have the same name, the file wins.
    pub fn read(settings: &Settings, folder: &Path, given: &str) -> Result<Self> {
        let given = given.trim();
        ensure!(!given.is_empty(), invalid: "target", "name a file, with :FROM or :FROM-TO for some of its lines, or a commit");
        let path = |name: &str| folder.join(settings.expand(name));
        if path(given).is_file() {
            return Self::of_file(settings, &path(given), None);
        }
        if let Some((name, lines)) = given.rsplit_once(':').filter(|(name, _)| path(name).is_file()) {
            return Self::of_file(settings, &path(name), Some(lines));
        }
        if let Some((top, commit)) =
            git::checkout_of(folder).and_then(|top| blame::commit(&top, given).map(|commit| (top, commit)))
        {
            return Self::of_commit(top, commit);
        }
        ensure!(!path(given).is_dir(), invalid: "target", "{given:?} is a folder; name a file in it");
        let error =
            Error::not_found("target", format!("{given:?} is neither a file nor a commit in {}", folder.display()));
        Err(error.with_hint("write FILE, FILE:LINE, FILE:FROM-TO or a commit's hash"))
    }

    fn of_file(settings: &Settings, file: &Path, range: Option<&str>) -> Result<Self> {
        let file = file.canonicalize()?;
        let lines = read_lines(&file)?;
        let (from, to) = range.map_or(Ok((1, lines.len())), |range| line_range(range, lines.len()))?;
        let folder = file.parent().context("a file is in a folder")?;
        let repository = git::checkout_of(folder);
        let top = match &repository {
            Some(top) => top.clone(),
            None => checkout::around(folder, &settings.home.dir)?.top().canonicalize()?,
        };
        let path = normalize::folder(&file.strip_prefix(&top)?.to_string_lossy());
        let origins = repository.filter(|_| from <= to).map(|top| blame::origins(&top, &path, &(from..=to)));
        let mut origins = origins.transpose()?.unwrap_or_default();
        origins.paths.retain(|former| *former != path);
        origins.paths.insert(0, path);
        let asked = (from..=to).map(|line| (line, origins.lines.remove(&line))).collect();
        Ok(Self {
            top,
            files: vec![File { paths: origins.paths, lines, asked }],
            commits: origins.commits,
            named_commit: None,
        })
    }

    fn of_commit(top: PathBuf, commit: Commit) -> Result<Self> {
        let hash = commit.hash.clone();
        let file = |blame::ChangedFile { paths, lines, added }| File {
            paths,
            lines,
            asked: added.into_iter().map(|line| (line, Some(hash.clone()))).collect(),
        };
        let files = blame::changed_files(&top, &hash)?.into_iter().map(file).collect();
        Ok(Self { top, files, commits: HashMap::from([(hash.clone(), commit)]), named_commit: Some(hash) })
    }
}

fn read_lines(file: &Path) -> Result<Vec<String>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file).and_then(|opened| opened.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", file.display()))?;
    let is_text = bytes.len() as u64 <= LARGEST_FILE && !bytes.contains(&0);
    ensure!(is_text, invalid: "target", "{} is not text, or is over {} MiB", file.display(), LARGEST_FILE >> 20);
    Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect())
}

/// Reads `FROM` or `FROM-TO`. A `TO` past the end of the file means its last line.
fn line_range(range: &str, lines: usize) -> Result<(usize, usize)> {
    let (from, to) = range.split_once(['-', ',']).unwrap_or((range, range));
    let numbers = from
        .trim()
        .parse()
        .ok()
        .zip(to.trim().parse().ok())
        .filter(|(from, to): &(usize, usize)| (1..=*to).contains(from));
    let refusal =
        || Error::invalid("target", format!("{range:?} is no range of lines")).with_hint("write it like :12 or :12-30");
    let (from, to) = numbers.ok_or_else(refusal)?;
    ensure!(from <= lines, invalid: "target", "the file has no line {from}; its last is {lines}");
    Ok((from, to.min(lines)))
}
