//! Which project a folder belongs to. Sessions and queries go through the same resolver, which is built from all
//! the `Evidence`, so that the answer does not depend on the order in which logs were read.

mod evidence;
mod exclusions;
pub mod observations;
mod probe;
mod repositories;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use adapters::project_files::WORKTREE_FOLDERS;
pub use evidence::Evidence;
use exclusions::Exclusions;
pub use exclusions::SessionFolders;
use observations::Observation;
pub use probe::{Observed, RepositoryId, marked_folder};
use repositories::{Repositories, Repository};
use rusqlite::Connection;
use schema::{GroupId, Time};

use super::archive::Archive;
use crate::base::error::Result;
use crate::base::normalize::{self, ancestors, folder_key, is_home};

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Project {
    /// Equal for all folders of one project: its remote, else a key made from its root.
    pub key: String,
    pub root: String,
    pub remote: Option<String>,
    /// Whether a git repository was ever seen at `root`.
    pub certain: bool,
}

/// Where and when a session ran or an event was recorded.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub folder: &'a str,
    pub machine: &'a str,
    pub at: Time,
    /// The remote that the log or the event names.
    pub remote: Option<&'a str>,
    /// For a recorded event.
    pub repository: Option<RepositoryId>,
}

impl<'a> Location<'a> {
    /// The location of a local folder at the present time.
    pub fn latest(folder: &'a str) -> Self {
        Self { folder, machine: "", at: Time::now(), remote: None, repository: None }
    }
}

/// Observes folders, and asks git once for each checkout.
pub struct Observer {
    home: PathBuf,
    seen: Mutex<HashMap<PathBuf, Observed>>,
}

impl Observer {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), seen: Mutex::default() }
    }

    /// `None` if the folder is gone, or nothing marks a project at or above it.
    pub fn observe(&self, folder: &Path) -> Option<Observed> {
        let marked = marked_folder(folder, &self.home)?;
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        Some(seen.entry(marked).or_insert_with_key(|marked| probe::observe(marked)).clone())
    }
}

pub struct Projects {
    repositories: Repositories,
    /// Folders that the logs say are in a repository, by `folder_key`. Used for those never observed on disk.
    logged: HashMap<String, Observed>,
    /// Maps a former remote to its replacement, as when a repository moves to another owner.
    moved: HashMap<String, String>,
    /// Maps a project's key to the project that `same_project` in `config.toml` merges it into.
    merged: HashMap<String, Project>,
    exclusions: Exclusions,
    pub observer: Observer,
}

impl Projects {
    pub fn load(archive: &Archive) -> Result<Self> {
        Self::new(archive, Evidence::gather(&archive.db)?)
    }

    pub fn new(archive: &Archive, mut evidence: Evidence) -> Result<Self> {
        let (mut logged, mut moved) = (HashMap::<String, Observed>::new(), HashMap::new());
        for folder in &evidence.logged {
            let root = main_checkout(&folder.cwd);
            let known = logged.entry(folder_key(&root)).or_insert(Observed {
                root,
                remote: None,
                repository: None,
                certain: true,
            });
            let Some(remote) = folder.remote.as_deref() else { continue };
            if let Some(former) = known.remote.replace(remote.to_owned()).filter(|former| has_moved(former, remote)) {
                moved.values_mut().filter(|to| **to == former).for_each(|to| remote.clone_into(to));
                moved.remove(remote);
                moved.insert(former, remote.to_owned());
            }
        }
        let settings = &archive.settings;
        evidence.observations.extend(observations::of_recorded_events(archive)?);
        let mut projects = Self {
            repositories: Repositories::new(evidence.observations),
            logged,
            moved,
            merged: HashMap::new(),
            exclusions: Exclusions::default(),
            observer: Observer::new(&settings.home.dir),
        };
        for group in &settings.config.same_project {
            let members: Vec<_> = group.iter().map(|folder| projects.at(&settings.expand(folder))).collect();
            projects.merged.extend(members.iter().map(|member| (member.key.clone(), members[0].clone())));
        }
        projects.exclusions = Exclusions::new(settings, &projects);
        Ok(projects)
    }

    /// Equal for resolvers that give every location the same project and the same exclusion.
    pub fn fingerprint(&self) -> i64 {
        let Self { repositories, logged, moved, merged, exclusions, observer: _ } = self;
        let maps = [hash_of_map(logged), hash_of_map(moved), hash_of_map(merged)];
        hash_of((repositories.fingerprint(), maps, exclusions)).cast_signed()
    }

