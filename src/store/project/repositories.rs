//! Groups observations into repositories. A repository keeps its identity when it moves or its remote changes, and a
//! new one at an old path has its own.

use std::collections::HashMap;

use schema::Time;

use super::observations::Observation;
use super::{Location, Observed, hash_of, hash_of_map};
use crate::base::normalize::folder_key;

/// One repository on one machine's disk, or a folder that only a manifest marks.
#[derive(Hash)]
pub struct Repository {
    /// How it was last seen.
    pub latest: Observed,
    /// The project's key while it has no remote: its first root, plus a suffix if another repository was there before.
    pub local_key: String,
    /// Every remote that it has had.
    pub remotes: Vec<String>,
    /// `None` for this machine.
    machine: Option<String>,
}

#[derive(Default)]
pub struct Repositories {
    all: Vec<Repository>,
    /// By `RepositoryId::created`. This map and those below hold indexes into `all`.
    by_creation: HashMap<u128, Vec<usize>>,
    /// By `folder_key`, the repositories that a folder has belonged to, each with when that began. Oldest first.
    by_folder: HashMap<String, Vec<(Time, usize)>>,
    /// By what a machine saw in a folder.
    by_observation: HashMap<(Option<String>, String, Observed), usize>,
}

impl Repositories {
    pub fn new(mut observations: Vec<Observation>) -> Self {
        // Among observations with the same time, such as those from a migration, the ones with an id sort last and so
        // win.
        observations.sort_by(|a, b| {
            (a.at, a.seen.repository.is_some(), &a.folder).cmp(&(b.at, b.seen.repository.is_some(), &b.folder))
        });
        let mut repositories = Self::default();
        observations.into_iter().for_each(|observation| repositories.add(observation));
        repositories
    }

    pub fn fingerprint(&self) -> u64 {
        hash_of((&self.all, hash_of_map(&self.by_folder), hash_of_map(&self.by_observation)))
    }

    fn add(&mut self, Observation { pulled_from, folder, seen, at, .. }: Observation) {
        let machine = pulled_from.map(|(_, machine)| machine);
        let index = self.identify(&seen, machine.as_deref()).unwrap_or_else(|| {
            let local_key = self.new_key(&seen, machine.as_deref());
            self.all.push(Repository {
                latest: seen.clone(),
                local_key,
                remotes: Vec::new(),
                machine: machine.clone(),
            });
            self.all.len() - 1
        });
        if let Some(id) = seen.repository {
            let same_age = self.by_creation.entry(id.created).or_default();
            same_age.extend((!same_age.contains(&index)).then_some(index));
        }
        for key in [folder_key(&seen.root), folder_key(&folder)] {
            let history = self.by_folder.entry(key).or_default();
            history.extend(history.last().is_none_or(|(_, last)| *last != index).then_some((at, index)));
        }
        self.by_observation.entry((machine, folder, seen.clone())).or_insert(index);
        let repository = &mut self.all[index];
        repository.remotes.extend(seen.remote.clone().filter(|remote| !repository.remotes.contains(remote)));
        if seen.repository.is_some() || repository.latest.repository.is_none() {
            repository.latest = seen;
        }
    }

    /// The index of the known repository that matches `seen`.
    fn identify(&self, seen: &Observed, machine: Option<&str>) -> Option<usize> {
        let name = |root: &str| root.rsplit('/').next().map(str::to_owned);
        let by_id = seen.repository.and_then(|id| {
            // With equal creation times, either the inode (kept by a rename) or the folder's name (kept by a move to
            // another disk or machine) must match too.
            let is_same = |index: &usize| {
                let known = &self.all[*index].latest;
                known.repository == Some(id) || name(&known.root) == name(&seen.root)
            };
            self.by_creation.get(&id.created)?.iter().copied().find(is_same)
        });
        // Without an id on one side, such as before `git init`, the path decides, unless the remotes disagree.
        let is_compatible = |index: &usize| {
            let known = &self.all[*index].latest;
            let remotes_agree = known.remote.is_none() && known.repository.is_none() || known.remote == seen.remote;
            (known.repository.is_none() || seen.repository.is_none()) && remotes_agree
        };
        by_id.or_else(|| self.at_root(&seen.root, machine).last().filter(is_compatible))
    }

    /// The repositories that have had this root on a machine, oldest first.
    fn at_root(&self, root: &str, machine: Option<&str>) -> impl Iterator<Item = usize> {
        let key = folder_key(root);
        let history = self.by_folder.get(&key).into_iter().flatten().map(|(_, index)| *index);
        // The history also lists enclosing repositories, from before this folder became a root. Skip those.
        history.filter(move |index| {
            let known = &self.all[*index];
            known.machine.as_deref() == machine
                && (known.local_key.starts_with(&key) || folder_key(&known.latest.root) == key)
        })
    }

    /// The `local_key` of a repository that has not been seen before.
    pub fn new_key(&self, seen: &Observed, machine: Option<&str>) -> String {
        let (key, earlier) = (folder_key(&seen.root), self.at_root(&seen.root, machine).count());
        if earlier == 0 { key } else { format!("{key}#{}", seen.repository.map_or(earlier as u128, |id| id.created)) }
    }

    /// The known repository that is on this machine's disk now.
    pub fn on_disk(&self, seen: &Observed) -> Option<&Repository> {
        self.identify(seen, None).map(|index| &self.all[index])
    }

    pub fn of_observation(&self, Observation { pulled_from, folder, seen, .. }: Observation) -> Option<&Repository> {
        let machine = pulled_from.map(|(_, machine)| machine);
        self.by_observation.get(&(machine, folder, seen)).map(|index| &self.all[*index])
    }

    /// The repository in which an event was recorded.
    pub fn of_event(&self, location: &Location) -> Option<&Repository> {
        let repository = Some(location.repository?);
        self.on_disk(&Observed { root: location.folder.to_owned(), remote: None, repository, certain: true })
    }

    /// The repository that a folder belonged to at `time`. Prefers observations by `machine`, then by this machine,
    /// then by any.
    pub fn in_folder(&self, key: &str, machine: &str, time: Time) -> Option<&Repository> {
        let history = self.by_folder.get(key)?;
        let seen_by = |wanted: &dyn Fn(Option<&str>) -> bool| {
            let mut seen = history.iter().filter(|(_, index)| wanted(self.all[*index].machine.as_deref()));
            let first = seen.next()?;
            Some(&self.all[seen.take_while(|(since, _)| *since <= time).last().unwrap_or(first).1])
        };
        seen_by(&|name| name == Some(machine))
            .or_else(|| seen_by(&|name| name.is_none()))
            .or_else(|| seen_by(&|_| true))
    }
}
