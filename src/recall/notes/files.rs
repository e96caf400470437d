//! Where a project's memory files are.

use std::fs;
use std::path::{Path, PathBuf};

use adapters::project_files;
use schema::EventKind;

pub const PROJECT_MEMORY: &str = "project-memory.md";
pub const CODING_DECISIONS: &str = "coding-decisions.md";
pub const PENDING_WORK: &str = "pending-work.md";
pub const SESSION_HISTORY: &str = "session-history.md";
pub const ARCHITECTURE: &str = "architecture.md";

/// The files of a memory folder, each with the kind of note that its text gives outside a known heading.
const FOLDER_FILES: [(&str, EventKind); 4] = [
    (PROJECT_MEMORY, EventKind::Discovery),
    (CODING_DECISIONS, EventKind::Decision),
    (PENDING_WORK, EventKind::Todo),
    (ARCHITECTURE, EventKind::Discovery),
];

/// Limits on the search: the folders examined at each depth, and the entries read from one folder.
const MOST_FOLDERS: usize = 200;
const MOST_ENTRIES: usize = 2000;

pub struct MemoryFile {
    pub path: PathBuf,
    /// The kind of note for text outside a known heading. With `None`, such text gives no note.
    pub unheaded: Option<EventKind>,
}

pub fn memory_files(root: &Path) -> Vec<MemoryFile> {
    let beside = entries(root);
    let instructions = project_files::instruction_files().into_iter().filter_map(|name| named(&beside, name));
    let mut files: Vec<_> = instructions.map(|path| MemoryFile { path, unheaded: None }).collect();
    for folder in memory_folders(root) {
        let within = entries(&folder);
        let found = |&(name, kind)| Some(MemoryFile { path: named(&within, name)?, unheaded: Some(kind) });
        files.extend(FOLDER_FILES.iter().filter_map(found));
    }
    files.extend(named(&beside, project_files::RULES).map(|path| MemoryFile { path, unheaded: Some(EventKind::Rule) }));
    files
}

pub fn readme(root: &Path) -> Option<MemoryFile> {
    let beside = entries(root);
    let path = ["README.md", "README.rst", "README.txt", "README"].iter().find_map(|name| named(&beside, name))?;
    Some(MemoryFile { path, unheaded: Some(EventKind::Discovery) })
}

/// The folders that hold memory files, among the root, its subfolders, and the subfolders of `docs` or a hidden folder.
pub fn memory_folders(root: &Path) -> Vec<PathBuf> {
    let folders = |parent: &Path| entries(parent).into_iter().filter(|path| name(path) != ".git" && path.is_dir());
    let goes_deeper = |folder: &&PathBuf| name(folder).starts_with('.') || name(folder).eq_ignore_ascii_case("docs");
    let near: Vec<_> = folders(root).take(MOST_FOLDERS).collect();
    let deeper = near.iter().filter(goes_deeper).flat_map(|folder| folders(folder)).take(MOST_FOLDERS);
    // `architecture.md` does not count: many projects have one that is not a memory file.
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
