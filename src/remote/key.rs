//! The one key that all of a person's machines share. Its file is an `age` identity, of the post-quantum
//! kind, as a backup lies on storage for years.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use age::pq::Identity;
use age::secrecy::ExposeSecret;

use crate::base::error::{Context, Result, failure};
use crate::store::settings::Settings;

/// The advice, in error messages, on where to get the key.
pub const COPY_IT: &str = "copy remote.key from the data folder of a machine that has pushed there";

const ID_LENGTH: usize = 16;

pub struct Key {
    identity: Identity,
    /// Tells a target that was written with another key from a damaged one, and reveals nothing of the key.
    pub id: String,
}

pub fn path(settings: &Settings) -> PathBuf {
    settings.data.join("remote.key")
}

impl Key {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let key = Self::parse(&String::from_utf8_lossy(&bytes));
        key.map(Some)
            .ok_or_else(|| failure!("{} holds no whole key (a line AGE-SECRET-KEY-PQ-1…); {COPY_IT}", path.display()))
    }

    pub fn create(path: &Path) -> Result<Self> {
        let identity = Identity::generate();
        // `tempfile` creates the file readable by its owner only.
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        writeln!(file, "# Decrypts all that session-memory pushes. Keep a copy somewhere safe.")?;
        writeln!(file, "{}", identity.to_string().expose_secret())?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self::new(identity))
    }

    fn parse(text: &str) -> Option<Self> {
        let mut lines = crate::base::text::without_bom(text).lines();
        lines.find_map(|line| line.trim().to_uppercase().parse().ok()).map(Self::new)
    }

    fn new(identity: Identity) -> Self {
        let digest = blake3::derive_key("session-memory key id", identity.to_string().expose_secret().as_bytes());
        Self { id: blake3::Hash::from(digest).to_hex()[..ID_LENGTH].to_owned(), identity }
    }

    pub fn encrypt(&self, plain: &[u8]) -> Result<Vec<u8>> {
        age::encrypt(&self.identity.to_public(), plain).map_err(|error| failure!(error))
    }

    /// `None` if any byte was changed, added or cut off.
    pub fn decrypt(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        age::decrypt(&self.identity, sealed).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_came_through_a_clipboard_is_the_same_key() {
        let identity = Identity::generate();
        let (line, id) = (identity.to_string().expose_secret().to_owned(), Key::new(identity).id);
        for text in [format!("\u{feff}{line}"), format!("# mine\r\n\r\n  {} \r\n", line.to_lowercase())] {
            assert_eq!(Key::parse(&text).unwrap().id, id);
        }
        assert!(Key::parse(&line[..line.len() - 1]).is_none());
    }
}
