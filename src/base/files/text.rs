//! Reads a text file, and saves it with its original BOM, line endings and mode.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Context, Result, bail, ensure};
use crate::base::text::{BOM, without_bom};

/// The longest chain of symlinks that is followed.
const MOST_LINKS: usize = 40;

/// A file as it was when it was read. Callers work on `text`, and `save` restores the BOM and line endings.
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

    /// Replaces the content atomically, keeping any symlink, the mode, BOM and line endings, and creating missing
    /// folders. Returns false, and touches nothing, if the file already holds `text`.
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
        // A plain temporary file is private to its owner. This one gets the default mode of a new file.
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
    without_bom(text).replace("\r\n", "\n")
}

fn stored(path: &Path) -> Result<Option<String>> {
    match adapters::read_text(path) {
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

/// `text` with the BOM of `stored`, and the line ending that most of its lines have.
fn in_form_of(stored: &str, text: &str) -> String {
    let mostly_crlf = stored.matches("\r\n").count() * 2 > stored.matches('\n').count();
    let bom = if stored.starts_with(BOM) { BOM } else { "" };
    bom.to_owned() + &text.replace('\n', if mostly_crlf { "\r\n" } else { "\n" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::{with_block, without_block};

    fn edit(path: &Path, change: impl Fn(&str) -> Result<String>) -> bool {
        let file = TextFile::read(path).unwrap();
        file.save(&change(&file.text).unwrap()).unwrap()
    }

    #[test]
    fn adding_and_removing_a_block_gives_back_every_byte() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("AGENTS.md");
        for original in ["", "\n", "a", "a\n", "a\n\n\n", "\u{feff}a\r\nb\r\n", "a\r\nb"] {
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
