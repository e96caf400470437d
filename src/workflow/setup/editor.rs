//! Puts entries into a file and takes them out: all of them in one write, or none.

use std::fs;
use std::path::Path;

use adapters::client::Content;

use super::entries;
use super::receipt::Made;
use crate::base::error::{Context, Result};
use crate::base::files::TextFile;

pub struct Editor<'a> {
    /// The receipt's list of what `install` had to create, which each edit updates.
    pub made: &'a mut Made,
    pub dry_run: bool,
}

impl Editor<'_> {
    /// Whether the file changed, or would.
    pub fn add(&mut self, path: &Path, contents: &[&Content]) -> Result<bool> {
        let file = TextFile::read(path)?;
        let mut members = self.made.members.get(path).cloned().unwrap_or_default();
        let add = |text: String, content: &&Content| entries::add(path, &text, content, &mut members);
        let text = contents.iter().try_fold(file.text.clone(), add).with_context(|| left_alone(path))?;
        if text == file.text || self.dry_run {
            return Ok(text != file.text);
        }
        let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        file.save(&text)?;
        self.made.folders.extend(missing.into_iter().map(Path::to_owned));
        self.made.members.insert(path.to_owned(), members);
        if !file.exists() {
            self.made.files.insert(path.to_owned());
            // The file is private, since a client will later keep keys and tokens in it.
            #[cfg(unix)]
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
        Ok(true)
    }

    /// Whether the file changed, or would.
    pub fn remove(&mut self, path: &Path, contents: &[&Content]) -> Result<bool> {
        let file = TextFile::read(path)?;
        let members = self.made.members.get(path).cloned().unwrap_or_default();
        let is_our_file = self.made.files.contains(path) || matches!(contents, [Content::File(_)]);
        let text =
            entries::remove_all(path, &file.text, contents, &members, is_our_file).with_context(|| left_alone(path))?;
        if self.dry_run {
            return Ok(text != file.text);
        }
        if text.is_empty() && is_our_file && file.exists() {
            // Where a link led nowhere, the file that we made is its target.
            let made = path.canonicalize()?;
            fs::remove_file(made).with_context(|| format!("cannot remove {}", path.display()))?;
        } else if text != file.text {
            file.save(&text)?;
        }
        self.made.files.remove(path);
        self.made.members.remove(path);
        for folder in path.ancestors() {
            if self.made.folders.contains(folder) && fs::remove_dir(folder).is_ok() {
                self.made.folders.remove(folder);
            }
        }
        Ok(text != file.text)
    }
}

/// Whether the file holds the entry as `add` would write it.
pub fn holds(path: &Path, content: &Content) -> Result<bool> {
    Ok(!Editor { made: &mut Made::default(), dry_run: true }.add(path, &[content])?)
}

fn left_alone(path: &Path) -> String {
    format!("{} was left alone", path.display())
}
