//! Which project a folder belongs to. Sessions and queries go through the same resolver, at query time, so that
//! the answer does not depend on the order in which logs were read.

mod exclusions;
pub mod observations;
mod probe;
mod repositories;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use adapters::project_files::WORKTREE_FOLDERS;
use exclusions::Exclusions;
pub use exclusions::SessionFolders;
pub use probe::{Observed, RepositoryId, marked_folder};
use repositories::{Repositories, Repository};
use schema::{GroupId, Time};

use super::archive::Archive;
use crate::base::error::Result;
use crate::base::normalize::{self, ancestors, folder_key, is_home};

#[derive(Clone, Debug, PartialEq)]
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
    /// For a session.
    pub group: Option<GroupId>,
    /// For a recorded event.
    pub repository: Option<RepositoryId>,
}

impl<'a> Location<'a> {
    /// The location of a local folder at the present time.
    pub fn latest(folder: &'a str) -> Self {
        Self { folder, machine: "", at: Time::now(), remote: None, group: None, repository: None }
    }
}

/// What a log says of its folder.
pub struct LoggedFolder<'a> {
    pub cwd: &'a str,
    pub remote: Option<&'a str>,
    pub has_branch: bool,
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
    /// `logged_folders` come oldest first.
    pub fn load<'a>(archive: &Archive, logged_folders: impl Iterator<Item = LoggedFolder<'a>>) -> Result<Self> {
        let (mut logged, mut moved) = (HashMap::<String, Observed>::new(), HashMap::new());
        for folder in logged_folders.filter(|folder| folder.has_branch || folder.remote.is_some()) {
            let root = main_checkout(folder.cwd);
            let known = logged.entry(folder_key(&root)).or_insert(Observed {
                root,
                remote: None,
                repository: None,
                certain: true,
            });
            let Some(remote) = folder.remote else { continue };
            if let Some(former) = known.remote.replace(remote.to_owned()).filter(|former| has_moved(former, remote)) {
                moved.values_mut().filter(|to| **to == former).for_each(|to| remote.clone_into(to));
                moved.remove(remote);
                moved.insert(former, remote.to_owned());
            }
        }
        let settings = &archive.settings;
        let mut projects = Self {
            repositories: Repositories::new(
                [observations::all(&archive.db)?, observations::of_recorded_events(archive)?].concat(),
            ),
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

    /// The project of a session or a recorded event. The repository that was observed for it decides; without one, its
    /// folder and remote do.
    pub fn of(&self, location: &Location) -> Project {
        if let Some(repository) = self.repositories.observed_for(location) {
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
