//! A target that has been reached and listed, with the key that fits it.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};

use super::format::{self, LARGEST_OBJECT, Object};
use super::key::{self, COPY_IT, Key};
use super::store::{ObjectStorage, Target};
use super::{Options, Report, identity, manifest};
use crate::base::error::{Context, Error, Result, bail, ensure, failure};
use crate::base::files;
use crate::store::archive::{Archive, database};

pub struct TargetConnection<'a> {
    pub archive: &'a Archive,
    pub options: &'a Options<'a>,
    pub store: ObjectStorage<'a>,
    pub key: Key,
    /// The random id under which this data folder pushes. See `identity`.
    pub origin: String,
    /// By origin, the objects that were written with our key, in order.
    pub listed: BTreeMap<String, Vec<Object>>,
    pub report: Report,
}

/// All that a target holds of this program's.
#[derive(Default)]
struct Found {
    /// By key id and origin.
    prefixes: BTreeMap<(String, String), Vec<Object>>,
    /// The problem to report, if the target also has a folder of a format that this version cannot read.
    newer_format: Option<String>,
    /// Whether the target has this program's top folder, of any format.
    has_root: bool,
}

impl<'a> TargetConnection<'a> {
    /// Connects for a push that a person runs. Creates the target's folder, and the key if there is none and the target
    /// is empty. With `anew`, what the target held before is no longer expected there.
    pub fn start(archive: &'a Archive, target: &'a Target, anew: bool, options: &'a Options) -> Result<Self> {
        if anew {
            manifest::write(archive, |db| manifest::drop_indexes(db, &target.to_string()))?;
        }
        if !manifest::was_in_use(&archive.db, &target.to_string())? {
            target.create()?;
        } else if target.is_missing() {
            return Err(vanished(target));
        }
        let (store, path) = (ObjectStorage::open(target)?, key::path(&archive.settings));
        let found = Found::list(&store)?;
        if found.prefixes.is_empty() && found.newer_format.is_none() && !path.exists() {
            Key::create(&path)?;
            (options.tell)(&format!(
                "Created the key {}. Keep a copy somewhere safe, and put one in the data folder of each other machine: \
                 without it, nothing that is pushed can be read.",
                path.display()
            ));
        }
        Self::new(archive, options, needed_key(archive, target)?, store, found)
    }

    /// Connects for a pull or a scheduled push. Unlike `start`, it creates neither the key nor the folder.
    pub fn join(archive: &'a Archive, target: &'a Target, options: &'a Options) -> Result<Self> {
        let (key, store) = (needed_key(archive, target)?, ObjectStorage::open(target)?);
        let found = Found::list(&store)?;
        Self::new(archive, options, key, store, found)
    }

    fn new(
        archive: &'a Archive,
        options: &'a Options,
        key: Key,
        store: ObjectStorage<'a>,
        found: Found,
    ) -> Result<Self> {
        if !found.has_root && manifest::was_in_use(&archive.db, &store.target.to_string())? {
            return Err(vanished(store.target));
        }
        let (ours, others): (Vec<_>, Vec<_>) = found.prefixes.into_iter().partition(|((id, _), _)| *id == key.id);
        if ours.is_empty() {
            let path = key::path(&archive.settings);
            ensure!(
                others.is_empty(),
                "{} was written with another key than {}; {COPY_IT}",
                store.target,
                path.display()
            );
            if let Some(problem) = found.newer_format {
                bail!(problem);
            }
        }
        let mut report = Report { target: store.target.to_string(), ..Report::default() };
        report.problems.extend(found.newer_format);
        report.problems.extend(others.iter().map(|((id, origin), _)| {
            let prefix = store.address(&format::prefix(id, origin));
            format!("{prefix} was written with another key; give that machine this one's remote.key, then delete it")
        }));
        let listed: BTreeMap<_, _> = ours.into_iter().map(|((_, origin), objects)| (origin, objects)).collect();
        let origin = match identity::current(archive)? {
            Some(origin) if wrote_all(archive, &origin, listed.get(&origin))? => origin,
            Some(_) => {
                (options.tell)("A copy of this data folder has pushed too, so this one pushes under a new prefix.");
                identity::renew(archive)?
            }
            None => identity::renew(archive)?,
        };
        report.prefix = format::prefix(&key.id, &origin);
        Ok(Self { archive, options, store, key, origin, listed, report })
    }

