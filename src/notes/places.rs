//! Where a project's memory files are.

use std::fs;
use std::path::{Path, PathBuf};

use schema::EventKind;

use crate::files::checkout::links_out;

/// The files that agents load by themselves. The first that exists takes the session log.
pub const INSTRUCTION_FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", ".hermes.md"];

pub const PROJECT_MEMORY: &str = "project-memory.md";
pub const CODING_DECISIONS: &str = "coding-decisions.md";
pub const PENDING_WORK: &str = "pending-work.md";
pub const SESSION_HISTORY: &str = "session-history.md";
pub const ARCHITECTURE: &str = "architecture.md";

/// The files of a memory folder, each with what its text is when no heading says.
const FOLDER_FILES: [(&str, EventKind); 4] = [
    (PROJECT_MEMORY, EventKind::Discovery),
    (CODING_DECISIONS, EventKind::Decision),
    (PENDING_WORK, EventKind::Todo),
    (ARCHITECTURE, EventKind::Discovery),
];

/// How many folders are looked into, and how many entries of one are looked at.
const MOST_FOLDERS: usize = 200;
const MOST_ENTRIES: usize = 2000;

pub struct Place {
    pub path: PathBuf,
    /// What text under no known heading is. With `None`, such text gives no note.
    pub unheaded: Option<EventKind>,
}

pub fn memory_files(root: &Path) -> Vec<Place> {
    let beside = entries(root);
    let instructions = INSTRUCTION_FILES.iter().filter_map(|name| named(&beside, name));
    let mut places: Vec<_> = instructions.map(|path| Place { path, unheaded: None }).collect();
    for folder in memory_folders(root) {
        let within = entries(&folder);
        let found = |&(name, kind)| Some(Place { path: named(&within, name)?, unheaded: Some(kind) });
        places.extend(FOLDER_FILES.iter().filter_map(found));
    }
    places.extend(named(&beside, ".cursorrules").map(|path| Place { path, unheaded: Some(EventKind::Rule) }));
    // Any text of such a file can reach a context, so it must not be a link to a private one.
    places.retain(|place| place.unheaded.is_none() || !links_out(root, &place.path));
    places
}

pub fn readme(root: &Path) -> Option<Place> {
    let beside = entries(root);
    let path = ["README.md", "README.rst", "README.txt", "README"].iter().find_map(|name| named(&beside, name))?;
    (!links_out(root, &path)).then_some(Place { path, unheaded: Some(EventKind::Discovery) })
}

/// The folders that hold memory files: the root, those in it, and those in `docs` or a hidden folder.
pub fn memory_folders(root: &Path) -> Vec<PathBuf> {
    let folders = |parent: &Path| entries(parent).into_iter().filter(|path| !path.ends_with(".git") && path.is_dir());
    let goes_deeper = |folder: &&PathBuf| name(folder).starts_with('.') || name(folder).eq_ignore_ascii_case("docs");
    let near: Vec<_> = folders(root).take(MOST_FOLDERS).collect();
    let deeper = near.iter().filter(goes_deeper).flat_map(|folder| folders(folder)).take(MOST_FOLDERS);
    // Many projects have an `architecture.md` that is no memory file.
    let holds_memory = |folder: &PathBuf| {
        [PROJECT_MEMORY, CODING_DECISIONS, PENDING_WORK].iter().any(|name| folder.join(name).is_file())
    };
    [root.to_owned()].into_iter().chain(near.iter().cloned()).chain(deeper).filter(holds_memory).collect()
}

/// The file of this name in `folder`, in any letter case.
pub fn find(folder: &Path, wanted: &str) -> Option<PathBuf> {
    named(&entries(folder), wanted)
}

fn named(entries: &[PathBuf], wanted: &str) -> Option<PathBuf> {
    let exact = entries.iter().find(|path| name(path) == wanted);
    exact.or_else(|| entries.iter().find(|path| name(path).eq_ignore_ascii_case(wanted))).cloned()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_ENTRIES);
    let mut paths: Vec<_> = listed.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
