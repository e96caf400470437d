//! The names of objects, the envelope around each, and what an index says.

use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use schema::{GroupId, Time};
use serde::{Deserialize, Serialize};

use super::key::Key;
use crate::base::error::{Context, Error, ErrorKind, Result, ensure};
use crate::base::ids;
use crate::store::project::Observed;
use crate::store::project::observations::Observation;
use crate::store::tombstones::Tombstone;

pub const VERSION: u32 = 1;

/// The name of our top folder in a target, without the format version at its end.
pub const ROOT: &str = "session-memory-v";

/// The most bytes that are read of one object, compressed or not. Those that we write are far smaller.
pub const LARGEST_OBJECT: u64 = 64 << 20;

/// Most of a pack is compressed already; a fast level is enough for the JSON between the pieces.
const COMPRESSION_LEVEL: i32 = 1;

const DAMAGED: &str = "it is truncated or altered";

pub fn root() -> String {
    format!("{ROOT}{VERSION}")
}

/// The folder, below the target, that one machine writes its objects in.
pub fn prefix(key_id: &str, origin: &str) -> String {
    format!("{}/{key_id}-{origin}", root())
}

/// The key's id and the origin, from the last part of a prefix.
pub fn parse_prefix(folder: &str) -> Option<(&str, &str)> {
    folder.split_once('-').filter(|(key_id, origin)| is_id(key_id) && is_id(origin))
}

fn is_id(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Holds pieces of logs and recorded rows.
    Pack,
    /// Lists a machine's packs, tombstones and folders.
    Index,
}

/// An object under a machine's prefix.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub kind: Kind,
    /// Packs are merged in the order of their numbers, and the index with the highest number is the current one.
    pub number: u32,
    pub size: u64,
}

impl Object {
    /// The random part keeps two writers that wrongly share a prefix from overwriting each other.
    pub fn new(kind: Kind, number: u32) -> Result<Self> {
        let extension = if kind == Kind::Pack { "pack" } else { "index" };
        Ok(Self { name: format!("{number:010}-{}.{extension}", ids::random()?), kind, number, size: 0 })
    }

    /// Whether a file with this name is a copy that a syncing service or a killed write left of one of our objects.
    pub fn is_stray_copy(name: &str) -> bool {
        static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]{10}-[0-9a-f]{16}").unwrap());
        NAME.is_match(name) && Self::parse(name, 0).is_none()
    }

    /// `None` for what others leave in a folder, such as a file manager's notes or a conflicted copy.
    pub fn parse(name: &str, size: u64) -> Option<Self> {
        let (number, rest) = name.split_once('-')?;
        let kind = match rest.split_once('.').filter(|(random, _)| is_id(random))?.1 {
            "pack" => Kind::Pack,
            "index" => Kind::Index,
            _ => return None,
        };
        Some(Self { name: name.to_owned(), kind, number: number.parse().ok()?, size })
    }
}

/// An object's first line.
#[derive(Serialize, Deserialize)]
struct Heading {
    format: u32,
    /// The object's own path below the target, so that a renamed or swapped object is noticed.
    #[serde(default)]
    object: String,
}

/// Puts a heading before `body`, then compresses and encrypts both. `open` is the inverse.
pub fn seal(key: &Key, path: &str, body: &[u8]) -> Result<Vec<u8>> {
    let heading = serde_json::to_vec(&Heading { format: VERSION, object: path.to_owned() })?;
    key.encrypt(&zstd::encode_all(heading.chain(&b"\n"[..]).chain(body), COMPRESSION_LEVEL)?)
}

pub fn open(key: &Key, path: &str, sealed: &[u8]) -> Result<Vec<u8>> {
    let (packed, mut plain) = (key.decrypt(sealed).context(DAMAGED)?, Vec::new());
    zstd::Decoder::new(&packed[..])?.take(LARGEST_OBJECT + 1).read_to_end(&mut plain).context(DAMAGED)?;
    ensure!(plain.len() as u64 <= LARGEST_OBJECT, "it unpacks to over {} MiB", LARGEST_OBJECT >> 20);
    let end = memchr::memchr(b'\n', &plain).context(DAMAGED)?;
    let heading: Heading = serde_json::from_slice(&plain[..end]).context(DAMAGED)?;
    if heading.format > VERSION {
        return Err(newer(heading.format));
    }
    ensure!(heading.object == path, "it holds another object's content");
    plain.drain(..=end);
    Ok(plain)
}

pub fn newer(version: u32) -> Error {
    let message = format!("it is in format {version}, and this session-memory reads up to {VERSION}");
    Error::new(ErrorKind::NewerFormat, message).with_hint("upgrade session-memory")
}

/// What a machine says of itself, in full, at the end of each push that changed something.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub machine: String,
    pub written_at: Time,
    pub packs: Vec<String>,
    /// The origins of the retired machines that this machine has taken over.
    pub adopted: Vec<String>,
    /// Every tombstone that the machine knows, not only its own, so that none is lost with the machine that made it.
    pub tombstones: Vec<Tombstone>,
    pub folders: Vec<Folder>,
}

/// The repository that a folder belonged to on a machine.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub origin: String,
    pub machine: String,
    pub path: String,
    pub root: String,
    pub remote: Option<String>,
    /// Whether `root` is a git repository's, and not just a manifest's.
    pub certain: bool,
    /// A `RepositoryId`.
    pub repository: Option<String>,
    /// When the folder was first seen to hold this repository.
    #[serde(default)]
    pub since: Time,
    /// The ids of the log groups that ran in it. They are named only where the folder has held several repositories.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sessions: Vec<String>,
}

impl Folder {
    pub fn observations(&self) -> Vec<Observation> {
        let repository = self.repository.as_ref().and_then(|id| id.parse().ok());
        let seen = Observed { root: self.root.clone(), remote: self.remote.clone(), repository, certain: self.certain };
        let pulled_from = Some((self.origin.clone(), self.machine.clone()));
        let for_any = Observation { pulled_from, group: None, folder: self.path.clone(), seen, at: self.since };
        let for_one = |id: &String| Observation { group: ids::parse_hex(id).map(GroupId), ..for_any.clone() };
        if self.sessions.is_empty() { vec![for_any] } else { self.sessions.iter().map(for_one).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key() -> Key {
        Key::create(&tempfile::tempdir().unwrap().path().join("key")).unwrap()
    }

    #[test]
    fn no_changed_or_cut_object_opens() {
        let key = key();
        let sealed = seal(&key, "a/b", b"body").unwrap();
        assert_eq!(open(&key, "a/b", &sealed).unwrap(), b"body");
        assert!(open(&key, "a/c", &sealed).is_err());
        for at in (0..sealed.len()).step_by(29) {
            let mut changed = sealed.clone();
            changed[at] ^= 1;
            assert!(open(&key, "a/b", &changed).is_err() && open(&key, "a/b", &sealed[..at]).is_err(), "{at}");
        }
    }

    #[test]
    fn a_newer_or_oversized_object_is_refused() {
        let key = key();
        let refusal = |plain: &[u8]| {
            let sealed = key.encrypt(&zstd::encode_all(plain, 1).unwrap()).unwrap();
            open(&key, "a/b", &sealed).unwrap_err().to_string()
        };
        assert!(refusal(b"{\"format\":2}\n").contains("upgrade"));
        assert!(refusal(&vec![0; LARGEST_OBJECT as usize + 1]).contains("over 64 MiB"));
    }
}
