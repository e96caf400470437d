//! Which project a folder belongs to. Sessions and queries go through the same resolver, at query time, so that
//! the answer does not depend on the order in which logs were read.

mod probe;
pub mod spelling;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
pub use probe::{Observed, observe};
use rusqlite::Connection;
use spelling::{ancestors, folder_key};

use crate::settings::Settings;

/// Where agents put worktrees inside a repository.
const WORKTREE_FOLDERS: &[&str] = &["/.claude/worktrees/", "/.worktrees/"];

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    /// Equal for all folders of one project: its remote, else its root.
    pub key: String,
    pub root: String,
    pub remote: Option<String>,
    /// False where no repository was ever seen there.
    pub certain: bool,
}

/// What a log says of its folder.
pub struct Claim<'a> {
    pub cwd: &'a str,
    pub remote: Option<&'a str>,
    pub has_branch: bool,
}

pub struct Projects {
    /// By `folder_key`, what this program saw on a disk.
    observed: HashMap<String, Observed>,
    /// By `folder_key` and then by name, what other machines saw on theirs.
    pulled: HashMap<String, BTreeMap<String, Observed>>,
    machine: String,
    /// By `folder_key`, the folders that logs place in a repository.
    claimed: HashMap<String, Observed>,
    /// From a remote to the one that took its place, as when a repository moves to another owner.
    moved: HashMap<String, String>,
    /// From a project's key to the one that `config.toml` makes it part of.
    merged: HashMap<String, Project>,
    excluded_folders: Vec<String>,
    excluded_projects: Vec<String>,
    home: std::path::PathBuf,
}

