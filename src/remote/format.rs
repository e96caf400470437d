//! The names of objects, the envelope around each, and what an index says.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use schema::Time;
use serde::{Deserialize, Serialize};

use super::key::Key;
use crate::recorded::random_id;

pub const VERSION: u32 = 1;

/// With a version after it, the one folder of a target that is ours.
pub const ROOT: &str = "session-memory-v";

/// No object is written that comes near this, packed or unpacked.
pub const LARGEST_OBJECT: u64 = 64 << 20;

/// Most of a pack is compressed already; this is for the JSON between.
const COMPRESSION_LEVEL: i32 = 1;

const DAMAGED: &str = "it is truncated or altered";

pub fn root() -> String {
    format!("{ROOT}{VERSION}")
}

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
    Pack,
    Index,
}

/// An object under a machine's prefix.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub kind: Kind,
    /// Packs are merged in the order of their numbers, and the index with the highest counts.
    pub number: u32,
    pub size: u64,
}

impl Object {
    /// The random part keeps two writers that wrongly share a prefix from overwriting each other.
    pub fn new(kind: Kind, number: u32) -> Result<Self> {
        let extension = if kind == Kind::Pack { "pack" } else { "index" };
        Ok(Self { name: format!("{number:010}-{}.{extension}", random_id()?), kind, number, size: 0 })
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
    /// Its path below the target, so that it cannot stand in for another.
    #[serde(default)]
    object: String,
}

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
    ensure!(heading.format <= VERSION, newer(heading.format));
    ensure!(heading.object == path, "it holds another object's content");
    plain.drain(..=end);
    Ok(plain)
}

pub fn newer(version: u32) -> String {
    format!("it is in format {version}, and this session-memory reads up to {VERSION}; upgrade session-memory")
}

/// What a machine says of itself, in full, at the end of each push that changed something.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub machine: String,
    pub written_at: Time,
    pub packs: Vec<String>,
    /// The origins that it has taken over.
    pub adopted: Vec<String>,
    /// All that it knows of, so that none is lost with the machine that made it.
    pub tombstones: Vec<Tombstone>,
    pub folders: Vec<Folder>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    pub tool: String,
    pub key: String,
    pub machine: String,
    pub at: Time,
}

/// The repository that a folder belonged to on a machine.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub origin: String,
    pub machine: String,
    pub path: String,
    pub root: String,
    pub remote: Option<String>,
    pub certain: bool,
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