    /// The project of a log group's session. The repository that was observed for it decides, if there is one.
    pub fn of_session(&self, db: &Connection, group: GroupId, location: &Location) -> Result<Project> {
        let is_there = |observation: &Observation| folder_key(&observation.folder) == folder_key(location.folder);
        let observed = observations::of_group(db, group)?.into_iter().find(is_there);
        let repository = observed.and_then(|observed| self.repositories.of_observation(observed));
        Ok(repository.map_or_else(|| self.of(location), |repository| self.project_of(repository)))
    }

    /// The project of a location. A recorded event's repository decides; without one, the folder and the remote do.
    pub fn of(&self, location: &Location) -> Project {
        if let Some(repository) = self.repositories.of_event(location) {
            return self.project_of(repository);
        }
        let checkout = main_checkout(location.folder);
        let keys = [folder_key(location.folder), folder_key(&checkout)];
        let in_folder = keys.iter().find_map(|key| self.repositories.in_folder(key, location.machine, location.at));
        let is_another = |known: &Repository| {
            let never_had = |remote: &str| known.remotes.iter().all(|had| had != remote && !has_moved(had, remote));
            !known.remotes.is_empty() && location.remote.is_some_and(never_had)
        };
        let remote = location.remote.map(str::to_owned);
        match in_folder {
            Some(known) if is_another(known) => {
                self.named(Observed { remote, ..known.latest.clone() }, &known.local_key)
            }
            Some(known) => self.project_of(known),
            None => self.enclosing(&keys[1], location).unwrap_or_else(|| {
                self.named(Observed { root: checkout, remote, repository: None, certain: false }, &keys[1])
            }),
        }
    }

    /// The project of a folder as it is on disk now, or as it was if it is gone.
    pub fn at(&self, folder: &Path) -> Project {
        // A path from another system, such as a Windows path on Linux, must not be resolved against the working
        // directory.
        let given = folder.to_string_lossy();
        if !folder.exists() && (given.get(1..2) == Some(":") || self.logged.contains_key(&folder_key(&given))) {
            return self.of(&Location::latest(&given));
        }
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        match self.observer.observe(&folder) {
            Some(now) if now.certain => match self.repositories.on_disk(&now) {
                // The repository's sessions are filed under the remote that it had when last observed, so use that one.
                Some(known) => self.named(Observed { remote: known.latest.remote.clone(), ..now }, &known.local_key),
                None => self.named(now.clone(), &self.repositories.new_key(&now, None)),
            },
            Some(now) => self.of(&Location::latest(&now.root)),
            None => self.of(&Location::latest(&folder.canonicalize().unwrap_or(folder).to_string_lossy())),
        }
    }

    /// The project of a folder that was never seen on disk: that of the outermost known repository around it.
    fn enclosing(&self, key: &str, location: &Location) -> Option<Project> {
        let mut remote = location.remote.map(str::to_owned);
        let mut outermost = None;
        for above in ancestors(key).filter(|above| *above == key || !is_home(above)) {
            let observed = self.repositories.in_folder(above, location.machine, location.at);
            let observed = observed.map(|known| (&known.latest, known.local_key.as_str()));
            let Some((known, local_key)) = observed.or_else(|| Some((self.logged.get(above)?, above))) else {
                continue;
            };
            if known.remote.is_some() && remote.is_some() && known.remote != remote {
                break;
            }
            remote = remote.or_else(|| known.remote.clone());
            outermost = Some((known, local_key));
        }
        outermost.map(|(known, local_key)| self.named(Observed { remote, ..known.clone() }, local_key))
    }

    fn project_of(&self, repository: &Repository) -> Project {
        self.named(repository.latest.clone(), &repository.local_key)
    }

    /// Builds the project for an observation, applying `moved` and `merged`. `local_key` is its key if it has no
    /// remote.
    fn named(&self, seen: Observed, local_key: &str) -> Project {
        let remote = seen.remote.map(|remote| self.moved.get(&remote).cloned().unwrap_or(remote));
        let key = remote.clone().unwrap_or_else(|| local_key.to_owned());
        self.merged.get(&key).cloned().unwrap_or(Project { key, root: seen.root, remote, certain: seen.certain })
    }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash that does not depend on the order of the entries.
fn hash_of_map<K: Hash, V: Hash>(map: &HashMap<K, V>) -> u64 {
    map.iter().map(hash_of).fold(0, u64::wrapping_add)
}

/// Whether a folder's change of remote means that the repository moved, and not that another was cloned in its place. A
/// moved repository keeps its name.
pub fn has_moved(former: &str, latter: &str) -> bool {
    former != latter && former.rsplit('/').next() == latter.rsplit('/').next()
}

/// The checkout that holds an agent's worktree, or else the folder itself.
pub fn main_checkout(cwd: &str) -> String {
    let cwd = normalize::folder(cwd);
    WORKTREE_FOLDERS.iter().find_map(|marker| cwd.split_once(marker)).map_or(cwd.as_str(), |(main, _)| main).to_owned()
}
