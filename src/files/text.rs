//! Reads a text file, and saves it in the form that it had.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const BOM: char = '\u{feff}';

/// How many links in a row are followed.
const MOST_LINKS: usize = 40;

/// A file as it was when it was read. Callers work on `text`, and `save` puts the file's own form back.
pub struct TextFile {
    pub path: PathBuf,
    /// With `\n` line ends and no BOM. Empty for a file that does not exist.
    pub text: String,
    stored: Option<String>,
}

impl TextFile {
    pub fn read(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        let stored = stored(&path)?;
        let text = plain(stored.as_deref().unwrap_or_default());
        Ok(Self { path, text, stored })
    }

    pub fn exists(&self) -> bool {
        self.stored.is_some()
    }

    /// Replaces the content in one step, keeping the link, mode, BOM and line endings, and creating folders where
    /// need be. Returns false, and touches nothing, where `text` is what the file holds.
    pub fn save(&self, text: &str) -> Result<bool> {
        let text = plain(text);
        if self.exists() && text == self.text {
            return Ok(false);
        }
        let content = in_form_of(self.stored.as_deref().unwrap_or_default(), &text);
        self.replace(&content).with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(true)
    }

    fn replace(&self, content: &str) -> Result<()> {
        let target = link_target(&std::path::absolute(&self.path)?);
        let folder = target.parent().context("it is not a file")?;
        let permissions = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
        ensure!(!permissions.as_ref().is_some_and(fs::Permissions::readonly), "it is read-only; make it writable");
        fs::create_dir_all(folder)?;
        // Unlike a plain temporary file, this one has the mode that any new file gets.
        let create = |path: &Path| fs::File::create_new(path);
        let mut draft = tempfile::Builder::new().prefix(".session-memory-").make_in(folder, create)?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        draft.write_all(content.as_bytes())?;
        draft.as_file().sync_all()?;
        ensure!(stored(&self.path)? == self.stored, "another program changed it meanwhile; try again");
        draft.persist(target)?;
        Ok(())
    }
}

/// `text` with `\n` line ends and no BOM.
pub fn plain(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n")
}

fn stored(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() != ErrorKind::InvalidData => {
            Err(error).with_context(|| format!("cannot read {}", path.display()))
        }
        _ => bail!("{} is not UTF-8 text, so it was left alone; save it as UTF-8", path.display()),
    }
}

/// Where a chain of links ends, even if no file is there yet.
fn link_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// `text` with the BOM and line endings of `stored`. Where those are mixed, a line keeps its own, edited or not.
fn in_form_of(stored: &str, text: &str) -> String {
    let old: Vec<(&str, &str)> = stored.trim_start_matches(BOM).split_inclusive('\n').filter_map(ended).collect();
    let new: Vec<&str> = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).collect();
    let mostly_crlf = old.iter().filter(|(_, ending)| *ending == "\r\n").count() * 2 > old.len();
    let usual = if mostly_crlf { "\r\n" } else { "\n" };
    let mut endings = vec![usual; new.len()];
    let old_lines: Vec<&str> = old.iter().map(|(line, _)| *line).collect();
    for change in similar::capture_diff_slices(similar::Algorithm::Myers, &old_lines, &new) {
        change.old_range().zip(change.new_range()).for_each(|(was, is)| endings[is] = old[was].1);
    }
    let mut content = String::from_iter(stored.starts_with(BOM).then_some(BOM));
    content.extend(new.iter().zip(endings).flat_map(|(line, ending)| [line, ending]));
    content + text.rsplit('\n').next().unwrap_or_default()
}

/// A line and its ending, if it has one.
fn ended(line: &str) -> Option<(&str, &str)> {
    ["\r\n", "\n"].into_iter().find_map(|ending| Some((line.strip_suffix(ending)?, ending)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{with_block, without_block};

    fn edit(path: &Path, change: impl Fn(&str) -> Result<String>) -> bool {
        let file = TextFile::read(path).unwrap();
        file.save(&change(&file.text).unwrap()).unwrap()
    }

    #[test]
    fn adding_and_removing_a_block_gives_back_every_byte() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("AGENTS.md");
        for original in ["", "\n", "a", "a\n", "a\n\n\n", "\u{feff}a\r\nb\r\n", "a\r\nb", "a\r\n\n\r\nb\nc\r\n"] {
            fs::write(&path, original).unwrap();
            assert!(edit(&path, |text| with_block(text, "x", "old")));
            assert!(edit(&path, |text| with_block(text, "x", "new\nlines")));
            assert!(!edit(&path, |text| with_block(text, "x", "new\nlines")));
            let written = fs::read_to_string(&path).unwrap();
            assert!(written.starts_with(original) && !written.contains("old"), "{written:?}");
            assert_eq!(written.contains("new\r\nlines\r\n"), original.contains('\r'), "{written:?}");
            assert!(edit(&path, |text| without_block(text, "x")));
            assert_eq!(fs::read_to_string(&path).unwrap(), original);
        }
    }

    #[test]
    fn a_change_by_another_program_is_not_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let file = TextFile::read(folder.path().join("notes")).unwrap();
        fs::write(&file.path, "theirs").unwrap();
        assert!(format!("{:#}", file.save("ours").unwrap_err()).contains("changed it meanwhile"));
        assert_eq!(fs::read_to_string(&file.path).unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_a_link_and_the_mode_stays() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("link"), folder.path().join("target"));
        symlink("target", &link).unwrap();
        edit(&link, |_| Ok("first".to_owned()));
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        edit(&link, |_| Ok("second".to_owned()));
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), "second");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