    pub fn prefix(&self, origin: &str) -> String {
        format::prefix(&self.key.id, origin)
    }

    pub fn path(&self, origin: &str, name: &str) -> String {
        format!("{}/{name}", self.prefix(origin))
    }

    pub fn download(&mut self, origin: &str, object: &Object) -> Result<Vec<u8>> {
        let path = self.path(origin, &object.name);
        ensure!(object.size <= LARGEST_OBJECT, "{} is over {} MiB", self.store.address(&path), LARGEST_OBJECT >> 20);
        let sealed = self.store.get(&path)?;
        self.report.bytes_received += sealed.len() as u64;
        Ok(sealed)
    }

    /// Reads another machine's object. The inner error is that object's alone; the outer one ends the run.
    pub fn read<T>(&mut self, origin: &str, object: &Object, parse: impl Fn(&[u8]) -> Result<T>) -> Result<Result<T>> {
        let sealed = match self.download(origin, object) {
            Ok(sealed) => sealed,
            // If the target can still be listed, the fault lies with this object and not with the connection.
            Err(error) if self.store.list("").is_ok() => return Ok(Err(error)),
            Err(error) => return Err(error),
        };
        let path = self.path(origin, &object.name);
        let opened = format::open(&self.key, &path, &sealed).and_then(|body| parse(&body));
        Ok(opened.with_context(|| self.store.address(&path)))
    }

    pub fn delete(&self, origin: &str, object: &Object) -> Result<()> {
        self.store.delete(&self.path(origin, &object.name))?;
        manifest::write(self.archive, |db| manifest::note_deleted(db, origin, &object.name))
    }
}

impl Found {
    fn list(store: &ObjectStorage) -> Result<Self> {
        let mut found = Self::default();
        let top = store.list("")?.folders;
        let newest = top.iter().filter_map(|folder| folder.strip_prefix(format::ROOT)?.parse::<u32>().ok()).max();
        found.has_root = newest.is_some();
        found.newer_format = newest.filter(|version| *version > format::VERSION).map(|version| {
            format!("{}: {}", store.address(&format!("{}{version}", format::ROOT)), format::newer(version))
        });
        for folder in store.list(&format::root())?.folders {
            let Some((key_id, origin)) = format::parse_prefix(&folder) else { continue };
            let files = store.list(&format::prefix(key_id, origin))?.files;
            let mut objects: Vec<_> = files.iter().filter_map(|(name, size)| Object::parse(name, *size)).collect();
            objects.sort_by(|a, b| a.name.cmp(&b.name));
            if !objects.is_empty() {
                found.prefixes.insert((key_id.to_owned(), origin.to_owned()), objects);
            }
        }
        Ok(found)
    }
}

/// An empty mount point looks like a new target, and a push would fill the local disk under it.
fn vanished(target: &Target) -> Error {
    let error = failure!("{target} no longer holds what was pushed there, so nothing was written");
    error.with_hint("mount its disk, or run `session-memory push --anew` if it was emptied on purpose")
}

/// Reads the key. If it is missing, the error says to copy it from a machine that has pushed, or to push first.
fn needed_key(archive: &Archive, target: &Target) -> Result<Key> {
    let path = key::path(&archive.settings);
    Key::read(&path)?.with_context(|| {
        format!(
            "{target} needs the key {}, which is missing; {COPY_IT}. If none has yet, `session-memory push` creates it",
            path.display()
        )
    })
}

/// Whether this data folder wrote every object under `origin`. If not, a copy of the folder has pushed there too.
fn wrote_all(archive: &Archive, origin: &str, listed: Option<&Vec<Object>>) -> Result<bool> {
    let written = manifest::known_objects(&archive.db, origin)?;
    Ok(listed.into_iter().flatten().all(|object| written.contains_key(&object.name)))
}

/// One push or pull at a time uses a data folder, for as long as the file is held.
pub fn wait_for_lock(archive: &Archive) -> Result<File> {
    let file = lock_file(archive)?;
    file.lock()?;
    Ok(file)
}

pub fn try_lock(archive: &Archive) -> Result<Option<File>> {
    let file = lock_file(archive)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn lock_file(archive: &Archive) -> Result<File> {
    let data = &archive.settings.data;
    files::private_file(&data.join("remote.lock")).with_context(|| database::unwritable(data))
}