impl Projects {
    /// `claims` come oldest first.
    pub fn load<'a>(db: &Connection, settings: &Settings, claims: impl Iterator<Item = Claim<'a>>) -> Result<Self> {
        let mut observed = HashMap::new();
        let mut query = db.prepare("SELECT path, root, remote, certain FROM folders")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let seen = Observed { root: row.get(1)?, remote: row.get(2)?, certain: row.get(3)? };
            observed.entry(folder_key(&seen.root)).or_insert_with(|| seen.clone());
            observed.insert(folder_key(&row.get::<_, String>(0)?), seen);
        }
        let mut claimed = HashMap::<String, Observed>::new();
        let mut moved = HashMap::new();
        for claim in claims.filter(|claim| claim.has_branch || claim.remote.is_some()) {
            let root = main_checkout(claim.cwd);
            let known = claimed.entry(folder_key(&root)).or_insert(Observed { root, remote: None, certain: true });
            let Some(remote) = claim.remote else { continue };
            if let Some(former) = known.remote.replace(remote.to_owned()).filter(|former| has_moved(former, remote)) {
                moved.values_mut().filter(|to| **to == former).for_each(|to| remote.clone_into(to));
                moved.remove(remote);
                moved.insert(former, remote.to_owned());
            }
        }
        let mut projects = Self {
            observed,
            pulled: pulled_folders(db)?,
            machine: settings.machine(),
            claimed,
            moved,
            merged: HashMap::new(),
            excluded_folders: Vec::new(),
            excluded_projects: Vec::new(),
            home: settings.home.dir.clone(),
        };
        projects.configure(settings);
        Ok(projects)
    }

    fn configure(&mut self, settings: &Settings) {
        for group in &settings.config.same_project {
            let members: Vec<_> = group.iter().map(|folder| self.at(&settings.expand(folder))).collect();
            self.merged.extend(members.iter().map(|member| (member.key.clone(), members[0].clone())));
        }
        for folder in settings.config.exclude.iter().map(|folder| settings.expand(folder)) {
            let spellings = [folder.canonicalize().unwrap_or_else(|_| folder.clone()), folder.clone()];
            let keys = spellings.map(|folder| folder_key(&folder.to_string_lossy()));
            // Excluding a repository's root excludes its worktrees and clones too.
            let project = self.at(&folder);
            self.excluded_projects.extend(keys.contains(&folder_key(&project.root)).then_some(project.key));
            self.excluded_folders.extend(keys);
        }
    }

    /// The project of a session that ran in `cwd`, given the remote that its log names.
    pub fn of(&self, cwd: &str, remote: Option<&str>) -> Project {
        let checkout = main_checkout(cwd);
        let key = folder_key(&checkout);
        let seen = self.seen(&folder_key(cwd)).or_else(|| self.seen(&key));
        let found = seen.cloned().or_else(|| self.enclosing(&key, remote));
        let found = found.unwrap_or(Observed { root: checkout, remote: None, certain: false });
        let remote = if seen.is_some() { found.remote.as_deref() } else { remote.or(found.remote.as_deref()) };
        self.named(Observed { remote: remote.map(str::to_owned), ..found.clone() })
    }

    /// The same for a session of `machine`, where another repository may be at that path.
    pub fn on(&self, machine: &str, cwd: &str, remote: Option<&str>) -> Project {
        let keys = [folder_key(cwd), folder_key(&main_checkout(cwd))];
        let there = keys.iter().find_map(|key| self.pulled.get(key)?.get(machine)).filter(|_| machine != self.machine);
        there.map_or_else(|| self.of(cwd, remote), |seen| self.named(seen.clone()))
    }

    fn seen(&self, key: &str) -> Option<&Observed> {
        self.observed.get(key).or_else(|| self.pulled.get(key)?.values().next())
    }

    /// The project of a folder as it is on disk now, or as it was if it is gone.
    pub fn at(&self, folder: &Path) -> Project {
        // Another system's path, such as a Windows one on Linux, is not below the working directory.
        let given = folder.to_string_lossy();
        if !folder.exists() && (given.get(1..2) == Some(":") || self.claimed.contains_key(&folder_key(&given))) {
            return self.of(&given, None);
        }
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        match observe(&folder, &self.home) {
            // Its sessions were filed under what it was then, such as before its remote was renamed.
            Some(now) if now.certain => self.named(self.observed.get(&folder_key(&now.root)).cloned().unwrap_or(now)),
            Some(now) => self.of(&now.root, None),
            None => self.of(&folder.canonicalize().unwrap_or(folder).to_string_lossy(), None),
        }
    }

    pub fn excludes(&self, cwd: &str, project: &Project) -> bool {
        let within = |folder: &String| {
            [cwd, &project.root].iter().any(|path| ancestors(&folder_key(path)).any(|above| above == folder))
        };
        self.excluded_projects.contains(&project.key) || self.excluded_folders.iter().any(within)
    }

    /// The outermost known repository around a folder that was never seen on disk.
    fn enclosing(&self, key: &str, remote: Option<&str>) -> Option<Observed> {
        let mut remote = remote.map(str::to_owned);
        let mut outermost: Option<&Observed> = None;
        for above in ancestors(key).filter(|above| *above == key || !is_home(above)) {
            let Some(known) = self.seen(above).or_else(|| self.claimed.get(above)) else { continue };
            if known.remote.is_some() && remote.is_some() && known.remote != remote {
                break;
            }
            remote = remote.or_else(|| known.remote.clone());
            outermost = Some(known);
        }
        outermost.map(|known| Observed { remote, ..known.clone() })
    }

    fn named(&self, seen: Observed) -> Project {
        let remote = seen.remote.map(|remote| self.moved.get(&remote).cloned().unwrap_or(remote));
        let key = remote.clone().unwrap_or_else(|| folder_key(&seen.root));
        self.merged.get(&key).cloned().unwrap_or(Project { key, root: seen.root, remote, certain: seen.certain })
    }
}

fn pulled_folders(db: &Connection) -> Result<HashMap<String, BTreeMap<String, Observed>>> {
    let mut pulled = HashMap::<String, BTreeMap<String, Observed>>::new();
    let mut query = db.prepare("SELECT path, root, remote, certain, machine FROM pulled_folders")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let seen = Observed { root: row.get(1)?, remote: row.get(2)?, certain: row.get(3)? };
        pulled.entry(folder_key(&seen.root)).or_default().entry(row.get(4)?).or_insert_with(|| seen.clone());
        pulled.entry(folder_key(&row.get::<_, String>(0)?)).or_default().insert(row.get(4)?, seen);
    }
    Ok(pulled)
}

/// Of two remotes that one folder had, whether they are one repository, and not another one cloned in its place.
fn has_moved(former: &str, latter: &str) -> bool {
    former != latter && former.rsplit('/').next() == latter.rsplit('/').next()
}

fn main_checkout(cwd: &str) -> String {
    let cwd = spelling::folder(cwd);
    WORKTREE_FOLDERS.iter().find_map(|marker| cwd.split_once(marker)).map_or(cwd.as_str(), |(main, _)| main).to_owned()
}

fn is_home(key: &str) -> bool {
    key == "/root"
        || key
            .rsplit_once('/')
            .is_some_and(|(parent, _)| matches!(parent, "/home" | "/Users") || parent.ends_with(":/users"))
}
