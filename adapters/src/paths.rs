//! Recovers a session's folder from the paths in its log. They may be another system's, so they stay strings.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::json::Lenient;
use crate::text::path_of_uri;

const SEPARATORS: [char; 2] = ['/', '\\'];
const FILE_ARGUMENTS: &[&str] = &["path", "file_path", "target_file", "targetFile", "relativeWorkspacePath"];
const FOLDER_ARGUMENTS: &[&str] =
    &["cwd", "working_directory", "target_directory", "targetDirectory", "search_directory"];

/// The absolute paths that a session's calls have named. A folder's path ends with a separator.
#[derive(Default)]
pub struct Paths(Vec<String>);

impl Paths {
    pub fn note_arguments(&mut self, arguments: &Value) {
        FILE_ARGUMENTS.iter().for_each(|name| self.note(arguments[name].string()));
        FOLDER_ARGUMENTS.iter().for_each(|name| self.note_folder(arguments[name].string()));
    }

    pub fn note(&mut self, path: &str) {
        let path = path_of_uri(path);
        if path.starts_with(SEPARATORS) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..]) {
            self.0.push(path);
        }
    }

    pub fn note_folder(&mut self, folder: &str) {
        if !folder.is_empty() {
            self.note(&format!("{}/", folder.trim_end_matches(SEPARATORS)));
        }
    }

    /// Each folder that a path leads through, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|path| folders_of(path))
    }

    /// The deepest folder that holds three quarters of the paths: agents also look at a few files outside their
    /// project.
    pub fn common_folder(&self) -> Option<&str> {
        let mut counts = BTreeMap::<&str, usize>::new();
        self.folders().for_each(|folder| *counts.entry(folder).or_default() += 1);
        let common = counts.into_iter().filter(|(_, count)| count * 4 >= self.0.len() * 3);
        common.map(|(folder, _)| folder).max_by_key(|folder| folder.len()).filter(|folder| !is_too_wide(folder))
    }
}

fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    const DEEPEST: usize = 64;
    path.match_indices(SEPARATORS).take(DEEPEST).map(|(end, _)| &path[..end]).filter(|folder| !folder.is_empty())
}

/// Whether this is a drive or a home, which holds many projects.
fn is_too_wide(folder: &str) -> bool {
    let names: Vec<_> = folder.split(SEPARATORS).filter(|name| !name.is_empty() && !name.ends_with(':')).collect();
    matches!(names[..], [] | ["home" | "Users"] | ["home" | "Users", _])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn common(files: &[&str]) -> Option<String> {
        let mut paths = Paths::default();
        files.iter().for_each(|file| paths.note(file));
        paths.common_folder().map(str::to_owned)
    }

    #[test]
    fn a_stray_path_does_not_widen_the_folder() {
        let files = ["file:///srv/app/a.py", "/srv/app/src/b.py", "/srv/app/src/c.py", "/etc/hosts", "d.py"];
        assert_eq!(common(&files).as_deref(), Some("/srv/app"));
        assert_eq!(common(&[r"C:\code\app\a.cs", r"C:\code\app\b\c.cs"]).as_deref(), Some(r"C:\code\app"));
    }

    #[test]
    fn a_home_is_no_project() {
        assert_eq!(common(&["/home/dev/.bashrc", "/home/dev/app/a.py"]), None);
        assert_eq!(common(&[]), None);
    }
}
