//! What people wrote in a project's memory files, for the context.
//!
//! This runs in every session-start hook, so it opens a bounded number of files and reads only the start of each.

pub mod files;
pub mod own;
mod parse;
pub mod sections;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use adapters::{Home, Summary};
use schema::{Author, EventKind, Time};

use crate::base::files::{Checkout, plain};
use crate::base::git;
use crate::base::normalize::{ancestors, folder_key};

/// How much of a file is read.
const LONGEST_FILE: u64 = 512 * 1024;

/// The most notes of one kind that are taken from a file.
const MOST_OF_A_KIND: usize = 20;

/// The most notes that are taken from tools' own session summaries.
const MOST_SUMMARIES: usize = 3;

/// A longer item is a pasted document, and gives no note.
const LONGEST_NOTE: usize = 4000;

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// A goal, rule, blocker, decision or TODO, each still open or current; or a discovery, for background.
    pub kind: EventKind,
    /// One line, neither masked nor truncated. The caller must mask it before truncating it.
    pub text: String,
    /// The file: relative to the project's root, or starting with `~`.
    pub source: String,
    /// The date that the item names, else that of the file.
    pub at: Time,
    /// A person, except for the summaries that a tool keeps of its own sessions.
    pub author: Author,
}

/// The notes of the project at `root`, in file and line order. Skips what this program wrote, items that are ticked off
/// or struck out, and unreadable files.
pub fn read(root: &Path, home: &Home) -> Vec<Note> {
    let mut notes = Vec::new();
    for file in files::memory_files(root) {
        notes.extend(of_file(root, &file));
    }
    notes.extend(of_tools(root, home));
    if notes.is_empty() {
        notes.extend(files::readme(root).and_then(|file| of_file(root, &file).into_iter().next()));
    }
    // One instruction file is often a copy of another, or a link to it.
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert((note.kind, note.text.clone())));
    notes
}

fn of_file(root: &Path, file: &files::MemoryFile) -> Vec<Note> {
    let Some((text, modified)) = Checkout::new(root).resolve(&file.path).ok().and_then(|path| start_of(&path)) else {
        return Vec::new();
    };
    let source = file.path.strip_prefix(root).unwrap_or(&file.path).to_string_lossy().replace('\\', "/");
    let mut notes = Vec::<Note>::new();
    for item in parse::items(&own::persons_text(&text), file.unheaded) {
        let of_its_kind = notes.iter().filter(|note| note.kind == item.kind).count();
        if of_its_kind < MOST_OF_A_KIND && item.text.len() <= LONGEST_NOTE {
            let at = item.dated.unwrap_or(modified);
            notes.push(Note { kind: item.kind, text: item.text, source: source.clone(), at, author: Author::Person });
        }
    }
    notes
}

/// The openings of the newest summaries that tools wrote of their sessions in this project.
fn of_tools(root: &Path, home: &Home) -> Vec<Note> {
    let project = folder_key(&root.to_string_lossy());
    let ran_here = |summary: &Summary| {
        let cwd = folder_key(&summary.cwd);
        // A repository that lies within the project's folder is another project.
        let mut between = ancestors(&cwd).take_while(|above| *above != project);
        ancestors(&cwd).any(|above| above == project) && !between.any(|above| git::is_clone(Path::new(above)))
    };
    let note = |summary: Summary| {
        let text = parse::opening(&own::persons_text(&summary.markdown)).filter(|text| text.len() <= LONGEST_NOTE)?;
        let file =
            summary.file.strip_prefix(&home.dir).map_or(summary.file.clone(), |below| Path::new("~").join(below));
        let source = file.to_string_lossy().replace('\\', "/");
        Some(Note { kind: EventKind::Discovery, text, source, at: summary.at, author: Author::Agent })
    };
    let summaries = adapters::ALL.iter().flat_map(|adapter| adapter.summaries(home));
    summaries.filter(ran_here).filter_map(note).take(MOST_SUMMARIES).collect()
}

/// The file's first whole lines, and when it was last changed.
fn start_of(path: &Path) -> Option<(String, Time)> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(LONGEST_FILE).read_to_end(&mut bytes).ok()?;
    if metadata.len() > LONGEST_FILE {
        bytes.truncate(memchr::memrchr(b'\n', &bytes)?);
    }
    let is_text = !bytes.contains(&0);
    is_text.then_some((plain(&String::from_utf8_lossy(&bytes)), metadata.modified().ok()?.into()))
}
