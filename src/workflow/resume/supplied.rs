//! Notes that `resume` has put a context into a first prompt, so that the tool's start hook does not give it again.

use std::path::Path;
use std::time::Duration;

const FILE: &str = "resumed";

/// How long the note holds. A printed command may be pasted a little later, or never.
const LIFETIME: Duration = Duration::from_secs(10 * 60);

/// What the hook says in place of the context. Its second sentence is for another session that happens to start first.
pub const REMINDER: &str = "This project's history is in the first prompt. If it is not, call `get_context`.";

pub fn note(data: &Path, tool: &str, project_key: &str) {
    // In a read-only data folder the context arrives twice, which is no reason to refuse.
    let _ = std::fs::write(data.join(FILE), content(tool, project_key));
}

/// Whether a session that starts now is the one that was given the context. It is true only once.
pub fn take(data: &Path, tool: &str, project_key: &str) -> bool {
    let path = data.join(FILE);
    let age = path.metadata().and_then(|file| file.modified()).ok().and_then(|written| written.elapsed().ok());
    std::fs::read_to_string(&path).is_ok_and(|noted| noted == content(tool, project_key))
        && std::fs::remove_file(&path).is_ok()
        && age.is_some_and(|age| age < LIFETIME)
}

/// The note is a hash, so that the file names no project after a `forget`.
fn content(tool: &str, project_key: &str) -> String {
    blake3::hash(format!("{tool}\n{project_key}").as_bytes()).to_string()
}
