//! Transcripts name their project only by a slug of its path. That cannot be reversed, but it can be recognized.

use std::path::{Path, PathBuf};

use super::TRANSCRIPTS;
use crate::FolderMatch;
use crate::paths::Paths;
use crate::source::name_at;

pub fn of_transcript(path: &Path) -> Option<&str> {
    (1..4).find(|&level| name_at(path, level) == TRANSCRIPTS).map(|level| name_at(path, level + 1))
}

/// The folder with this slug that one of the paths leads through.
pub fn folder_among<'a>(paths: &'a Paths, slug: &str) -> Option<&'a str> {
    let slug = words(slug);
    paths.folders().find(|folder| words(folder) == slug)
}

pub fn compare(slug: &str, folder: &str) -> FolderMatch {
    match words(slug).strip_prefix(&words(folder)[..]) {
        Some([]) => FolderMatch::Same,
        Some(_) => FolderMatch::PerhapsBelow,
        None => FolderMatch::No,
    }
}

/// The folder on this machine that has this slug, if exactly one does.
pub fn folder_on_disk(slug: &str) -> Option<String> {
    let slug = words(slug);
    let (top, rest) = match slug.split_first()? {
        (drive, rest) if cfg!(windows) => (format!("{drive}:\\"), rest),
        _ => ("/".to_owned(), &slug[..]),
    };
    match &below(Path::new(&top), rest)[..] {
        [folder] => folder.to_str().map(str::to_owned),
        _ => None,
    }
}

fn below(folder: &Path, slug: &[String]) -> Vec<PathBuf> {
    if slug.is_empty() {
        return vec![folder.to_owned()];
    }
    let mut found = Vec::new();
    for child in folder.read_dir().into_iter().flatten().flatten() {
        let name = words(&child.file_name().to_string_lossy());
        if !name.is_empty() && slug.starts_with(&name) && child.path().is_dir() {
            found.extend(below(&child.path(), &slug[name.len()..]));
        }
    }
    found
}

/// What a slug keeps of a path. Runs of punctuation and the case of a drive letter are not relied on.
fn words(path: &str) -> Vec<String> {
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_is_matched_against_the_paths_of_calls() {
        let mut paths = Paths::default();
        paths.note("/srv/other/a.py");
        paths.note(r"C:\code\my.app\src\a.cs");
        assert_eq!(folder_among(&paths, "c-code-my-app"), Some(r"C:\code\my.app"));
        assert_eq!(folder_among(&paths, "srv-app"), None);
    }

    #[test]
    fn two_folders_with_one_slug_are_both_found() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(top.path().join("my_app/web")).unwrap();
        assert_eq!(below(top.path(), &words("my-app-web")), [top.path().join("my_app/web")]);
        std::fs::create_dir_all(top.path().join("my/app-web")).unwrap();
        assert_eq!(below(top.path(), &words("my-app-web")).len(), 2);
    }
}
